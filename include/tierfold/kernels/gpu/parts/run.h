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

/* The bytes in the narrowest input. */
enum {
  TIER_OWN(narrowest) = (TIER_IN_TYPES)&TIER_TYPES_OF_SIZE(1)   ? 1
                        : (TIER_IN_TYPES)&TIER_TYPES_OF_SIZE(2) ? 2
                                                                : (int)sizeof(TIER_OWN(input))
};

#define TIER_SIZE_OF(type, own) tier_size_of(type)
#define TIER_READ(type, address) TIER_WIDEN(type, tier_read_bits(address, tier_size_of(type)))
#define TIER_WITH_IN_TYPE(given, statement) TIER_WITH_TYPE(given, TIER_IN_TYPES, statement)
#define TIER_WITH_SIZED_TYPE(given, size, statement)                                                                   \
  TIER_WITH_TYPE(given, (TIER_IN_TYPES)&TIER_TYPES_OF_SIZE(size), statement)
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

enum { TIER_OWN(narrowest) = sizeof(TIER_OWN(input)) };

#define TIER_SIZE_OF(type, own) (int)sizeof(own)
#define TIER_READ(type, address) ((void)(type), *(const TIER_OWN(input) *)(address))
#define TIER_WITH_IN_TYPE(given, statement) TIER_AS(type, TIER_OPAQUE, statement)
#define TIER_WITH_SIZED_TYPE(given, size, statement) TIER_AS(type, TIER_OPAQUE, statement)
#define TIER_WITH_OUT_TYPE(given, statement) TIER_AS(type, TIER_OPAQUE, statement)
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

/* These four take a grid of elements in global memory, whose sides are constants. Those of line v are x[v * items + i].
 */
#ifdef TIER_IN_TYPES
TIER_DEVICE void TIER_OWN(read_packed)(int type, const tier_element_grid *grid, int lines, int items,
                                       TIER_OWN(input) * x) {
  const int size = tier_size_of(type);
  uint32_t words[TIER_GRID_SIDE][2 * TIER_GRID_SIDE] = {{0}};
  TIER_GPU_UNROLL
  for (int i = 0; i < items; i++)
    if (tier_is_in_grid(grid, items, i)) tier_read_words(words[i], grid->rows[i], lines * size);
  TIER_GPU_UNROLL
  for (int k = 0; k < lines * items; k++) x[k] = TIER_WIDEN(type, tier_packed_bits(words[k % items], k / items, size));
}

TIER_DEVICE void TIER_OWN(write_packed)(int type, const tier_element_grid *grid, int lines, int items,
                                        const TIER_OWN(output) * y) {
  TIER_GPU_UNROLL
  for (int i = 0; i < items; i++) {
    TIER_OWN(output) across[TIER_GRID_SIDE];
    TIER_GPU_UNROLL
    for (int v = 0; v < lines; v++) across[v] = y[v * items + i];
    if (tier_is_in_grid(grid, items, i)) TIER_OWN(close)(type, grid->rows[i], across, lines);
  }
}
#endif

TIER_DEVICE void TIER_OWN(read_grid)(int given, const tier_element_grid *grid, int lines, int items,
                                     TIER_OWN(input) * x) {
#ifdef TIER_IN_TYPES
  if (grid->is_packed) {
    TIER_WITH_IN_TYPE(given, TIER_OWN(read_packed)(type, grid, lines, items, x))
    return;
  }
  TIER_WITH_IN_TYPE(given, {
    uint64_t bits[TIER_GRID_SIDE * TIER_GRID_SIDE];
    TIER_GPU_UNROLL
    for (int k = 0; k < lines * items; k++)
      bits[k] =
          tier_is_in_grid(grid, items, k) ? tier_read_bits(tier_element_of(grid, items, k), tier_size_of(type)) : 0;
    TIER_GPU_UNROLL
    for (int k = 0; k < lines * items; k++) x[k] = TIER_WIDEN(type, bits[k]);
  })
#else
  (void)given;
  TIER_GPU_UNROLL
  for (int k = 0; k < lines * items; k++)
    x[k] = *(const TIER_OWN(input) *)(tier_is_in_grid(grid, items, k) ? tier_element_of(grid, items, k)
                                                                      : tier_element_of(grid, items, k - k % items));
#endif
}

