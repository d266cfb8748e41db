/* States that no test could wait for: a handle after 2^32 launches, and a stream far along its vector. */
#include "core/stream.h"
#include "gpu/device.h"

#include "suite.h"

enum { TILE = 8192, MOST_ITEMS = 40 * TILE, SAVED_BYTES = 4096 };

static alignas(TIER_CHUNK) float items[MOST_ITEMS], expected[MOST_ITEMS];

static void check_scan(int64_t count, tier_stream *on_cpu, tier_stream *on_gpu, rng *r) {
  for (int64_t i = 0; i < count; i++) items[i] = random_f32(r);
  const tier_array in = tier_vector(items, count);
  tier_options options = {.exclusive = one_in(r, 2), .stream = on_cpu};
  assert_true(succeeded(tier_scan(NULL, TIER_SUM, in, tier_vector(expected, count), &options)));
  options.stream = on_gpu;
  assert_true(succeeded(tier_scan(tested.handle, TIER_SUM, in, in, &options)));
  assert_memory_equal(items, expected, (size_t)count * sizeof *items);
}

static const tier_scratch *scratch(void) {
  if (!tested.is_lockstep) skip_because("only the executor's scratch is in host memory");
  return ((const tier_gpu *)tested.handle)->scratches;
}

static uint64_t *ticket(void) { return &((tier_gpu_control *)scratch()->control->address)->ticket; }

/* Leaves the scratch as all the launches before `epoch` would have. */
static void age(uint64_t epoch) {
  uint64_t *totals = scratch()->totals->address;
  for (size_t i = 0; i < scratch()->totals->size / sizeof *totals; i++) totals[i] = (epoch - 99) << 32;
  *ticket() = epoch << 32;
}

TEST(tags_come_round_again) {
  check_scan(MOST_ITEMS, NULL, NULL, r);
  age(UINT32_MAX - 1);
  for (int i = 0; i < 4; i++) check_scan((int64_t)3 * TILE, NULL, NULL, r);
  assert_int_equal(*ticket() >> 32, 2);
  check_scan(MOST_ITEMS, NULL, NULL, r);
}

TEST(a_word_that_is_not_in_use_is_retagged_in_time) {
  check_scan(MOST_ITEMS, NULL, NULL, r);
  const uint64_t *totals = scratch()->totals->address;
  const uint64_t length = scratch()->totals->size / sizeof *totals, unused = length - 2;
  const uint64_t epoch = 16 * (5 * length + unused) - 1;
  age(epoch);
  check_scan((int64_t)3 * TILE, NULL, NULL, r);
  assert_int_equal(totals[unused] >> 32, epoch);
}

/* Its blocks' totals are made up. */
static tier_stream *stream_at(int64_t position, rng r) {
  const float init = random_f32(&r);
  const tier_options options = {.init = one_in(&r, 2) ? &init : NULL};
  tier_stream *stream = NULL;
  assert_true(succeeded(tier_stream_create(TIER_SUM, TIER_F32, TIER_F32, 0, &options, &stream)));
  for (int slot = 0; slot < TIER_LEVELS; slot++) ((float *)stream->carry.slots)[slot] = random_f32(&r);
  stream->carry.count = position;
  return stream;
}

TEST(a_chunk_may_lie_anywhere_in_its_stream) {
  for (int left = trials(120); left > 0; left--) {
    /* Just before a power of two, so that the chunk often closes a large block. */
    int64_t position = ((int64_t)TILE << random_below(r, 40)) - random_below(r, TILE);
    if (one_in(r, 2)) position += random_below(r, 128) << 53;
    tier_stream *streams[] = {stream_at(position, *r), stream_at(position, *r)};
    check_scan(1 + random_below(r, one_in(r, 2) ? TILE : 4 * TILE), streams[0], streams[1], r);
    char saved[2][SAVED_BYTES] = {{0}};
    for (int i = 0; i < 2; i++) {
      size_t length;
      assert_true(succeeded(tier_stream_save(streams[i], saved[i], SAVED_BYTES, &length)));
      tier_stream_destroy(streams[i]);
    }
    assert_memory_equal(saved[0], saved[1], SAVED_BYTES);
  }
}
