/* Template: a team, which is a few lines that one thread takes straight from global memory, a short run at a time. They
 * share all its bookkeeping. Neighbouring threads have neighbouring lines, so a warp reads rows of features whole. */

enum {
  TIER_OWN(stride) = TIER_SMALLER(TIER_GRID_SIDE, TIER_OWN(run)), /* the items of a run */
  TIER_OWN(team) = TIER_LARGER(TIER_OWN(size), TIER_OWN(staged_size)) <= 8    ? (int)TIER_GRID_SIDE
                   : TIER_LARGER(TIER_OWN(size), TIER_OWN(staged_size)) <= 16 ? 2
                                                                              : 1
};

#define TIER_EACH_LINE                                                                                                 \
  TIER_GPU_UNROLL                                                                                                      \
  for (int v = 0; v < TIER_OWN(team); v++)

/* An item for each line of a team. */
typedef struct {
  TIER_ITEM of[TIER_OWN(team)];
} TIER_OWN(items);

/* The team's elements of an array at one index of its items. */
TIER_DEVICE tier_element_grid TIER_OWN(across)(const tier_gpu_args *args, const tier_task *task, const tier_view *view,
                                               int number, int64_t index) {
  tier_element_grid grid = tier_one_element(tier_global_address(args, view, task->line, index));
  grid.step = args->walk.steps[number];
  grid.live_lines = task->lines;
  grid.is_packed = TIER_OWN(team) > 1 && args->walk.packed >> number & 1;
  return grid;
}

TIER_DEVICE TIER_OWN(items) TIER_OWN(inits_of)(const TIER_OWN(args) * own, const tier_task *task) {
  const tier_job *job = &own->common.job;
  TIER_OWN(items) inits;
  TIER_EACH_LINE inits.of[v] = TIER_OWN(common_init)(own);
  if (!job->inits.data) return inits;
  const tier_element_grid grid = TIER_OWN(across)(&own->common, task, &job->inits, TIER_VIEW_INITS,
                                                  job->inits_go_by_item ? task->begin : task->segment);
  TIER_OWN(read_inits)(job, &grid, TIER_OWN(team), inits.of);
  return inits;
}

/* Where a run's items lie in their line: so far from an index. */
typedef struct {
  int64_t first;
  int32_t apart[TIER_OWN(stride)];
  int live;
} TIER_OWN(indices);

/* `may_have_order` is a constant. */
TIER_DEVICE TIER_OWN(indices)
    TIER_OWN(indices_of)(const tier_job *job, const tier_task *task, int64_t nth, int live, bool may_have_order) {
  TIER_OWN(indices) indices;
  indices.first = tier_nth_item(job, task->begin, task->length, nth);
  indices.live = live;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(stride); i++) indices.apart[i] = job->reverse ? -i : i;
  if (!may_have_order || !job->cuts.order) return indices;
  const int32_t *order = job->cuts.order + indices.first, first = *order;
  indices.first = first;
  TIER_GPU_UNROLL
  for (int i = 1; i < TIER_OWN(stride); i++) indices.apart[i] = i < live ? order[indices.apart[i]] - first : 0;
  return indices;
}

TIER_DEVICE tier_element_grid TIER_OWN(grid_of)(const tier_gpu_args *args, const tier_task *task, const tier_view *view,
                                                int number, const TIER_OWN(indices) * indices) {
  const tier_steps *items = &view->items;
  tier_element_grid grid = TIER_OWN(across)(args, task, view, number, 0);
  char *line = grid.rows[0];
  grid.live_items = indices->live;
  TIER_GPU_UNROLL
  for (int i = 0; i < TIER_OWN(stride); i++)
    grid.rows[i] = line + indices->first * items->stride + indices->apart[i] * items->stride;
  TIER_NO_UNROLL
  for (int nth = 0; !TIER_MOSTLY(!items->count) && nth < indices->live; nth++) {
    int apart = 0;
    TIER_GPU_UNROLL
    for (int i = 1; i < TIER_OWN(stride); i++) apart = i == nth ? indices->apart[i] : apart;
    char *row = line + tier_offset_at(args, items, indices->first + apart);
    TIER_GPU_UNROLL
    for (int i = 0; i < TIER_OWN(stride); i++) grid.rows[i] = i == nth ? row : grid.rows[i];
  }
  return grid;
}

