/* From a plan to its schedule: what the kernels can take as it lies, which route serves the job, and on how many
 * threads. */
#include <stdlib.h>
#include <tierfold/kernels/cpu/cache.h>

#include "core/device.h"
#include "cpu/pool.h"
#include "cpu/run.h"
#include "ops/convert.h"

enum {
  /* Waking threads costs some microseconds, so they start only for this much, and each then gets at least that much. */
  BYTES_FOR_THREADS = 1 << 20,
  BYTES_PER_THREAD = 64 << 10,
  SHORTEST_FOLDED_SCAN = 1024, /* in a shorter one the lead changes too often */
  SHORTEST_PAIR = 16,          /* of columns that repay taking them apart */
  OWN_CACHE_BYTES = 1 << 20,   /* shorter arrays and streams are likely in L2, where prefetching only costs */
  SHARED_CACHE_BYTES = 32 << 20,
  PAST_CACHE_BYTES = 24 << 20, /* a larger output would be evicted before anyone read it */
  FEWEST_PAST_CACHE = 1 << 14  /* items in a line or a chunk that repay the fence after stores past the cache */
};

typedef struct route {
  const char *name;
  tier_status (*schedule)(const tier_cpu_run *run, int threads);
  int threads;
} route;

#define DECLARE(name) const tier_cpu_kernels *tier_cpu_kernels_##name##32(void), *tier_cpu_kernels_##name##64(void);
#define LIST(name) tier_cpu_kernels_##name##32, tier_cpu_kernels_##name##64,
TIER_OPERATORS(DECLARE)
static const tier_cpu_kernels *(*const built_in_kernels[])(void) = {TIER_OPERATORS(LIST)};

const tier_cpu_kernels *tier_built_in_cpu_kernels(tier_operator_id id) { return built_in_kernels[id](); }

static tier_element number_of(int size, bool is_float) {
  return (tier_element){size, is_float ? size == 8 ? TIER_F64 : TIER_F32 : size == 8 ? TIER_U64 : TIER_U32};
}

static bool is_dense(const tier_view *view, tier_element element) {
  return tier_holds(view, element) && tier_has_stride(&view->items, element.size);
}

static void prepare_mask(tier_cpu_run *run) {
  if (run->plan->definition->takes_places) run->vectors = NULL;
  if (!run->plan->filler.is_nan) return;
  run->masked_form = run->job->form;
  run->masked_form.kept &= ~(uint64_t)1;
  run->form = &run->masked_form;
}

/* A mask's filler and the buffers of groups are in the operator's own type. */
static bool takes_halves(const tier_cpu_run *run) {
  const tier_job *job = run->job;
  return run->vectors && run->vectors->half_type == job->in.type && !tier_is_scan(job) && !job->mask.data &&
         job->cuts.kind != TIER_CUT_GROUPS && (!job->second.data || job->second.type == job->in.type);
}

static void prepare_operator(tier_cpu_run *run) {
  const tier_plan *plan = run->plan;
  const tier_job *job = run->job;
  if (plan->custom)
    run->kernels = plan->side ? plan->side->cpu() : NULL;
  else
    run->kernels = plan->id == TIER_ID_EXACT ? NULL : built_in_kernels[plan->id]();
  if (tier_is_opaque(plan)) {
    run->input = (tier_element){job->in.size, TIER_OPAQUE};
    run->output = (tier_element){job->out.size, TIER_OPAQUE};
  } else {
    run->input = number_of(plan->definition->in_size, tier_is_float(job->in.type) || tier_is_float(job->out.type));
    run->output = number_of(plan->definition->out_size, tier_is_float(job->out.type));
  }
  run->vectors = run->kernels ? run->kernels->vectors[run->isa->index] : NULL;
  run->form = &job->form;
  if (job->mask.data) prepare_mask(run);
  run->wide_input = run->input;
  if (takes_halves(run)) run->input = (tier_element){job->in.size, job->in.type};
  /* The plain kernels keep a tile of items too. */
  const int sizes =
      (run->wide_input.size - 1) | (run->output.size - 1) | (tier_has_batches(run) ? 0 : plan->item_size - 1);
  run->tile = TIER_TILE_BYTES / 2 >> tier_high_bit(sizes | 3);
  const bool is_alone = tier_has_batches(run) && !job->second.data && !job->mask.data && !job->cuts.order;
  run->long_tile = is_alone ? (int64_t)2 * TIER_TILE_BYTES >> tier_high_bit(2 * run->input.size - 1) : run->tile;
}

