/* Template: the direct reduce of rows and segments. Each lane owns one piece of the team's window at a time. A piece's
 * aligned parts are appended from left to right, each by as many lanes as it can use:
 *
 *   [ earlier pieces, which other teams post ][ steps, by the team ][ runs, by a group of lanes ][ the owner's bytes ]
 *
 * A run is TIER_LANE_BYTES, and a step is a run for each lane. */

/* The runs of a piece, and the prefix before them; afterwards, the prefix after them. */
typedef struct {
  alignas(16) int first;
  int count;
  TIER_TYPE prefix;
} TIER_OWN(runs);

enum { TIER_OWN(reduces_narrow) = (TIER_OWN(reduced_types) & TIER_NARROW_TYPES) != 0 };

TIER_DEVICE TIER_TYPE TIER_OWN(run_total)(const tier_form *form, tier_source source, int first) {
  uint32_t words[TIER_LANE_ROOM];
  tier_read_lane(source, first, TIER_LANE_BYTES, words, TIER_OWN(reduces_narrow));
  TIER_TYPE total = TIER_NEUTRAL;
  TIER_SWITCH_TYPE(form->in_type, TIER_OWN(reduced_types),
                   total = TIER_OWN(bytes_total)(form, type, words, TIER_LANE_BYTES))
  return total;
}

/* Returns the total of step i in lane i. */
TIER_DEVICE TIER_TYPE TIER_OWN(take_team_steps)(const tier_form *form, tier_source source, int first, int steps) {
  TIER_TYPE own = TIER_NEUTRAL, left[TIER_TEAM_LEVEL + 1];
  first += tier_thread() * TIER_LANE_BYTES;
  TIER_NO_UNROLL
  for (int step = 0; step < steps; step++, first += TIER_STEP_BYTES) {
    TIER_OWN(climb_lanes)(TIER_OWN(run_total)(form, source, first), 0, left);
    if (tier_thread() == step) own = left[TIER_TEAM_LEVEL];
  }
  return own;
}

/* A whole piece posts its total, and those of the fans that it closes. A last piece appends the totals before it to
 * `value`. They form tiers as in look_back.h. */
TIER_DEVICE TIER_TYPE TIER_OWN(join_pieces)(const tier_chain *chain, TIER_TYPE value) {
  TIER_NO_UNROLL
  for (int tier = chain->is_last ? tier_highest_lane(chain->index) / TIER_FAN_LEVEL : 0; tier >= 0;
       tier += chain->is_last ? -1 : 1) {
    int digit = tier_digit(chain->index, tier);
    if (chain->is_whole && !tier_thread()) TIER_OWN(publish)(chain, tier, value);
    if (chain->is_whole && digit < TIER_FAN - 1) break;
    TIER_TYPE item = TIER_OWN(await_fan)(chain, tier, 0, digit, value);
    tier_wave_barrier(TIER_WHOLE_TEAM); /* lanes that left their waits apart would take each shuffle the slow way */
    value = TIER_OWN(fold_team)(chain->is_last ? value : TIER_NEUTRAL, item, digit + chain->is_whole);
  }
  return value;
}

/* Takes the runs of all lanes, each piece's in a group of as many lanes as the longest needs. */
TIER_DEVICE TIER_TYPE TIER_OWN(take_runs)(const tier_form *form, tier_source source, TIER_OWN(runs) * list,
                                          TIER_OWN(runs) own) {
  const uint32_t owners = tier_votes(own.count > 0);
  if (!owners) return own.prefix;
  const int place = tier_count_lanes(owners & ((1U << tier_thread()) - 1)), listed = tier_count_lanes(owners);
  if (own.count) list[place] = own;
  int level = 0;
  while (tier_votes(own.count > 1 << level)) level++;
  const int rank = tier_thread() & ((1 << level) - 1);
  tier_block_barrier();

  TIER_NO_UNROLL
  for (int done = 0; done < listed; done += TIER_TEAM >> level) {
    TIER_OWN(runs) *runs = list + done + (tier_thread() >> level);
    const int count = runs < list + listed ? runs->count : 0;
    TIER_TYPE total = TIER_NEUTRAL, left[TIER_TEAM_LEVEL + 1];
    if (rank < count) total = TIER_OWN(run_total)(form, source, runs->first + rank * TIER_LANE_BYTES);
    TIER_OWN(climb_lanes)(total, rank, left);
    if (rank + 1 == count) runs->prefix = TIER_OWN(after_lanes)(runs->prefix, left, count);
  }
  tier_block_barrier();
  if (own.count) own.prefix = list[place].prefix;
  tier_block_barrier();
  return own.prefix;
}

/* The team takes the steps of one piece. For a last piece, it returns the prefix after them. */
TIER_DEVICE TIER_TYPE TIER_OWN(take_long_piece)(const TIER_OWN(args) * args, tier_source source, tier_chain chain,
                                                int first, int bytes) {
  const tier_job *job = &args->common.job;
  const int steps = (int)((unsigned)bytes / TIER_STEP_BYTES);
  const TIER_TYPE totals = TIER_OWN(take_team_steps)(&job->form, source, first, steps);
  TIER_TYPE value = job->has_init ? args->init : TIER_NEUTRAL;
  if (chain.is_whole) value = TIER_OWN(fold_team)(TIER_NEUTRAL, totals, steps);
  if (chain.is_whole || chain.index) value = TIER_OWN(join_pieces)(&chain, value);
  return chain.is_whole ? value : TIER_OWN(fold_team)(value, totals, steps);
}

