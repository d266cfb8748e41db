/* Template: the backward pass of a recurrence, as one scan of tiles. Going against the recurrence,
 *
 *   by_b[i - 1] = a[i] * by_b[i] + gradient[i - 1]     by_a[i] = by_b[i] * h[i - 1]
 *
 * So by_b is an exclusive scan that starts from the last gradient, and each item reads the gradient and the state of
 * the next one. A line's last item has no next. No output needs its value, and its product is 0. A tile has one line or
 * panel. */

TIER_DEVICE bool TIER_OWN(is_adjoint)(const tier_gpu_args *args, bool scans) {
  return TIER_OWN(has_adjoint) && scans && args->adjoint.states;
}

TIER_DEVICE tier_part TIER_OWN(next_items)(const tier_job *job, tier_part part) {
  part.item += job->reverse ? -1 : 1;
  part.live = (int)tier_least(part.live, job->reverse ? part.item + 1 : job->items - part.item);
  return part;
}

/* So that the states wait in L2 while the scan runs. */
TIER_DEVICE void TIER_OWN(prefetch_states)(const tier_gpu_args *args, tier_part next) {
  const tier_job *job = &args->job;
  if (!args->out.is_dense || tier_lane_in_warp() || job->out.items.stride < 0) return;
  const char *start = args->adjoint.states + tier_offset_at(args, &job->out.outer, next.line) +
                      (job->reverse ? next.item + 1 - next.live : next.item) * job->out.size;
  tier_prefetch_range(start, start + (ptrdiff_t)next.live * job->out.size);
}

/* Stores both outputs. The states take the room of the factors, and then the products take theirs. */
TIER_DEVICE void TIER_OWN(store_adjoint)(const TIER_OWN(stage) * stage, tier_part part, const tier_strip *strip) {
#ifdef TIER_HAS_ADJOINT
  enum { COUNT = TIER_OWN(run) };
  const tier_gpu_args *args = stage->args;
  const tier_part next = TIER_OWN(next_items)(&args->job, part);
  tier_move states = tier_load_of(args, TIER_SECOND_INPUT, stage->shared);
  states.view = &args->job.out;
  states.staging = &args->out;
  states.data = args->adjoint.states;
  tier_meet_warp();
  const tier_skew skew = next.live ? tier_move_part(args, states, next, stage->lie) : tier_no_skew();
  TIER_OWN(stage) products = *stage;
  products.shared = states.shared;
  tier_await_part();
  tier_straighten(args, states, skew);
  tier_meet_warp();
  TIER_NO_UNROLL
  for (int start = 0; start < strip->end; start += COUNT) {
    const tier_spot spot = TIER_OWN(spot_of)(stage, strip, start, start, COUNT);
    const int with_state = spot.live - (part.live - next.live);
    TIER_OWN(output) by_b[COUNT], h[COUNT];
    TIER_WITH_TYPE(args->job.out.type, TIER_OUT_TYPES, {
      TIER_OWN(read_as)(type, stage, 0, spot, by_b);
      TIER_OWN(read_as)(type, stage, args->inputs[1].base, spot, h);
      TIER_GPU_UNROLL
      for (int i = 0; i < COUNT; i++) h[i] = TIER_F(absorbing_product)(by_b[i], i < with_state ? h[i] : 0);
      TIER_OWN(write_as)(type, &products, spot, h);
    })
  }
  TIER_NO_UNROLL
  for (int nth = 0; nth < 2; nth++)
    tier_store_part(args, nth ? args->adjoint.products : args->job.out.data, part,
                    nth ? products.shared : stage->shared, stage->lie);
#else
  (void)stage, (void)part, (void)strip;
#endif
}