/* Some reductions have a quicker way than their kernels, on an array's own numbers. An operator needs none. */
static tier_fold_kind fold_kind_for(tier_operator_id id, const tier_job *job, bool is_narrow) {
  const int type = job->in.type;
  switch (id & ~1) {
  case TIER_ID_integer_sum32: return is_narrow ? TIER_FOLD_SUM : TIER_FOLD_NONE;
  case TIER_ID_integer_or32:
    if (job->form.tests && job->form.flip) /* `all`, for which no input is less than zero, unless it has a sign */
      return is_narrow && job->form.kept >> (8 * job->in.size - 1) ? TIER_FOLD_BEST : TIER_FOLD_NONE;
    return type == TIER_BOOL ? TIER_FOLD_BEST : is_narrow ? TIER_FOLD_OR : TIER_FOLD_NONE;
  case TIER_ID_integer_xor32: return is_narrow && type != TIER_BOOL ? TIER_FOLD_XOR : TIER_FOLD_NONE;
  case TIER_ID_integer_max32: return is_narrow ? TIER_FOLD_BEST : TIER_FOLD_NONE;
  case TIER_ID_float_max32: return job->in.size > 2 || job->form.nan_key & 1 ? TIER_FOLD_BEST : TIER_FOLD_NONE;
  case TIER_ID_integer_argmax32:
  case TIER_ID_float_argmax32: return TIER_FOLD_PLACE;
  default: return TIER_FOLD_NONE;
  }
}

static void prepare_fold(tier_cpu_run *run) {
  const tier_job *job = run->job;
  const bool is_narrow = job->in.size < run->wide_input.size;
  const tier_fold_kind kind = fold_kind_for(run->plan->id, job, is_narrow);
  if (!kind) return;
  /* A type that fills the width comes without its sign. Its flip has an odd number of bits if it had none. */
  const bool is_signed = is_narrow ? tier_is_signed(job->in.type) : !__builtin_parityll(job->form.flip);
  run->fold = (tier_fold){(uint8_t)kind, (uint8_t)job->in.type, (uint8_t)job->in.size,
                          is_signed,     job->form.flip & 1,    !(job->form.nan_key & 1)};
}

static bool has_sparse_rows(const tier_cpu_run *run) {
  const tier_job *job = run->job;
  return job->outer >= TIER_CPU_MOST_LANES && job->inner == 1 && tier_has_batches(run) &&
         2 * job->items <= run->vectors->lanes && job->cuts.kind == TIER_CUT_NONE && !run->has_own_starts &&
         tier_fastest(job, &job->in.outer).stride != job->items * job->in.size;
}

static void prepare_arrays(tier_cpu_run *run) {
  const tier_job *job = run->job;
  run->has_own_starts = job->inits.data || run->plan->wide;
  run->packs_rows = run->reads_directly = run->writes_directly = run->writes_past_cache = false;
  run->fold.kind = TIER_FOLD_NONE;
  if (job->mask.data || job->cuts.order) return;
  run->packs_rows = has_sparse_rows(run);
  run->reads_directly = !run->packs_rows && is_dense(&job->in, run->input) && !job->reverse &&
                        (!job->second.data || is_dense(&job->second, run->input));
  if (tier_is_scan(job)) {
    run->writes_past_cache = job->items >= FEWEST_PAST_CACHE && job->in.data != job->out.data &&
                             run->plan->adjoining + job->items * job->outer >= PAST_CACHE_BYTES / job->out.size;
    run->writes_directly =
        is_dense(&job->out, run->output) && !job->exclusive && !job->reverse && !run->writes_past_cache;
    if (run->plan->definition->takes_places && job->items >= SHORTEST_FOLDED_SCAN && !job->reverse &&
        tier_has_stride(&job->in.items, job->in.size))
      prepare_fold(run);
    return;
  }
  run->writes_directly = tier_holds(&job->out, run->output);
  prepare_fold(run);
}

static inline int threads_for(const tier_cpu_run *run, int most_threads, int64_t items) {
  if (items < BYTES_FOR_THREADS / 8) return 1;
  const int cost = run->fold.kind && !tier_is_scan(run->job) ? run->fold.size
                   : run->plan->item_size < 8                ? 4
                                                             : 8; /* of an item, in bytes */
  if (items < BYTES_FOR_THREADS / cost) return 1;
  return (int)tier_least(most_threads ? most_threads : tier_default_threads(), items / (BYTES_PER_THREAD / cost));
}