TIER_DEVICE void TIER_OWN(write_grid)(int given, const tier_element_grid *grid, int lines, int items,
                                      const TIER_OWN(output) * y) {
#ifdef TIER_OUT_TYPES
  if (grid->is_packed) {
    TIER_WITH_OUT_TYPE(given, TIER_OWN(write_packed)(type, grid, lines, items, y))
    return;
  }
  TIER_WITH_OUT_TYPE(given, {
    TIER_GPU_UNROLL
    for (int k = 0; k < lines * items; k++)
      if (tier_is_in_grid(grid, items, k) && k / items < grid->live_lines)
        TIER_OWN(close)(type, tier_element_of(grid, items, k), &y[k], 1);
  })
#else
  (void)given;
  TIER_GPU_UNROLL
  for (int k = 0; k < lines * items; k++)
    if (tier_is_in_grid(grid, items, k) && k / items < grid->live_lines)
      *(TIER_OWN(output) *)tier_element_of(grid, items, k) = y[k];
#endif
}

/* The inputs in some chunks of registers. Their `size` and `count` are constants. */
TIER_DEVICE void TIER_OWN(open_chunks)(int given, const tier_chunk *chunks, int size, int count, TIER_OWN(input) * x) {
  (void)given, (void)size;
  TIER_WITH_SIZED_TYPE(given, size, TIER_OWN(open)(type, (const char *)chunks, x, count))
}

/* Some inputs in global memory, as their bits. Widening each at once would make the next load wait. `size` and `count`
 * are constants. */
TIER_DEVICE void TIER_OWN(read_bits)(const char *const *addresses, int size, int count, TIER_OWN(input) * x) {
  if (size > (int)sizeof *x || size < TIER_OWN(narrowest)) return;
  TIER_GPU_UNROLL
  for (int k = 0; k < count; k++) {
#ifdef TIER_IN_TYPES
    const uint64_t bits = tier_read_bits(addresses[k], size);
    __builtin_memcpy(&x[k], &bits, sizeof *x);
#else
    x[k] = *(const TIER_OWN(input) *)addresses[k];
#endif
  }
}

/* Turns a constant count of those into inputs. */
TIER_DEVICE void TIER_OWN(widen_bits)(int given, int size, int count, TIER_OWN(input) * x) {
#ifdef TIER_IN_TYPES
  TIER_WITH_SIZED_TYPE(given, size, {
    TIER_GPU_UNROLL
    for (int k = 0; k < count; k++) {
      uint64_t bits = 0;
      __builtin_memcpy(&bits, &x[k], sizeof *x);
      x[k] = TIER_WIDEN(type, bits);
    }
  })
#endif
  (void)given, (void)size, (void)count, (void)x;
}

/* A constant count of inputs that lie so many times `stride` bytes from `start`. */
TIER_DEVICE void TIER_OWN(read_strided)(int given, const char *start, int stride, const int32_t *indices, int count,
                                        TIER_OWN(input) * x) {
  (void)given;
  TIER_WITH_IN_TYPE(given, {
    TIER_GPU_UNROLL
    for (int k = 0; k < count; k++) x[k] = TIER_READ(type, tier_scaled_address(start, indices[k], stride));
  })
}

TIER_DEVICE void TIER_OWN(repeat)(TIER_OWN(input) constant, int count, TIER_OWN(input) * x) {
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) x[i] = constant;
}

TIER_DEVICE TIER_ITEM TIER_OWN(common_init)(const TIER_OWN(args) * own) { return *(const TIER_ITEM *)own->values[0]; }

/* The initial values of a grid of one item. A user's operator is given items, and a built-in one numbers. */
TIER_DEVICE void TIER_OWN(read_inits)(const tier_job *job, const tier_element_grid *grid, int lines, TIER_ITEM *inits) {
#ifdef TIER_BUILT_IN
  TIER_OWN(input) x[TIER_GRID_SIDE], zero;
  __builtin_memset((void *)&zero, 0, sizeof zero);
  TIER_OWN(read_grid)(job->inits.type, grid, lines, 1, x);
  TIER_GPU_UNROLL
  for (int v = 0; v < lines; v++) inits[v] = TIER_OWN(item_of)(&job->form, x[v], zero, 0);
#else
  (void)job;
  TIER_GPU_UNROLL
  for (int v = 0; v < lines; v++) __builtin_memcpy((void *)&inits[v], tier_element_of(grid, 1, v), sizeof *inits);
#endif
}

TIER_DEVICE TIER_ITEM TIER_OWN(init)(const TIER_OWN(args) * own, int64_t line, int64_t segment) {
  const tier_job *job = &own->common.job;
  TIER_ITEM init = TIER_OWN(common_init)(own);
  if (TIER_MOSTLY(!job->inits.data)) return init;
  const tier_element_grid one = tier_one_element(tier_global_address(&own->common, &job->inits, line, segment));
  TIER_OWN(read_inits)(job, &one, 1, &init);
  return init;
}

