/* The kernel of every function: passes and a map over a part of each of a block's lines. Included once for each width.
 *
 * An aligned line of one tile is read once, and held in registers. Any other is read again by each pass, mostly from
 * the caches. Where lines are too few to fill the GPU they have several parts, and each pass is a launch of its own. */

/* Finds the thread's part of its line. If that has several tiles, all of them start on their way to L2. */
TIER_DEVICE void TIER_F(find_lines)(TIER_F(thread) * self) {
  const tier_function_args *args = self->args;
  const tier_function_job *job = &args->job;
  const tier_seat seat = self->seat;
  const int part_items = args->tiles * self->variant.runs * TIER_RUN << args->group_level;
  self->place =
      tier_place_in_part((int64_t)seat.part * part_items, job->items, self->variant.size || job->item_rank == 1);
  if (!seat.has_line) self->place.high = -TIER_RUN;
  TIER_GPU_UNROLL
  for (int k = 0; k <= TIER_RESULT; k++) {
    if (k < TIER_RESULT ? k >= self->traits.inputs : !(self->traits.flags & TIER_MAPS)) continue;
    const tier_operand *array = &job->operands[k];
    char *line = self->held->lines[k] =
        tier_line_of(job, k, seat.line) + (self->place.is_even ? self->place.start * array->strides[0] : 0);
    if (!self->variant.holds && k < self->traits.early_inputs && args->tiles > 1 && array->is_dense && !seat.lane &&
        !seat.warp)
      tier_prefetch_range(
          line, line + (ptrdiff_t)tier_clamp(self->place.high, 0, tier_fewer(part_items, TIER_MOST_PREFETCHED)) *
                           array->size);
  }
}

TIER_DEVICE TIER_F(thread)
    TIER_F(start_thread)(int function, tier_variant variant, const tier_function_args *args, TIER_F(holdings) * held) {
  TIER_F(thread) self TIER_UNSET;
  self.args = args;
  self.variant = variant;
  self.function = function;
  self.traits = tier_traits_of(function);
  self.seat = tier_take_seat(args, variant.holds);
  self.held = held;
  TIER_F(find_lines)(&self);
  return self;
}

/* Puts the thread at its first tile. A pass with no tree may skew its tiles, so that the runs of an operand are
 * aligned. */
TIER_DEVICE void TIER_F(rewind)(TIER_F(thread) * self, bool may_skew, int operand) {
  self->place.first = ((self->seat.warp * self->variant.runs << self->seat.lane_level) + self->seat.lane) * TIER_RUN;
  if (self->variant.holds || !may_skew || !self->args->skews) return;
  const tier_port port = TIER_F(port_of)(self, operand, false);
  self->place.first -= (int)((uintptr_t)port.line % TIER_CHUNK / (unsigned)TIER_F(size_in)(port));
}

#define TIER_EACH_TILE                                                                                                 \
  TIER_NO_UNROLL for (int tile = 0; tile < (self->variant.holds ? 1 : self->args->tiles);                              \
                      tile++, self->place.first += self->variant.runs * TIER_RUN << self->args->group_level)

/* The totals of the block's part. The warps leave theirs in a list, by tile, warp and line. */
TIER_DEVICE TIER_F(terms) TIER_F(total_part)(TIER_F(thread) * self, int pass, TIER_FLOAT *shared) {
  const tier_seat seat = self->seat;
  const bool is_max = tier_is_max(self->traits, pass), has_two = self->traits.flags & TIER_TWO_SUMS;
  const bool holds = self->variant.holds;
  const int count = (holds ? 1 : self->args->tiles) << seat.warp_level,
            pitch = tier_block_size(TIER_X) >> self->args->group_level;
  TIER_FLOAT *list = shared + (pass ? TIER_BLOCK_TOTALS : 0) + seat.slot;
  TIER_F(terms) totals = {0, 0};
  TIER_F(rewind)(self, is_max, 0);
  TIER_EACH_TILE {
    totals = TIER_F(total_tile)(self, pass);
    const int at = ((tile << seat.warp_level) + seat.warp) * pitch;
    if (count > 1 && !seat.lane) list[at] = totals.first;
    if (count > 1 && !seat.lane && has_two) list[TIER_BLOCK_TOTALS + at] = totals.second;
  }
  if (count == 1) return totals;
  tier_block_barrier();
  totals.first = TIER_F(total_list)(is_max, list, pitch, count, holds, seat);
  if (has_two) totals.second = TIER_F(total_list)(false, list + TIER_BLOCK_TOTALS, pitch, count, holds, seat);
  return totals;
}

