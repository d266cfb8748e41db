/* The launches of a partition, which turns a job's groups into offsets and an order. */
#include "core/error.h"
#include "gpu/device.h"

static tier_status launch_sort(const tier_gpu_call *call, const void *kernel, int64_t blocks, tier_sort_pass *pass) {
  tier_launcher *launch = call->gpu->platform->shared_kernels()->launch;
  return tier_gpu_check(call->gpu, launch(kernel, (uint32_t)blocks, TIER_SORT_THREADS, pass, call->visit.queue, false));
}

/* Passes go to and fro between two arrays of keys, and two of what is sorted with them. The last fills the first. */
static tier_status sort(tier_gpu_call *call, tier_sort_pass *pass, uint32_t *const keys[2], int32_t *const sorted[2]) {
  const tier_shared_kernels *shared = call->gpu->platform->shared_kernels();
  const int bits = tier_high_bit((pass->groups - (pass->groups > 0)) | 1) + 1;
  for (int rest = (bits - 1) / TIER_MOST_DIGIT_BITS + 1; rest && pass->items; pass->shift += pass->bits) {
    pass->bits = (bits - pass->shift - 1) / rest + 1;
    rest--;
    pass->sorted_keys = keys[rest % 2];
    pass->sorted_indices = sorted[rest % 2];
    TIER_TRY(launch_sort(call, shared->count_digits, pass->tiles, pass));
    TIER_TRY(launch_sort(call, shared->scan_digits, 1 << pass->bits, pass));
    TIER_TRY(launch_sort(call, shared->move_by_digit, pass->tiles, pass));
    pass->keys = (const char *)pass->sorted_keys;
    pass->key_size = sizeof(uint32_t);
    pass->indices = pass->sorted_indices;
  }
  TIER_TRY(launch_sort(call, shared->find_offsets, pass->groups / TIER_SORT_THREADS + 1, pass));
  return tier_launch_shared(call, shared->end_survey, 1);
}

/* Where a reduce has one plain line of words, sorting those in place of their indices spares gathering them. */
static bool sorts_elements(const tier_job *job) {
  return job->verb == TIER_VERB_REDUCE && job->outer * job->inner == 1 && !job->second.data && !job->mask.data &&
         job->in.size == 4 && tier_has_stride(&job->in.items, 4) && (uintptr_t)job->in.data % 4 == 0;
}

tier_status tier_partition_groups(tier_gpu_call *call) {
  tier_job *job = &call->args.job;
  const bool is_kept = job->verb == TIER_VERB_PARTITION, moves_input = sorts_elements(job);
  const int64_t tiles = (job->items + TIER_SORT_TILE - 1) / TIER_SORT_TILE, padded = tiles * TIER_SORT_TILE;
  const int64_t counts = (tiles + 1) << TIER_MOST_DIGIT_BITS;
  char *memory;
  TIER_TRY(tier_reserve_sorted(call, (size_t)(4 * padded + counts + job->cuts.count + 1) * sizeof(int32_t), &memory));
  TIER_TRY(tier_reserve_ledger(call, 1));
  TIER_TRY(tier_reserve_fault(call));
  int32_t *words = (int32_t *)memory;
  int32_t *const sorted[] = {is_kept ? job->cuts.order : words, words + padded};
  uint32_t *const keys[] = {(uint32_t *)words + 2 * padded, (uint32_t *)words + 3 * padded};
  tier_sort_pass pass = {.control = call->args.ledger.control,
                         .items = job->items,
                         .tiles = tiles,
                         .groups = job->cuts.count,
                         .key_size = job->cuts.mark_size,
                         .keys = job->cuts.marks,
                         .indices = moves_input ? (const int32_t *)job->in.data : NULL,
                         .counts = words + 4 * padded,
                         .offsets = is_kept ? (int32_t *)job->out.data : words + 4 * padded + counts,
                         .spoils_offsets = !is_kept};
  TIER_TRY(sort(call, &pass, keys, sorted));
  job->cuts = (tier_cuts){TIER_CUT_OFFSETS, TIER_I32, 4, job->cuts.count, .marks = (char *)pass.offsets};
  if (moves_input)
    job->in.data = (char *)sorted[0];
  else if (job->items)
    job->cuts.order = sorted[0];
  return TIER_OK;
}
