/* Launches a chunk of a stream. It goes as aligned blocks, one launch each, which pass the carry on in device memory.
 */
#include "core/error.h"
#include "gpu/device.h"

tier_status tier_launch_chunk(tier_gpu_call *call, const tier_gpu_kernel *own) {
  tier_gpu_args *args = &call->args.common;
  tier_carry *carry = call->plan->carry;
  size_t size = TIER_CARRY_SLOTS * (size_t)call->plan->item_size;
  TIER_TRY(tier_reserve(call->gpu, &call->scratch->plain, size, false));
  args->carry = *carry;
  args->carry.slots = call->state = call->scratch->plain->address;
  TIER_TRY(tier_gpu_copy(call->gpu, call->state, carry->slots, size));
  int64_t count = args->job.count;
  if (!count) return tier_launch_range(call, own, 0, 0);
  for (int64_t done = 0; done < count; done = args->end) {
    args->carry.count = carry->count + done;
    TIER_TRY(
        tier_launch_range(call, own, done, done + ((int64_t)1 << tier_block_level(args->carry.count, count - done))));
  }
  return TIER_OK;
}