/* Reads a run of each line. */
TIER_DEVICE void TIER_OWN(read_runs)(const tier_gpu_args *args, const tier_task *task,
                                     const TIER_OWN(indices) * indices, TIER_OWN(input) * x, TIER_OWN(input) * second) {
  const tier_job *job = &args->job;
  const tier_element_grid inputs = TIER_OWN(grid_of)(args, task, &job->in, TIER_VIEW_IN, indices);
  TIER_OWN(read_grid)(job->in.type, &inputs, TIER_OWN(team), TIER_OWN(stride), x);
  if (!TIER_OWN(takes_second)) return;
  const tier_element_grid seconds = TIER_OWN(grid_of)(args, task, &job->second, TIER_VIEW_SECOND, indices);
  TIER_OWN(read_grid)(job->second.type, &seconds, TIER_OWN(team), TIER_OWN(stride), second);
}

/* In both, `place` is that of the runs' first items. */
TIER_DEVICE void TIER_OWN(load_runs)(const tier_gpu_args *args, const tier_task *task,
                                     const TIER_OWN(indices) * indices, int64_t place, TIER_ITEM *y) {
  enum { COUNT = TIER_OWN(stride) };
  TIER_OWN(input) x[TIER_OWN(team) * COUNT] TIER_UNSET, second[TIER_OWN(team) * COUNT] TIER_UNSET;
  TIER_OWN(read_runs)(args, task, indices, x, second);
  TIER_EACH_LINE TIER_OWN(items_of)(tier_loading_of(args), &x[(ptrdiff_t)v * COUNT], &second[(ptrdiff_t)v * COUNT],
                                    COUNT, COUNT, place, &y[(ptrdiff_t)v * COUNT]);
}

TIER_DEVICE TIER_OWN(items) TIER_OWN(total_runs)(const tier_gpu_args *args, const tier_task *task,
                                                 const TIER_OWN(indices) * indices, int64_t place) {
  enum { COUNT = TIER_OWN(stride) };
  const bool has_mask = TIER_OWN(masks) && args->job.mask.data;
  TIER_OWN(input) x[TIER_OWN(team) * COUNT] TIER_UNSET, second[TIER_OWN(team) * COUNT] TIER_UNSET;
  uint32_t mask[TIER_OWN(team)] = {0};
  TIER_OWN(read_runs)(args, task, indices, x, second);
  if (has_mask) {
    const tier_element_grid bytes = TIER_OWN(grid_of)(args, task, &args->job.mask, TIER_VIEW_MASK, indices);
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_OWN(team) * COUNT; k++)
      if (tier_is_in_grid(&bytes, COUNT, k))
        mask[k / COUNT] |= (uint32_t)(uint8_t)*tier_element_of(&bytes, COUNT, k) << k % COUNT * 8;
  }
  TIER_OWN(items) totals;
  TIER_EACH_LINE totals.of[v] =
      TIER_OWN(total_inputs)(tier_loading_of(args), &x[(ptrdiff_t)v * COUNT], &second[(ptrdiff_t)v * COUNT], has_mask,
                             &mask[v], COUNT, indices->live, place);
  return totals;
}

/* Writes the outputs of a run of prefixes of each line. An exclusive scan writes `before` first, and keeps the last
 * outputs there. */
TIER_DEVICE void TIER_OWN(store_runs)(const tier_gpu_args *args, const tier_task *task,
                                      const TIER_OWN(indices) * indices, const TIER_ITEM *y,
                                      TIER_OWN(output) * before) {
  enum { COUNT = TIER_OWN(stride) };
  const tier_job *job = &args->job;
  TIER_OWN(output) outputs[TIER_OWN(team) * COUNT];
  TIER_GPU_UNROLL
  for (int k = 0; k < TIER_OWN(team) * COUNT; k++)
    outputs[k] =
        TIER_OWN(pads) || k % COUNT < indices->live ? TIER_OWN(output_of)(&job->form, y[k], 0) : before[k / COUNT];
  if (!TIER_MOSTLY(!job->exclusive)) {
    TIER_GPU_UNROLL
    for (int k = 0; k < TIER_OWN(team) * COUNT; k++) {
      const TIER_OWN(output) inclusive = outputs[k];
      outputs[k] = before[k / COUNT];
      if (k % COUNT < indices->live) before[k / COUNT] = inclusive;
    }
  }
  const tier_element_grid grid = TIER_OWN(grid_of)(args, task, &job->out, TIER_VIEW_OUT, indices);
  TIER_OWN(write_grid)(job->out.type, &grid, TIER_OWN(team), COUNT, outputs);
}

TIER_DEVICE void TIER_OWN(store_results)(const tier_gpu_args *args, const tier_task *task,
                                         const TIER_OWN(output) * outputs) {
  const tier_element_grid results = TIER_OWN(across)(args, task, &args->job.out, TIER_VIEW_OUT, task->segment);
  TIER_OWN(write_grid)(args->job.out.type, &results, TIER_OWN(team), 1, outputs);
}
