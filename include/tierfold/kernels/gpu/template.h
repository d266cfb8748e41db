/* The device kernels of one operator. Follows item_template.h, and defines the table TIER_OWN(gpu).
 * common.h must have been included before the operator's macros were defined. The library's own
 * operators may also define:
 *
 *   TIER_NEUTRAL       a value that changes no bit of its other operand; the operator is then
 *                      also applied to whatever lies past the last item, which spares some tests
 *   TIER_CONVERSIONS   a header to use in place of plain.h
 *   TIER_MORE_KERNELS  a header that builds further kernels from the same parts */

enum {
  TIER_OWN(fitting) = TIER_ROW_BYTES / (sizeof(TIER_TYPE) < 4 ? 4 : sizeof(TIER_TYPE)),
  TIER_OWN(row_level) = (TIER_OWN(fitting) >= 2) + (TIER_OWN(fitting) >= 4) + (TIER_OWN(fitting) >= 8) +
                        (TIER_OWN(fitting) >= 16) + (TIER_OWN(fitting) >= 32) + (TIER_OWN(fitting) >= 64),
  /* Items in a chunk, if they fill one and a row has at least one; else 0. */
  TIER_OWN(per_chunk) = TIER_CHUNK % sizeof(TIER_TYPE) ? 0 : TIER_CHUNK / sizeof(TIER_TYPE),
  /* Unused items after each row, which put the rows in different banks. */
  TIER_OWN(padding) = TIER_OWN(per_chunk) != 0 ? (int)TIER_OWN(per_chunk) : TIER_OWN(row_level) >= 3,
  /* Levels of the tree in one stage of a batch. */
  TIER_OWN(radix_level) = 1 + (TIER_OWN(row_level) >= 2) + (TIER_OWN(row_level) >= 3)
};

#define TIER_ROW (1 << TIER_OWN(row_level))
#define TIER_TILE (TIER_ROW * TIER_GPU_THREADS)
#define TIER_RUN (TIER_ROW < 8 ? TIER_ROW : 8)
#define TIER_RADIX (1 << TIER_OWN(radix_level))
#define TIER_PREFIX TIER_OWN(prefix)

#pragma push_macro("TIER_NAMED")
#undef TIER_NAMED
#define TIER_NAMED(stem) TIER_OWN(stem)
#ifdef TIER_NEUTRAL
#define TIER_IDENTITY TIER_NEUTRAL
#endif
#include "../../detail/warp_tree.h"
#include "../../detail/block_tree.h"
#undef TIER_IDENTITY
#pragma pop_macro("TIER_NAMED")

#include "run.h"
#include "look_back.h"

typedef struct {
  tier_gpu_args common;
  TIER_TYPE init, absent;
} TIER_OWN(args);

typedef struct {
  alignas(TIER_CHUNK) alignas(TIER_TYPE) TIER_TYPE items[(TIER_ROW + TIER_OWN(padding)) * TIER_GPU_THREADS];
  union {
    TIER_OWN(block_scratch) scratch;
    TIER_OWN(earlier) earlier;
    tier_tails tails;
  } spare;
  tier_tile tile;
  uint32_t level_is_used[TIER_MAX_TILE_LEVEL + 1];
} TIER_OWN(shared);

/* A batch strides by powers of two, which one unused item in each line of banks spreads out. */
TIER_DEVICE tier_spacing TIER_OWN(batch_spacing)(void) {
  tier_spacing spacing = {TIER_OWN(row_level) - (TIER_OWN(padding) > 1), TIER_OWN(padding) > 0};
  return spacing;
}

/* The prefix before a segment's first item. */
TIER_DEVICE TIER_PREFIX TIER_OWN(first_prefix)(const TIER_OWN(args) * args) {
  const tier_carry *carry = &args->common.carry;
  if (carry->slots && !carry->start && (carry->count || carry->has_init))
    return TIER_OWN(prefix_of)(((const TIER_TYPE *)carry->slots)[tier_prefix_slot(carry->count)], true);
  return TIER_OWN(prefix_of)(args->init, args->common.job.has_init);
}

TIER_DEVICE TIER_TYPE TIER_OWN(or_absent)(const TIER_OWN(args) * args, TIER_PREFIX prefix) {
  return prefix.present ? prefix.value : args->absent;
}

#ifdef TIER_CONVERSIONS
#include TIER_CONVERSIONS
#else
#include "plain.h"
#endif

#include "transfer.h"
#include "piece.h"
#include "batch.h"
#include "columns.h"
#ifdef TIER_MORE_KERNELS
#include TIER_MORE_KERNELS
#endif

/* Reduce and scan of everything but columns, in a single pass. */
TIER_KERNEL_RESIDENT(TIER_OWN(tiles), TIER_OWN(args), args, TIER_GPU_THREADS, TIER_RESIDENT_TILES) {
  TIER_SHARED(TIER_OWN(shared), shared, 1);
  const tier_gpu_args *common = &args->common;
  tier_take_tile(common, &shared->tile);
  tier_inner inner;
  int steps = tier_plan_tile(common, &shared->tile, &inner);
  TIER_NO_UNROLL
  for (int step = 0; step < steps; step++) {
    tier_piece piece;
    if (!tier_find_piece(common, &shared->tile, step, steps, &piece)) continue;
    TIER_OWN(run_piece)(args, shared, piece);
    if (step + 1 < steps || inner.count) tier_block_barrier();
  }
  tier_plan_tile(common, &shared->tile, &inner); /* again, so that the pieces need keep no registers for it */
  if (inner.count) TIER_OWN(run_batch)(args, shared, inner);
  if (tier_writes_empties(common, &shared->tile))
    for (int64_t s = -1; (s = tier_next_empty(common, s)) >= 0;)
      TIER_OWN(put_result)(&common->job, s, TIER_OWN(or_absent)(args, TIER_OWN(first_prefix)(args)), 0, 0);
  tier_leave_tile(common, &shared->tile);
}

static const tier_gpu_kernel TIER_OWN(gpu) = {TIER_THIS_PLATFORM,
                                              TIER_OWN(row_level) + (int)TIER_GPU_THREADS_LEVEL,
                                              TIER_OWN(rows_level) + (int)TIER_STRIP_RUNS_LEVEL,
                                              tier_launch_kernel,
                                              TIER_KERNEL_ADDRESS(TIER_OWN(tiles)),
                                              TIER_KERNEL_ADDRESS(TIER_OWN(columns))};

#undef TIER_ROW
#undef TIER_TILE
#undef TIER_RUN
#undef TIER_RADIX
#undef TIER_PREFIX
