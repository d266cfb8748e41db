/* Reduce and scan across the threads of a block, in the order of docs/order.md. docs/kernels.md is the manual.
 *
 * OP and T are as in warp.h. `block` comes from detail/block_shape.h: tier_this_block(), tier_block_of(threads)
 * or tier_block_first(block, valid). The calls own their shared memory, and may follow one another directly.
 *
 * One item per thread, with results as in warp.h:
 *
 *   T           tier_block_reduce_OP_T(block, x)
 *   tier_scan_T tier_block_scan_OP_T(block, x)
 *   tier_scan_T tier_block_scan_from_OP_T(block, x, init)
 *   tier_scan_T tier_block_scan_reverse_OP_T(block, x)
 *   tier_scan_T tier_block_scan_reverse_from_OP_T(block, x, init)
 *
 * A whole range, as in warp.h:
 *
 *   T tier_block_reduce_range_OP_T(block, in, n)         T tier_block_reduce_map_OP_T(block, map, context, n)
 *   T tier_block_scan_range_OP_T(block, in, n, out)      T tier_block_scan_map_OP_T(block, map, context, n, out)
 *
 * `count` consecutive items per thread. Both return the aggregate. `init`, `inclusive` and `exclusive` are
 * pointers, and each may be NULL; an output may be `items` itself.
 *
 *   T tier_block_reduce_items_OP_T(block, items, count)
 *   T tier_block_scan_items_OP_T(block, items, count, init, inclusive, exclusive)
 *
 * Tile after tile, of any sizes, with the bits of the whole array. `carry` points to a tier_carry_OP_T in shared
 * or global memory. A tile's call returns the result of everything so far, `init` included.
 *
 *   void tier_carry_start_OP_T(block, carry, init)
 *   T    tier_block_reduce_tile_OP_T(block, carry, items, count)
 *   T    tier_block_scan_tile_OP_T(block, carry, items, count, inclusive, exclusive) */
#ifndef TIERFOLD_BLOCK_H
#define TIERFOLD_BLOCK_H

#include "detail/block_shape.h"
#include "warp.h"

#define TIER_TEMPLATE "block_calls.h"
#define TIER_INDEXED_TEMPLATE TIER_TEMPLATE
#include "detail/builtin_types.h"

TIER_HALF_CALLS(tier_block, tier_block, f16)
TIER_HALF_CALLS(tier_block, tier_block, bf16)

#endif
