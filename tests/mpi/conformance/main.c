/* Runs the conformance tests. Usage: conformance [-v] [TEXT], for those with TEXT in their name; -v names each. */
#include "check.h"

#include <stdatomic.h>
#include <stdio.h>

enum { MAX_TESTS = 256, MAX_OWNED = 4096, MAX_REPORTS = 40 };

MPI_Comm comm;
int rank, size, next, previous;
bool nonblocking;

static struct {
  const char *name;
  void (*run)(void);
} tests[MAX_TESTS];
static int test_count;

static const char *current_test = "main", *current_pass = "";
static atomic_int failures;
static bool verbose;

static void *blocks[MAX_OWNED];
static MPI_Datatype types[MAX_OWNED];
static int block_count, type_count;

void add_test(const char *name, void (*run)(void)) {
  if (test_count == MAX_TESTS) abort();
  tests[test_count].name = name;
  tests[test_count++].run = run;
}

void check_equal(long long actual, long long expected, const char *text, const char *file, int line) {
  if (actual == expected || failures++ >= MAX_REPORTS) return;
  fprintf(stderr, "%s:%d: %s, rank %d of %d %s: %s is %lld, not %lld\n", file, line, current_test, rank, size,
          current_pass, text, actual, expected);
}

void *memory(size_t bytes) {
  void *block = malloc(bytes ? bytes : 1);
  if (!block || block_count == MAX_OWNED) abort();
  return blocks[block_count++] = memset(block, 0xff, bytes);
}

MPI_Datatype committed(MPI_Datatype type) {
  if (type_count == MAX_OWNED) abort();
  MPI_Type_commit(&type);
  return types[type_count++] = type;
}

static void clean_up_after_test(void) {
  int stray = 0;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_ARE_FATAL);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, comm, &stray, MPI_STATUS_IGNORE);
  CHECK(!stray);
  MPI_Barrier(MPI_COMM_WORLD);
  while (block_count > 0) free(blocks[--block_count]);
  while (type_count > 0) MPI_Type_free(&types[--type_count]);
}

static int run_pass(const char *name, MPI_Comm communicator, bool with_nonblocking, const char *wanted) {
  int ran = 0;
  current_pass = name;
  comm = communicator;
  nonblocking = with_nonblocking;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  next = (rank + 1) % size;
  previous = (rank + size - 1) % size;
  for (int i = 0; i < test_count; i++) {
    if (!strstr(tests[i].name, wanted)) continue;
    current_test = tests[i].name;
    if (verbose && rank == 0) fprintf(stderr, "%s %s\n", current_test, current_pass);
    tests[i].run();
    clean_up_after_test();
    ran++;
  }
  return ran;
}

int main(int argc, char **argv) {
  int flag = 1, provided = 0, world_rank = 0, world_size = 0;
  MPI_Initialized(&flag);
  CHECK(!flag);
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  EQUAL(provided, MPI_THREAD_MULTIPLE);
  MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);
  MPI_Comm_size(MPI_COMM_WORLD, &world_size);
  verbose = argc > 1 && strcmp(argv[1], "-v") == 0;
  const char *wanted = argc > 1 + verbose ? argv[1 + verbose] : "";

  /* Even ranks downwards and then odd ones, so that neighbours lie in different processes; and two teams at once. */
  MPI_Comm shuffled, part;
  MPI_Comm_split(MPI_COMM_WORLD, 0, world_rank % 2 * world_size - world_rank, &shuffled);
  MPI_Comm_split(MPI_COMM_WORLD, world_rank % 3 == 1, world_rank % 2, &part);
  int ran = run_pass("in the world", MPI_COMM_WORLD, false, wanted);
  run_pass("shuffled, nonblocking", shuffled, true, wanted);
  run_pass("in a part", part, false, wanted);
  MPI_Comm_free(&shuffled);
  MPI_Comm_free(&part);
  CHECK(ran > 0);

  current_test = "finalize";
  before_finalize();
  int mine = failures, all = 0;
  MPI_Reduce(&mine, &all, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (world_rank == 0) printf("%d tests on %d ranks: %d failed checks\n", ran, world_size, all);
  MPI_Finalize();
  after_finalize();
  return failures > 0;
}
