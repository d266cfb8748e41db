/* What the endpoint tests share. Every process of the job runs each test, with the same random numbers. */
#ifndef TIERFOLD_TESTS_ENDPOINTS_SUITE_H
#define TIERFOLD_TESTS_ENDPOINTS_SUITE_H

#include <stdlib.h>
#include <string.h>

#include <tierfold/cluster.h>

#include "support/check.h"

/* ---- Tests and failures: main.c ---- */

typedef enum when { ALWAYS, WHEN_NAMED, WHEN_NAMED_WITHOUT_THREADS, WHEN_NAMED_WITH_ANY_THREADS } when;

typedef struct test {
  const char *name;
  void (*run)(rng *r);
  when when;
  struct test *next;
} test;

void add_test(test *it);

/* Heads a test, which gets its own generator `r`. */
#define TEST_RUN(name, when)                                                                                           \
  static void name(rng *r);                                                                                            \
  static test name##_entry = {#name, name, when, NULL};                                                                \
  __attribute__((constructor)) static void add_##name(void) { add_test(&name##_entry); }                               \
  static void name(rng *r __attribute__((unused)))
#define TEST(name) TEST_RUN(name, ALWAYS)

/* Heads a test that each of `size` ranks runs as `me`, with the ranks shuffled over the processes in a few ways. */
#define RANK_TEST(name, size)                                                                                          \
  static void name##_at(member *me);                                                                                   \
  TEST(name) { run_shuffled(size, name##_at, r); }                                                                     \
  static void name##_at(member *me)

/* Prints the seed, the test and the rank, and ends the whole job. */
__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line, const char *format, ...);
void check_equal(const char *file, int line, const char *what, int64_t got, int64_t expected);
void check_class(const char *file, int line, const char *what, int got, int expected, const char *words);

#define FAIL(...) fail_at(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s", #condition))
#define EQUAL(got, expected) check_equal(__FILE__, __LINE__, #got, (int64_t)(got), (int64_t)(expected))
#define OK(call) check_class(__FILE__, __LINE__, #call, call, TIER_EP_SUCCESS, NULL)
/* The call fails with this class, and its message has these words. */
#define REFUSED(call, class, words) check_class(__FILE__, __LINE__, #call, call, TIER_EP_ERR_##class, words)

/* What this thread is in the middle of, for a failure's report. */
extern _Thread_local int this_rank;
__attribute__((format(printf, 1, 2))) void doing(const char *format, ...);

void skip_because(const char *reason);

/* How many random trials to make where threads alone make `on_threads`. */
int trials(int on_threads);

/* ---- The processes: job_threads.c or job_mpi.c ---- */

enum { MOST_PROCESSES = 32 };
extern int process, processes;

void job_start(when level); /* a kind of test that asks for one thread level, or else ALWAYS */
void job_finish(void);
__attribute__((noreturn)) void job_abort(void);
void job_barrier(void);
tier_ep_parent job_parent(void);

/* The processes that give one colour. All call it. */
tier_ep_parent job_split(int colour);
void job_free(tier_ep_parent parent);

/* ---- Ranks: ranks.c ---- */

enum { MOST_RANKS = 64 }; /* in the tests that keep something for each */

/* One rank's view of a communicator. */
typedef struct member {
  tier_ep_comm comm;
  int rank, size;
  int peers; /* the remote size, or else `size` */
  bool is_inter;
  int side;  /* 0 or 1 in an intercommunicator, and else 0 */
  rng alike; /* the same at all its ranks, so all must draw alike */
  void *context;
} member;

typedef void rank_body(member *me);

member member_of(tier_ep_comm comm, int side, uint64_t seed, void *context);

/* A generator that differs from rank to rank. It draws once from `alike`. */
rng own_rng(member *me);

/* A number that depends on all of these. */
uint64_t mix(uint64_t seed, int a, int b, int c);

/* The same ranks in a random order. The caller frees its communicator. */
member shuffled(member *me);

/* How many endpoints each process has. */
typedef struct layout {
  int counts[MOST_PROCESSES];
  int size;
} layout;

layout random_layout(int size, rng *r);
int process_of(const layout *places, int rank);

/* Makes this process's handles, and checks their ranks. The caller frees the array. */
tier_ep_comm *create_endpoints(const layout *places, tier_ep_info info);

/* Gives each handle a thread, which runs `body` and then frees it. */
void run_threads(tier_ep_comm *comms, int count, rank_body *body, void *context, uint64_t seed);
void run_ranks(const layout *places, rank_body *body, void *context, rng *r);
void run_shuffled(int size, rank_body *body, rng *r);

/* ---- Random work that any communicator must get right ---- */

rank_body random_traffic, random_movement, random_reduction;

/* A few of each. */
void exercise(member *me, int rounds);

/* A collective in its blocking form, or else started and waited for. */
int finish_request(int code, tier_ep_request *request);
#define COLLECTIVE(blocks, request, name, ...)                                                                         \
  OK((blocks) ? tier_ep_##name(__VA_ARGS__) : finish_request(tier_ep_i##name(__VA_ARGS__, request), request))

/* `item`, followed by a gap of its own size. The caller frees it. */
tier_ep_datatype spaced_type(tier_ep_datatype item);

#endif