/* The second input, if the call has items and that is a constant. */
TIER_DEVICE TIER_OWN(input) TIER_OWN(read_constant)(bool is_constant, int type, char *address) {
  TIER_OWN(input) value;
  __builtin_memset((void *)&value, 0, sizeof value);
  const tier_element_grid one = tier_one_element(address);
  if (TIER_OWN(takes_second) && is_constant) TIER_OWN(read_grid)(type, &one, 1, 1, &value);
  return value;
}

TIER_DEVICE TIER_OWN(input) TIER_OWN(constant)(const tier_gpu_args *args) {
  const tier_job *job = &args->job;
  return TIER_OWN(read_constant)(!args->inputs[1].unit && job->items, job->second.type, job->second.data);
}

TIER_DEVICE void TIER_OWN(read_run)(const TIER_OWN(stage) * stage, tier_spot spot, TIER_OWN(input) * x,
                                    TIER_OWN(input) * second) {
  const tier_gpu_args *args = stage->args;
  TIER_WITH_IN_TYPE(args->job.in.type, TIER_OWN(read_as)(type, stage, args->inputs[0].base, spot, x))
  if (TIER_OWN(takes_second) && args->inputs[1].unit) {
    TIER_WITH_IN_TYPE(args->job.in.type, TIER_OWN(read_as)(type, stage, args->inputs[1].base, spot, second))
  } else {
    TIER_OWN(repeat)(stage->constant, spot.count, second);
  }
}

/* The items of a constant count of inputs. `place` is that of the first. */
TIER_DEVICE void TIER_OWN(items_of)(tier_loading how, const TIER_OWN(input) * x, const TIER_OWN(input) * second,
                                    int count, int live, int64_t place, TIER_ITEM *y) {
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++)
    y[i] = TIER_OWN(item_of)(how.form, TIER_OWN(pads) || i < live ? x[i] : x[0], second[i],
                             how.reverse ? place - i : place + i);
}

TIER_DEVICE void TIER_OWN(load_run)(const TIER_OWN(stage) * stage, tier_spot spot, int64_t place, TIER_ITEM *y) {
  TIER_OWN(input) x[TIER_OWN(longest_run)], second[TIER_OWN(longest_run)];
  TIER_OWN(read_run)(stage, spot, x, second);
  TIER_OWN(items_of)(tier_loading_of(stage->args), x, second, spot.count, spot.live, place, y);
}

/* The item of an input that the mask leaves out. */
TIER_DEVICE TIER_ITEM TIER_OWN(masked)(tier_loading how) {
#ifdef TIER_BUILT_IN
  static_assert(sizeof(TIER_ITEM) <= TIER_SMALL_VALUE, "a built-in item is too large");
  TIER_ITEM item;
  __builtin_memcpy((void *)&item, how.masked, sizeof item);
  return item;
#else
  (void)how;
  return TIER_OWN(blank)();
#endif
}

/* As the next, where grouping is free, and a run of items would take too many registers. */
TIER_DEVICE TIER_ITEM TIER_OWN(total_in_sequence)(tier_loading how, const TIER_OWN(input) * x,
                                                  const TIER_OWN(input) * second, bool has_mask, const uint32_t *mask,
                                                  int count, int live, int64_t place) {
  TIER_ITEM total = TIER_OWN(blank)();
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++) {
    if (i && i >= live) continue;
    TIER_ITEM item = TIER_OWN(item_of)(how.form, x[i], second[i], how.reverse ? place - i : place + i);
    if (has_mask && !tier_keeps(mask, i)) item = TIER_OWN(masked)(how);
    total = i ? TIER_OWN(join)(total, item) : item;
  }
  return total;
}

/* The total of a constant count of neighbouring inputs, which it uses up. If it `has_mask`, that has a byte for each.
 */
TIER_DEVICE TIER_ITEM TIER_OWN(total_inputs)(tier_loading how, TIER_OWN(input) * x, const TIER_OWN(input) * second,
                                             bool has_mask, const uint32_t *mask, int count, int live, int64_t place) {
#if defined(TIER_LOAD_PAIR)
  TIER_ITEM y[TIER_LONGEST_RUN / 2];
  (void)second, (void)place;
  if (TIER_MOSTLY(!has_mask && live >= count && !how.form->skips_nan)) {
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i += 2) y[i / 2] = TIER_LOAD_PAIR(x[i], true, x[i + 1], true);
    return TIER_OWN(total_levels)(y, count / 2, count / 2, true);
  }
  bool counts[TIER_LONGEST_RUN];
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i++)
    counts[i] = (int)(!has_mask || tier_keeps(mask, i)) & (i < live) & TIER_KEEPS(how.form, x[i]);
  TIER_GPU_UNROLL
  for (int i = 0; i < count; i += 2) y[i / 2] = TIER_LOAD_PAIR(x[i], counts[i], x[i + 1], counts[i + 1]);
  return TIER_OWN(total_run)(y, count / 2, count / 2);
