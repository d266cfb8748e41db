/* What the conformance tests share. They are written from the MPI 3.1 standard, need only <mpi.h>, and hold for any
 * number of ranks. Every rank runs every test, once in each of the passes of main.c. */
#ifndef TIERFOLD_TESTS_MPI_CHECK_H
#define TIERFOLD_TESTS_MPI_CHECK_H

#include <mpi.h>

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The communicator of this pass, this rank's place in it, and its neighbours on a ring. */
extern MPI_Comm comm;
extern int rank, size, next, previous;

/* A count of ints that no MPI sends eagerly, and the value of memory that nothing should have written. */
enum { LARGE = 70001, UNTOUCHED = -1 };

void add_test(const char *name, void (*run)(void));
#define TEST(name)                                                                                                     \
  static void name(void);                                                                                              \
  __attribute__((constructor)) static void add_##name(void) { add_test(#name, name); }                                 \
  static void name(void)

void check_equal(long long actual, long long expected, const char *text, const char *file, int line);
#define EQUAL(actual, expected) check_equal(actual, expected, #actual, __FILE__, __LINE__)
#define CHECK(condition) check_equal(!!(condition), 1, #condition, __FILE__, __LINE__)
#define SAME(actual, ...)                                                                                              \
  check_equal(memcmp(actual, (int[]){__VA_ARGS__}, sizeof((int[]){__VA_ARGS__})) == 0, 1,                              \
              #actual " holds " #__VA_ARGS__, __FILE__, __LINE__)

/* Errors are fatal in every test until it calls return_errors(). */
void return_errors(void);
int class_of(int code);
#define FAILS(call, error_class) check_equal(class_of(call), error_class, #call, __FILE__, __LINE__)

/* Makes the blocking call, or in some passes starts its nonblocking twin and waits for it. */
extern bool nonblocking;
extern MPI_Request started;
int finish(int code);
#define COLLECTIVE(name, iname, ...)                                                                                   \
  (nonblocking ? finish(MPI_##iname(__VA_ARGS__, &started)) : MPI_##name(__VA_ARGS__))

/* These live until the test ends. Every byte of new memory is 0xff, so its ints are UNTOUCHED. */
void *memory(size_t bytes);
int *ints(int count);
int *counting(int first, int count);
MPI_Datatype committed(MPI_Datatype type);

bool counts_from(const int *values, int first, int count);
bool untouched(const int *values, int count);
int count_of(const MPI_Status *status, MPI_Datatype type);

/* Registers the attributes whose callbacks MPI_Finalize must run, and then checks that it did. */
void before_finalize(void);
void after_finalize(void);

#endif
