/* What the CPU back end takes from the system, seen by standing in for glibc's allocator. */
#include "suite.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

static atomic_size_t bytes_requested;
static atomic_int requests;

/* When positive, libtierfold's request of this number fails. OpenMP's never do: it would exit. */
static atomic_int failing_request;

static bool grant(size_t size, const void *caller) {
  bytes_requested += size;
  requests++;
  Dl_info place;
  if (failing_request <= 0 || !dladdr(caller, &place) || !strstr(place.dli_fname, "libtierfold")) return true;
  return --failing_request != 0;
}

#pragma GCC visibility push(default)
void *malloc(size_t size) { return grant(size, __builtin_return_address(0)) ? __libc_malloc(size) : NULL; }

void *calloc(size_t count, size_t size) {
  return grant(count * size, __builtin_return_address(0)) ? __libc_calloc(count, size) : NULL;
}

void *realloc(void *memory, size_t size) {
  return grant(size, __builtin_return_address(0)) ? __libc_realloc(memory, size) : NULL;
}

void *aligned_alloc(size_t alignment, size_t size) {
  return grant(size, __builtin_return_address(0)) ? __libc_memalign(alignment, size) : NULL;
}

int posix_memalign(void **memory, size_t alignment, size_t size) {
  *memory = grant(size, __builtin_return_address(0)) ? __libc_memalign(alignment, size) : NULL;
  return *memory ? 0 : ENOMEM;
}
#pragma GCC visibility pop

static int thread_count(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks) return -1;
  int count = 0;
  for (struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
  closedir(tasks);
  return count;
}

/* First in this program, while no pool of threads exists yet. */
TEST(small_calls_allocate_nothing_and_start_no_thread) {
  tier_last_error(); /* the loader may allocate a thread's variables on their first use */
  for (int left = trials(600); left > 0; left--) {
    recipe wanted = {.length = random_length(r, 5000), .split = random_below(r, SPLITS), .strided = one_in(r, 4)};
    scenario s = scenario_create(wanted, r);
    requests = 0;
    tier_status status = call_library(one_in(r, 2) ? NULL : tested.handle, &s.call);
    int made = requests;
    if (made > 0) call_print(stderr, &s.call);
    assert_true(succeeded(status));
    assert_int_equal(made, 0);
    scenario_destroy(&s);
  }
  assert_int_equal(thread_count(), 1);
}

TEST(large_calls_do_start_threads) {
  assert_true(succeeded(tier_device_set_threads(tested.handle, 3)));
  assert_true(scenario_agrees((recipe){REDUCE, TIER_SUM, TIER_F64, .length = 1 << 21}, r));
  assert_int_equal(thread_count(), 3);
}

/* Counts all that is asked for, which is at least what is held at any one time. */
TEST(scratch_is_a_small_part_of_a_large_input) {
  enum { COUNT = 1 << 23 };
  for (split kind = WHOLE; kind < SPLITS; kind++)
    for (verb v = REDUCE; v <= SCAN; v++) {
      scenario s = scenario_create((recipe){v, TIER_SUM, TIER_F32, .length = COUNT, .split = kind}, r);
      tier_device *device = NULL;
      assert_true(succeeded(tier_device_open("cpu", &device)) && succeeded(tier_device_set_threads(device, 4)));
      bytes_requested = 0;
      assert_true(succeeded(call_library(device, &s.call)));
      assert_in_range(bytes_requested, 0, extent_size(&s.call, &s.call.in) / 100 * (kind == WHOLE ? 1 : 2));
      tier_device_close(device);
      scenario_destroy(&s);
    }
}

/* Fails each request in turn. A call may make do without the memory, or say so and write nothing. */
static tier_status run_short_of_memory(tier_device *device, const call *c, rng *r) {
  (void)r;
  extent out = extent_of(c, &c->out);
  char *before = allocate(out.size);
  memcpy(before, out.start, out.size);
  tier_status status = TIER_ERROR_MEMORY;
  for (int request = 1; status == TIER_ERROR_MEMORY && request < 100; request++) {
    assert_true(memcmp(before, out.start, out.size) == 0);
    failing_request = request;
    status = call_library(device, c);
    failing_request = 0;
    if (status == TIER_ERROR_MEMORY) assert_true(error_names("memory"));
  }
  free(before);
  return status;
}

TEST(large_calls_without_memory) {
  assert_true(succeeded(tier_device_set_threads(tested.handle, 3)));
  for (int left = trials(18); left > 0; left--) {
    scenario s = scenario_create((recipe){.in_type = TIER_F64, .length = 300000, .split = left % SPLITS}, r);
    assert_true(agrees_when_run_by(run_short_of_memory, tested.handle, &s.call, r));
    scenario_destroy(&s);
  }
}

static void assert_no_memory(tier_status status) {
  failing_request = 0;
  assert_int_equal(status, TIER_ERROR_MEMORY);
  assert_true(error_names("memory"));
}

TEST(handles_and_streams_without_memory) {
  tier_device *device = NULL;
  tier_stream *stream = NULL;
  failing_request = 1;
  assert_no_memory(tier_device_open("cpu", &device));
  failing_request = 1;
  assert_no_memory(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, NULL, &stream));
  assert_true(!device && !stream);

  char saved[4096];
  size_t size = 0;
  assert_true(succeeded(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, NULL, &stream)));
  assert_true(succeeded(tier_stream_save(stream, saved, sizeof saved, &size)));
  tier_stream_destroy(stream);
  failing_request = 1;
  assert_no_memory(tier_stream_load(saved, size, NULL, &stream));
}