#elif defined(TIER_LOAD_TOTAL)
  if ((!TIER_OWN(takes_places) || !how.reverse) && !has_mask) {
    if (live < count) { /* these are extremes, which a repeated input does not change */
      TIER_GPU_UNROLL
      for (int i = 1; i < count; i++) x[i] = i < live ? x[i] : x[0];
    }
    return TIER_LOAD_TOTAL(how.form, x, count, place);
  }
  return TIER_OWN(total_in_sequence)(how, x, second, has_mask, mask, count, live, place);
#else
  if (TIER_OWN(regroups) && count * TIER_OWN(size) > 128)
    return TIER_MOSTLY(live >= count && !has_mask)
               ? TIER_OWN(total_in_sequence)(how, x, second, false, mask, count, count, place)
               : TIER_OWN(total_in_sequence)(how, x, second, has_mask, mask, count, live, place);
  TIER_ITEM y[TIER_LONGEST_RUN];
  TIER_OWN(items_of)(how, x, second, count, live, place, y);
  if (has_mask) {
    TIER_GPU_UNROLL
    for (int i = 0; i < count; i++)
      if (!tier_keeps(mask, i)) y[i] = TIER_OWN(masked)(how);
  }
  return TIER_OWN(total_run)(y, count, live);
#endif
}

/* The total of a run in a tile. `scans` is a constant. */
TIER_DEVICE TIER_ITEM TIER_OWN(load_total)(const TIER_OWN(stage) * stage, tier_spot spot, int64_t place, bool scans) {
  const tier_gpu_args *args = stage->args;
  const bool has_mask = TIER_OWN(masks) && !scans && args->inputs[TIER_MASK_INPUT].unit;
  // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): only operators that take a mask read it
  const char *bytes = stage->shared + args->inputs[TIER_MASK_INPUT].base;
  TIER_OWN(input) x[TIER_OWN(longest_run)], second[TIER_OWN(longest_run)];
  uint32_t mask[(TIER_OWN(longest_run) + 3) / 4] = {0};
  TIER_OWN(read_run)(stage, spot, x, second);
  if (has_mask && stage->lie <= TIER_ROWS) {
    tier_read_words(mask, bytes + tier_offset_in_run(args, TIER_ROWS, spot, 0, 1), spot.count);
  } else if (has_mask) {
    TIER_GPU_UNROLL
    for (int i = 0; i < spot.count; i++)
      tier_pack_bits(mask, i, 1, (uint8_t)bytes[tier_offset_in_run(args, stage->lie, spot, i, 1)]);
  }
  return TIER_OWN(total_inputs)(tier_loading_of(args), x, second, has_mask, mask, spot.count, spot.live, place);
}

/* Writes the outputs of a run's prefixes. An exclusive scan writes *before at the start of each line in it, and
 * keeps the last output there. */
TIER_DEVICE void TIER_OWN(store_run)(const TIER_OWN(stage) * stage, tier_spot spot, const TIER_ITEM *y,
                                     TIER_OWN(output) * before) {
  const tier_job *job = &stage->args->job;
  TIER_OWN(output) outputs[TIER_OWN(longest_run)];
  TIER_GPU_UNROLL
  for (int i = 0; i < spot.count; i++) outputs[i] = TIER_OWN(output_of)(&job->form, y[i], 0);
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

/* Joins any initial value to the total of a segment of `length` items. Returns whether there is a total now. */
TIER_DEVICE bool TIER_OWN(join_init)(const TIER_OWN(args) * own, int64_t line, int64_t segment, int64_t length,
                                     TIER_ITEM *total) {
  if (!own->common.job.has_init) return length != 0;
  const TIER_ITEM init = TIER_OWN(init)(own, line, segment);
  *total = length ? TIER_OWN(join)(init, *total) : init;
  return true;
}

/* Writes a reduce's result. */
TIER_DEVICE void TIER_OWN(put_result)(const TIER_OWN(args) * own, char *address, bool has_total, TIER_ITEM total,
                                      int64_t length) {
  const tier_job *job = &own->common.job;
  const tier_element_grid to = tier_one_element(address);
  const TIER_OWN(output) result = has_total ? TIER_OWN(output_of)(&job->form, total, length) : TIER_OWN(empty)(own);
  TIER_OWN(write_grid)(job->out.type, &to, 1, 1, &result);
}