int tier_threads_for(const tier_cpu_run *run, int most_threads, int64_t items) {
  return threads_for(run, most_threads, items);
}

/* Whether the input lies side by side along one of the steps' dimensions. */
static bool has_neighbours(const tier_job *job, const tier_steps *steps) {
  for (int d = 0; d <= steps->count; d++)
    if (tier_step_at(job, steps, d).stride == job->in.size) return true;
  return false;
}

/* Whether columns are done sooner as rows: if they go across memory, or are pairs, which a stage takes apart. */
static bool suit_rows(const tier_cpu_run *run, bool are_short) {
  const tier_job *job = run->job;
  if (run->has_own_starts) return false;
  if (llabs(tier_fastest(job, &job->in.inner).stride) >= TIER_CACHE_LINE && has_neighbours(job, &job->in.items))
    return true;
  if (job->inner > 2 || job->items < SHORTEST_PAIR) return false;
  return tier_is_scan(job) ? run->vectors->lanes == TIER_CPU_MOST_LANES : are_short && job->outer > 1;
}

/* A batch that needs no stage may have longer rows, as long as there are enough to share out. */
static int64_t longest_in_batch(const tier_cpu_run *run, int threads) {
  const bool are_many = run->job->outer >= (int64_t)threads * TIER_CPU_MOST_LANES;
  return are_many && !tier_is_scan(run->job) && !tier_needs_stage(run) ? 2 * run->tile : run->tile / 2;
}

static route choose_route(const tier_cpu_run *run, int most_threads) {
  const tier_job *job = run->job;
  const int64_t lines = job->outer * job->inner;
  const int threads = threads_for(run, most_threads, lines * job->items);
  if (job->cuts.kind == TIER_CUT_GROUPS)
    return tier_has_few_groups(run) ? (route){"cpu/few_groups", tier_run_few_groups, 1}
                                    : (route){"cpu/groups", tier_run_groups, threads};
  if (job->cuts.kind != TIER_CUT_NONE) return (route){"cpu/ragged", tier_run_ragged, threads};
  if (lines == 1) return (route){threads > 1 ? "cpu/long_vector" : "cpu/vector", tier_run_vector, threads};
  const bool are_short = job->items && job->items <= longest_in_batch(run, threads) && tier_has_batches(run) &&
                         !run->has_own_starts &&
                         (job->items < tier_fewest_to_fold(run) || tier_folds_inputs(run) || job->inner > 1);
  if (job->inner > 1 && (job->items || run->has_own_starts) && run->vectors && !suit_rows(run, are_short))
    return (route){"cpu/columns", tier_run_columns, threads};
  if (are_short) return (route){"cpu/short_rows", tier_run_short_rows, threads};
  return (route){"cpu/long_rows", tier_run_long_rows, threads};
}

/* AMD's cores with AVX-512 can have so many lines on their way to L1 that a fetch in two steps only costs. */
static bool fetches_in_one_step(void) {
#ifdef __x86_64__
  return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512f");
#else
  return false;
#endif
}

static tier_distance distance_of(const tier_job *job) {
  const int64_t items = job->position + job->outer * job->items * job->inner;
  const int level = tier_high_bit(job->in.size) + (job->second.data != NULL);
  if (items <= OWN_CACHE_BYTES >> level) return TIER_IN_OWN_CACHE;
  if (items <= SHARED_CACHE_BYTES >> level) return TIER_IN_SHARED_CACHE;
  return tier_is_scan(job) || job->inner > 1 || !fetches_in_one_step() ? TIER_IN_RAM : TIER_IN_SHARED_CACHE;
}

tier_status tier_run_on_cpu(const tier_plan *plan, int most_threads) {
  const tier_job *job = &plan->job;
  if (job->verb == TIER_VERB_PARTITION) return tier_run_partition(job);
  tier_cpu_run run;
  run.plan = plan;
  run.job = job;
  run.isa = tier_choose_isa();
  if (!run.isa) return TIER_ERROR_ARGUMENT;
  run.distance = distance_of(job);
  if (job->verb == TIER_VERB_CONVERT) {
    run.fold.kind = TIER_FOLD_NONE;
    return tier_run_conversion(&run, threads_for(&run, most_threads, job->items));
  }
  prepare_operator(&run);
  prepare_arrays(&run);
  const route chosen = choose_route(&run, most_threads);
  tier_name_route(chosen.name);
  return chosen.schedule(&run, chosen.threads);
}