/* One turn: the lanes own consecutive pieces, each of which begins at `begin`. Its segment goes on to `end`. */
TIER_DEVICE void TIER_OWN(take_pieces)(const TIER_OWN(args) * args, const tier_window *window, int lowest, int begin,
                                       int end) {
  TIER_SHARED(TIER_OWN(runs), list, TIER_TEAM);
  const tier_job *job = &args->common.job;
  const int piece = lowest + tier_thread(), longest = 1 << args->common.tile_level;
  const bool exists = piece >= window->lowest, is_last = end - begin + (piece < 0) <= longest;
  const int first = begin * job->in.size, bytes = exists ? (is_last ? end - begin : longest) * job->in.size : 0;
  TIER_TYPE prefix = job->has_init || (!bytes && piece >= 0) ? args->init : TIER_NEUTRAL;

  TIER_NO_UNROLL
  for (uint32_t owners = tier_votes(bytes >= TIER_STEP_BYTES || (exists && piece < 0)); owners;) {
    const int owner = tier_highest_lane(owners);
    owners ^= 1U << owner;
    const tier_chain chain = tier_chain_of(&args->common, window, lowest + owner, tier_votes(is_last) >> owner & 1);
    const TIER_TYPE after = TIER_OWN(take_long_piece)(args, window->source, chain, tier_from_lane(first, owner),
                                                      tier_from_lane(bytes, owner));
    if (tier_thread() == owner) prefix = after;
  }
  const int count = (int)((unsigned)bytes / TIER_LANE_BYTES % TIER_TEAM), ragged = bytes & (TIER_LANE_BYTES - 1);
  const TIER_OWN(runs) runs = {first + (bytes & -TIER_STEP_BYTES), count, prefix};
  prefix = TIER_OWN(take_runs)(&job->form, window->source, list, runs);
  if (ragged) {
    uint32_t words[TIER_LANE_ROOM];
    tier_read_lane(window->source, first + bytes - ragged, ragged, words, TIER_OWN(reduces_narrow));
    TIER_SWITCH_TYPE(job->form.in_type, TIER_OWN(reduced_types),
                     prefix = TIER_OWN(append_bytes)(&job->form, type, prefix, words, ragged, TIER_LANE_BYTES))
  }
  const int64_t start = piece < 0 ? window->previous : window->origin + begin;
  if (exists && is_last) TIER_OWN(put_result)(job, window->segment + piece, prefix, start, window->origin + end);
}

/* Pieces go from right to left: later windows wait for the last one, and only the first waits for earlier windows.
 * Each turn reads the starts of the next. */
TIER_DEVICE void TIER_OWN(reduce_window)(const TIER_OWN(args) * args, tier_ticket ticket) {
  TIER_SHARED(tier_tails, heads, 1);
  const tier_window window = tier_open_window(&args->common, ticket, heads);
  const int size = args->common.job.in.size;
  int stop = window.end;
  uint32_t ahead = 0;
  TIER_NO_UNROLL
  for (int lowest = window.count; lowest + TIER_TEAM > window.lowest; lowest -= TIER_TEAM) {
    const int begin = (int)(ahead - (uint32_t)window.origin);
    ahead = tier_piece_start(&args->common, &window, heads, lowest - TIER_TEAM + tier_thread());
    if (lowest == window.count) continue;
    const int start = tier_from_lane(begin, 0), next = tier_from_lane(begin, (tier_thread() + 1) % TIER_TEAM);
    if (lowest > 0) tier_prefetch_before(window.source, start * size, (stop - start) * size);
    TIER_OWN(take_pieces)(args, &window, lowest, begin, tier_thread() < TIER_TEAM - 1 ? next : stop);
    stop = start;
  }
}

TIER_KERNEL_RESIDENT(TIER_OWN(direct_reduce), TIER_OWN(args), args, TIER_TEAM, TIER_RESIDENT_TEAMS) {
  const tier_gpu_args *common = &args->common;
  tier_gpu_control *control = common->ledger.control;
  /* Tickets take turns at one address, which delays the start, so there are none unless a team will wait, or there are
   * findings for the end of the epoch to clear. */
  if (common->marks && !tier_has_findings(control)) control = NULL;
  uint64_t drawn = (uint32_t)tier_block_index(TIER_X);
  if (control && !tier_thread()) drawn = tier_atomic_add_u64(&control->ticket, 1);
  drawn = tier_from_lane(drawn, 0);
  const tier_ticket ticket = {(uint32_t)drawn, (uint32_t)(drawn >> 32)};
  const uint64_t bad = control && common->marks ? control->findings[ticket.epoch & 1].bad : 0;
  if (!bad) TIER_OWN(reduce_window)(args, ticket);
  if (!control || tier_thread() || !tier_is_last_ticket(ticket)) return;
  if (bad) tier_record_fault(common, bad);
  tier_end_epoch(common->ledger, ticket.epoch);
}
