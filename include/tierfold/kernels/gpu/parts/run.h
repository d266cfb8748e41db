/* Template: between shared memory and a run of items in registers, by way of the operator's load and finish. Arrays'
 * types matter here alone, so one kernel serves them all. */

#ifdef TIER_IN_TYPES
/* Inputs that lie side by side, aligned to the unit of all their bytes. */
TIER_DEVICE void TIER_OWN(open)(int type, const char *from, TIER_OWN(input) * x, int count) {
  uint32_t words[TIER_STRIP_BYTES / 4];
  tier_read_words(words, from, count * tier_size_of(type));
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++)
    x[i] = TIER_WIDEN(type, count == 1 ? tier_read_bits(from, tier_size_of(type))
                                       : tier_packed_bits(words, i, tier_size_of(type)));
}

TIER_DEVICE void TIER_OWN(close)(int type, char *to, const TIER_OWN(output) * y, int count) {
  uint32_t words[TIER_STRIP_BYTES / 4];
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    if (!tier_has_halves(type))
      tier_pack_bits(words, i, tier_size_of(type), TIER_NARROW(type, y[i]));
    else if (i % 2 == 0)
      words[i / 2] = tier_pack_halves(type, (float)y[i], (float)y[count > 1 ? i + 1 : i]);
  }
  tier_write_words(to, words, count * tier_size_of(type));
}

#define TIER_SIZE_OF(type, own) tier_size_of(type)
#define TIER_WITH_IN_TYPE(given, statement) TIER_WITH_TYPE(given, TIER_IN_TYPES, statement)
#define TIER_WITH_OUT_TYPE(given, statement) TIER_WITH_TYPE(given, TIER_OUT_TYPES, statement)
#else
TIER_DEVICE void TIER_OWN(open)(int type, const char *from, TIER_OWN(input) * x, int count) {
  uint32_t words[TIER_STRIP_BYTES / 4];
  (void)type;
  tier_read_words(words, from, count * (int)sizeof *x);
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) __builtin_memcpy((void *)&x[i], (const char *)words + i * sizeof *x, sizeof *x);
}

TIER_DEVICE void TIER_OWN(close)(int type, char *to, const TIER_OWN(output) * y, int count) {
  uint32_t words[TIER_STRIP_BYTES / 4];
  (void)type;
  words[(count * sizeof *y - 1) / 4] = 0;
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) __builtin_memcpy((char *)words + i * sizeof *y, (const void *)&y[i], sizeof *y);
  tier_write_words(to, words, count * (int)sizeof *y);
}

#define TIER_SIZE_OF(type, own) (int)sizeof(own)
#define TIER_WITH_IN_TYPE(given, statement) TIER_AS_TYPE(TIER_OPAQUE, statement)
#define TIER_WITH_OUT_TYPE(given, statement) TIER_AS_TYPE(TIER_OPAQUE, statement)
#endif

/* What a thread needs to read and write runs. */
typedef struct {
  const tier_gpu_args *args;
  char *shared; /* its warp's */
  tier_lie lie;
  int column_level, line_level; /* the launch's, or constants */
  TIER_OWN(input) constant;
} TIER_OWN(stage);

/* Inputs that are not live are whatever lies there. */
TIER_DEVICE void TIER_OWN(read_as)(int type, const TIER_OWN(stage) * stage, int base, tier_spot spot,
                                   TIER_OWN(input) * x) {
  const int size = TIER_SIZE_OF(type, TIER_OWN(input));
  if (stage->lie <= TIER_ROWS) {
    TIER_OWN(open)
    (type, stage->shared + base + tier_offset_in_run(stage->args, TIER_ROWS, spot, 0, size), x, spot.count);
    return;
  }
  const int few = stage->lie == TIER_RAGGED ? tier_fewer(TIER_FEW, spot.count) : spot.count;
  TIER_GPU_UNROLL
  for (int i = 0; i < spot.count; i++) {
    if (i < few)
      TIER_OWN(open)(type, stage->shared + base + tier_offset_in_run(stage->args, stage->lie, spot, i, size), &x[i], 1);
    else
      x[i] = x[0];
  }
  if (spot.live <= few) return;
  TIER_GPU_UNROLL
  for (int i = few; i < spot.count; i++)
    TIER_OWN(open)(type, stage->shared + base + tier_offset_in_run(stage->args, stage->lie, spot, i, size), &x[i], 1);
}

TIER_DEVICE void TIER_OWN(write_as)(int type, const TIER_OWN(stage) * stage, tier_spot spot,
                                    const TIER_OWN(output) * y) {
  const int size = TIER_SIZE_OF(type, TIER_OWN(output));
  if (stage->lie <= TIER_ROWS) {
    TIER_OWN(close)(type, stage->shared + tier_offset_in_run(stage->args, TIER_ROWS, spot, 0, size), y, spot.count);
    return;
  }
  TIER_GPU_UNROLL
  for (int i = 0; i < spot.count; i++) {
    if (stage->lie == TIER_RAGGED && i == TIER_FEW && spot.live <= i) break;
    if (stage->lie == TIER_COLUMNS || i < spot.live)
      TIER_OWN(close)(type, stage->shared + tier_offset_in_run(stage->args, stage->lie, spot, i, size), &y[i], 1);
  }
}