TIER_DEVICE void TIER_F(map_part)(TIER_F(thread) * self) {
  TIER_F(rewind)(self, true, TIER_RESULT);
  TIER_EACH_TILE TIER_F(map_tile)(self);
}

/* Makes a pass, or takes its totals from an earlier launch. Returns whether this launch goes on. */
TIER_DEVICE bool TIER_F(take_pass)(TIER_F(thread) * self, int pass, TIER_FLOAT *shared) {
  const tier_function_args *args = self->args;
  const bool has_two = self->traits.flags & TIER_TWO_SUMS, is_done = !self->variant.holds && pass < args->first_pass;
  const tier_seat seat = self->seat;
  TIER_F(terms) totals = {0, 0};
  if (!is_done) totals = TIER_F(total_part)(self, pass, shared);
  if (!self->variant.holds && args->partials) {
    const int64_t each = args->job.lines * args->parts;
    TIER_FLOAT *list = (TIER_FLOAT *)args->partials + pass * each + seat.line * args->parts;
    if (!is_done) {
      if (tier_leads_line(seat)) list[seat.part] = totals.first;
      if (tier_leads_line(seat) && has_two) list[each + seat.part] = totals.second;
      return false;
    }
    totals.first = TIER_F(total_list)(tier_is_max(self->traits, pass), list, 1, (int)args->parts, false, seat);
    if (has_two) totals.second = TIER_F(total_list)(false, list + each, 1, (int)args->parts, false, seat);
  }
  self->row = TIER_F(conclude)(self->function, pass, self->row, totals, (TIER_FLOAT)args->job.items,
                               (TIER_FLOAT)args->job.epsilon);
  return true;
}

TIER_DEVICE void TIER_F(apply_to_rows)(int function, tier_variant variant, const tier_function_args *args,
                                       TIER_FLOAT *shared) {
  const tier_function_job *job = &args->job;
#ifdef TIER_PTX
  if (variant.size) __builtin_assume(job->item_rank == 1);
  if (variant.holds) __builtin_assume(job->rank == 2);
#endif
  TIER_F(holdings) held TIER_UNSET;
  TIER_F(thread) self = TIER_F(start_thread)(function, variant, args, &held);
  const int64_t target = self.traits.flags & TIER_HAS_TARGET ? tier_target_of(job, self.seat.line) : 0;
  const int64_t distance = target - self.place.start;
  self.target =
      target >= 0 && distance >= self.place.low && distance < self.place.high ? (int)distance : self.place.high;
  self.row = TIER_F(open_row)(function, job, self.seat.line, target);

  if (self.traits.passes > 0 && !TIER_F(take_pass)(&self, 0, shared)) return;
  if (self.traits.passes > 1 && !TIER_F(take_pass)(&self, 1, shared)) return;
  if (self.traits.flags & TIER_MAPS) TIER_F(map_part)(&self);
  if (tier_leads_line(self.seat) && !self.seat.part) TIER_F(close_row)(function, job, self.seat.line, target, self.row);
}

TIER_KERNEL(TIER_F(general_rows), tier_function_args, args, 1 << TIER_FUNCTION_LEVEL) {
  TIER_SHARED(TIER_FLOAT, shared, (size_t)TIER_MOST_TOTALS * TIER_BLOCK_TOTALS);
  TIER_F(apply_to_rows)(args->job.function, tier_general_variant(TIER_WIDTH == 64), args, shared);
}

TIER_KERNEL_RESIDENT(TIER_F(single_items), tier_function_args, args, 1 << TIER_SMALL_BLOCK_LEVEL, TIER_BY_WIDTH(8, 4)) {
  TIER_F(holdings) held TIER_UNSET;
  TIER_F(thread) thread = TIER_F(start_thread)(TIER_ITEMWISE, tier_general_variant(TIER_WIDTH == 64), args, &held);
  TIER_F(thread) *self = &thread;
  self->place.is_even = true;
  TIER_F(rewind)(self, true, TIER_RESULT);
  TIER_EACH_TILE {
    if (self->place.first >= self->place.high) break;
    TIER_F(run) in[TIER_MOST_INPUTS];
    TIER_F(read_inputs)(self, self->place, self->traits.inputs, in);
    TIER_F(write_run)
    (TIER_F(port_of)(self, TIER_RESULT, false), self->place, TIER_F(map_items)(args->job.function, in));
  }
}
