/* A long scan takes a stream's chunk in one launch, wherever in the stream that lies. */
#include "core/stream.h"
#include "gpu/device.h"

#include "suite.h"

enum { SAVED_BYTES = 4096 };

/* Random bits; as a float, of about the size of 1. */
static void put_random(tier_type type, char *to, rng *r) {
  double value = random_f64(r);
  uint64_t bits = type == TIER_F32 ? tier_bits_f32((float)value) : tier_bits_f64(value);
  tier_write_bits(to, size_of(type), bits);
}

/* A stream that stands at `position`, which no test could feed it up to: its blocks' totals are made up. */
static tier_stream *stream_at(tier_op op, tier_type type, int64_t position, rng r) {
  char item[sizeof(uint64_t)];
  put_random(type, item, &r);
  tier_stream *stream = NULL;
  tier_options options = {.init = one_in(&r, 2) ? item : NULL};
  assert_true(succeeded(tier_stream_create(op, type, type, 0, &options, &stream)));
  size_t size = (size_t)size_of(type);
  for (int slot = 1; slot < TIER_CARRY_SLOTS; slot++) put_random(type, (char *)stream->slots + slot * size, &r);
  stream->carry.count = position;
  /* Loading works out the prefixes. */
  char saved[SAVED_BYTES];
  assert_true(succeeded(tier_stream_save(stream, saved, sizeof saved, &size)));
  tier_stream_destroy(stream);
  assert_true(succeeded(tier_stream_load(saved, size, NULL, &stream)));
  return stream;
}

static const tier_platform *real_platform;
static int launches;

static const char *count_launch(const void *kernel, uint32_t blocks, uint32_t threads, void *args, void *queue) {
  launches++;
  return real_platform->kernel(TIER_KERNEL_sum_f32)->launch(kernel, blocks, threads, args, queue);
}

static const tier_gpu_kernel *counting_kernel(tier_kernel_id id) {
  static tier_gpu_kernel kernel;
  kernel = *real_platform->kernel(id);
  kernel.launch = count_launch;
  return &kernel;
}

/* Holds the outputs and the new state to the CPU's, and returns how many launches the chunk took. */
static int check_chunk(tier_op op, tier_type type, int64_t position, int64_t count, rng *r) {
  const int size = size_of(type);
  char *in = allocate((size_t)(count * size)), *out = allocate((size_t)(count * size));
  for (int64_t i = 0; i < count; i++) put_random(type, in + i * size, r);
  tier_stream *streams[] = {stream_at(op, type, position, *r), stream_at(op, type, position, *r)};
  call c = {SCAN, op, tier_typed_vector(type, in, count), tier_typed_vector(type, out, count), {.stream = streams[0]}};
  c.options.exclusive = one_in(r, 2);
  memset(out, 0, (size_t)(count * size));
  placed_call placed = place_call(&c, tested.is_cuda ? IN_GPU_MEMORY : IN_HOST_MEMORY, r);
  assert_true(succeeded(call_library(NULL, &c)));

  tier_gpu *gpu = (tier_gpu *)tested.handle;
  real_platform = gpu->platform;
  tier_platform counting = *real_platform;
  counting.kernel = counting_kernel;
  placed.call.options.stream = streams[1];
  launches = 0;
  gpu->platform = &counting;
  tier_status status = call_library(tested.handle, &placed.call);
  gpu->platform = real_platform;
  assert_true(succeeded(status));
  assert_true(placed_call_matches(&placed, &c));

  char saved[2][SAVED_BYTES] = {{0}};
  for (int i = 0; i < 2; i++) {
    size_t length;
    assert_true(succeeded(tier_stream_save(streams[i], saved[i], SAVED_BYTES, &length)));
    tier_stream_destroy(streams[i]);
  }
  assert_memory_equal(saved[0], saved[1], SAVED_BYTES);
  placed_call_destroy(&placed);
  free(in);
  free(out);
  return launches;
}

/* Less than `limit`, and often a multiple of a row, a part or a tile. */
static int64_t random_place(int64_t limit, rng *r) {
  int level = one_in(r, 2) ? 0 : (int)random_below(r, 16);
  return random_below(r, limit) >> level << level;
}

TEST(a_chunk_of_plain_items_takes_one_launch) {
  static const tier_type types[] = {TIER_F32, TIER_F32, TIER_F64, TIER_F64, TIER_I32, TIER_I64, TIER_U32};
  for (int left = trials(180); left > 0; left--) {
    tier_type type = RANDOM_PICK(r, types);
    tier_op op = type <= TIER_I64 && one_in(r, 2) ? TIER_MAX : TIER_SUM;
    const int64_t tile = TIER_LONG_TILE_BYTES / size_of(type);
    /* Just before a power of two of tiles, so that the chunk often closes a block of a higher tier. */
    int64_t position = tile * (((int64_t)1 << random_below(r, 11)) - 1) + random_place(tile, r);
    if (one_in(r, 3)) position = random_place(position + 1, r);
    if (one_in(r, 2)) position += random_below(r, (int64_t)1 << 34) << 26;
    int64_t end = position / tile * tile + random_place(one_in(r, 2) ? tile : 4 * tile, r);
    assert_int_equal(check_chunk(op, type, position, end > position ? end - position : 1 + random_below(r, 99), r), 1);
  }
}

/* Its later tiles make totals of the second tier from what the first tile made up. */
TEST(a_chunk_may_span_fans_of_tiles) {
  const int64_t tile = TIER_LONG_TILE_BYTES / sizeof(double);
  assert_int_equal(check_chunk(TIER_SUM, TIER_F64, (3 * TIER_FAN - 3) * tile + 777, (TIER_FAN + 5) * tile, r), 1);
}

TEST(a_chunk_may_close_a_block_of_the_highest_tier) {
  if (tested.is_lockstep) skip_because("only a chunk of 128 MiB may have so large a window");
  const int64_t tile = TIER_LONG_TILE_BYTES / sizeof(double), highest = 1 << (TIER_QUICK_LEVELS - TIER_FAN_LEVEL);
  assert_int_equal(check_chunk(TIER_SUM, TIER_F64, (highest - 999) * tile + 777, highest / 16 * tile, r), 1);
}

TEST(a_chunk_whose_window_is_too_large_goes_as_blocks) {
  assert_int_equal(check_chunk(TIER_SUM, TIER_F32, ((int64_t)1 << 40) - 3, 8, r), 4);
}