/* The second input where it is a constant, which is not staged. */
TIER_DEVICE TIER_OWN(input) TIER_OWN(constant)(const tier_gpu_args *args) {
  TIER_OWN(input) value;
  __builtin_memset((void *)&value, 0, sizeof value);
  if (TIER_OWN(takes_second) && !args->inputs[1].unit && args->job.items)
    TIER_WITH_IN_TYPE(args->job.second.type, TIER_OWN(open)(type, args->job.second.data, &value, 1))
  return value;
}

/* `place` is that of the run's first item. */
TIER_DEVICE void TIER_OWN(load_run)(const TIER_OWN(stage) * stage, tier_spot spot, int64_t place, TIER_ITEM *y) {
  const tier_gpu_args *args = stage->args;
  const tier_job *job = &args->job;
  TIER_OWN(input) x[TIER_OWN(longest_run)], second[TIER_OWN(longest_run)];
  TIER_WITH_IN_TYPE(job->in.type, TIER_OWN(read_as)(type, stage, args->inputs[0].base, spot, x))
  if (TIER_OWN(takes_second) && args->inputs[1].unit) {
    TIER_WITH_IN_TYPE(job->in.type, TIER_OWN(read_as)(type, stage, args->inputs[1].base, spot, second))
  } else {
    TIER_GPU_UNROLL
    for (int i = 0; i < spot.count; i++) second[i] = stage->constant;
  }
  TIER_GPU_UNROLL
  for (int i = 0; i < spot.count; i++) {
    const TIER_OWN(input) real = TIER_OWN(pads) || i < spot.live ? x[i] : x[0];
    y[i] = TIER_OWN(item_of)(job, real, second[i], job->reverse ? place - i : place + i);
  }
}

TIER_DEVICE TIER_ITEM TIER_OWN(load_total)(const TIER_OWN(stage) * stage, tier_spot spot, int64_t place) {
#ifdef TIER_LOAD_TOTAL
  const tier_gpu_args *args = stage->args;
  if (!TIER_OWN(takes_places) || !args->job.reverse) {
    TIER_OWN(input) x[TIER_OWN(longest_run)];
    TIER_WITH_IN_TYPE(args->job.in.type, TIER_OWN(read_as)(type, stage, args->inputs[0].base, spot, x))
    if (spot.live < spot.count) { /* these are extremes, which a repeated input does not change */
      TIER_GPU_UNROLL
      for (int i = 1; i < spot.count; i++) x[i] = i < spot.live ? x[i] : x[0];
    }
    return TIER_LOAD_TOTAL(&args->job.form, x, spot.count, place);
  }
#endif
  TIER_ITEM y[TIER_OWN(longest_run)];
  TIER_OWN(load_run)(stage, spot, place, y);
  return TIER_OWN(total_run)(y, spot.count, spot.live);
}

/* Writes the outputs of a run's prefixes. An exclusive scan writes *before at the start of each line in it, and
 * keeps the last output there. */
TIER_DEVICE void TIER_OWN(store_run)(const TIER_OWN(stage) * stage, tier_spot spot, const TIER_ITEM *y,
                                     TIER_OWN(output) * before) {
  const tier_job *job = &stage->args->job;
  TIER_OWN(output) outputs[TIER_OWN(longest_run)];
  TIER_GPU_UNROLL
  for (int i = 0; i < spot.count; i++) outputs[i] = TIER_OWN(output_of)(job, y[i], 0);
  if (job->exclusive) {
    const TIER_OWN(output) last = outputs[spot.count - 1];
    TIER_GPU_UNROLL
    for (int i = spot.count - 1; i > 0; i--)
      outputs[i] = i % TIER_OWN(run) || tier_low_bits(i, stage->line_level) ? outputs[i - 1] : *before;
    outputs[0] = *before;
    *before = last;
  }
  TIER_WITH_OUT_TYPE(job->out.type, TIER_OWN(write_as)(type, stage, spot, outputs))
}

/* Writes a reduce's result for a segment of `length` items, with this total if there are any. */
TIER_DEVICE void TIER_OWN(put_result)(const TIER_OWN(args) * own, char *to, TIER_ITEM total, int64_t length) {
  const tier_job *job = &own->common.job;
  TIER_OWN(output) result = TIER_OWN(empty)(own);
  if (length) {
    if (job->has_init) total = TIER_OWN(join)(TIER_OWN(init)(own), total);
    result = TIER_OWN(output_of)(job, total, length);
  }
#ifdef TIER_OUT_TYPES
  TIER_WITH_OUT_TYPE(job->out.type, TIER_OWN(close)(type, to, &result, 1))
#else
  *(TIER_OWN(output) *)to = result;
#endif
}

#undef TIER_SIZE_OF
#undef TIER_WITH_IN_TYPE
#undef TIER_WITH_OUT_TYPE
