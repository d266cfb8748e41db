/* Template: the CPU's kernels for the operator that definition.h has just defined. */
#include "kernels.h"

#if defined(TIER_PTX) || defined(__HIP_DEVICE_COMPILE__)
static inline const struct tier_cpu_kernels *TIER_OWN(cpu_kernels)(void) { return NULL; }
#else
#ifdef TIER_NVCC /* which hands GCC's pragmas on, and warns that it does not know them */
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1675
#endif
#include "isa.h"

TIER_INLINE TIER_OWN(item)
    TIER_OWN(load_at)(const tier_form *form, const void *in, const void *second, int64_t index, int64_t place) {
  return TIER_OWN(load)(form, ((const TIER_OWN(input) *)in)[index],
                        ((const TIER_OWN(input) *)(TIER_OWN(takes_second) ? second : in))[index], place);
}

/* Narrowing to the widest of its types makes a built-in operator's NaN the canonical one. */
TIER_INLINE void TIER_OWN(finish_at)(const tier_form *form, TIER_OWN(item) item, int64_t count, bool is_clean,
                                     void *out, int64_t index) {
  const TIER_OWN(output) output = TIER_OWN(finish)(form, item, count);
#ifdef TIER_NARROW
  if (!is_clean) {
    tier_write_bits((TIER_OWN(output) *)out + index, sizeof output, TIER_NARROW(tier_high_bit(TIER_OUT_TYPES), output));
    return;
  }
#endif
  ((TIER_OWN(output) *)out)[index] = output;
  (void)is_clean;
}

TIER_HOST_UNFUSED static void TIER_OWN(load_each)(const tier_cpu_span *span, void *items) {
  const tier_cpu_items s = span->items;
  for (int64_t i = 0; i < s.count; i++)
    ((TIER_OWN(item) *)items)[i] = TIER_OWN(load_at)(span->form, s.in, s.second, i, s.place + i * span->place_step);
}

TIER_HOST_UNFUSED static void TIER_OWN(combine_each)(const void *left, int64_t left_step, void *right,
                                                     int64_t right_step, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    TIER_OWN(item) *item = (TIER_OWN(item) *)right + i * right_step;
    *item = TIER_OWN(combine)(((const TIER_OWN(item) *)left)[i * left_step], *item);
  }
}

TIER_HOST_UNFUSED static void TIER_OWN(finish_each)(const tier_cpu_span *span, const void *items) {
  const tier_cpu_items s = span->items;
  for (int64_t i = 0; i < s.count; i++)
    TIER_OWN(finish_at)(span->form, ((const TIER_OWN(item) *)items)[i], 0, false, s.out, i);
}

/* ---- What the vectors of all instruction sets share ---- */

enum {
  TIER_OWN(cpu_word) = TIER_OWN(word_size) == 8 ? 8 : 4,
  TIER_OWN(suits_vectors) = (sizeof(TIER_OWN(input)) | sizeof(TIER_CPU_ITEM) | sizeof(TIER_OWN(output))) % 4 == 0 &&
                            sizeof(TIER_OWN(input)) <= (size_t)4 * TIER_WORD_SIZE &&
                            sizeof(TIER_CPU_ITEM) <= (size_t)4 * TIER_WORD_SIZE &&
                            sizeof(TIER_OWN(output)) <= (size_t)4 * TIER_WORD_SIZE,
  TIER_OWN(cpu_words) = TIER_OWN(suits_vectors) ? sizeof(TIER_CPU_ITEM) / TIER_WORD_SIZE : 1,
#ifdef TIER_NEUTRAL
  TIER_OWN(cpu_pads) = true,
#else
  TIER_OWN(cpu_pads) = false,
#endif
  /* For dearer operators, a pass that gathers or widens costs little. */
  TIER_OWN(cpu_lists) = TIER_PADS && TIER_WORDS == 1 && !TIER_OWN(takes_second) && !TIER_OWN(takes_places) &&
                        (sizeof(TIER_OWN(input)) == 4 || sizeof(TIER_OWN(input)) == 8),
#ifdef TIER_IN_TYPES
  TIER_OWN(cpu_half_type) = !TIER_PADS || sizeof(TIER_CPU_ITEM) != sizeof(TIER_OWN(input)) ? TIER_NO_TYPE
                            : TIER_IN_TYPES == TIER_FLOATS_TO_32                           ? TIER_BF16
                            : TIER_IN_TYPES == TIER_INTEGERS_TO_64                         ? TIER_I32
                                                                                           : TIER_NO_TYPE
#else
  TIER_OWN(cpu_half_type) = TIER_NO_TYPE
#endif
};

TIER_HOST int64_t TIER_OWN(cpu_in_size)(const tier_cpu_span *span) {
  return (int64_t)sizeof(TIER_OWN(input)) >> (TIER_OWN(cpu_half_type) != 0 && span->has_halves);
}

/* Appends the total of 2^level items. */
TIER_HOST void TIER_OWN(cpu_push)(tier_carry *carry, int level, TIER_CPU_ITEM total) {
  TIER_CPU_ITEM *slots = (TIER_CPU_ITEM *)carry->slots;
  const int64_t before = carry->count;
  carry->count += (int64_t)1 << level;
  for (; before >> level & 1; level++) {
    if (carry->start && tier_sibling_is_unseen(carry->start, before, level)) {
      level += TIER_LEVELS;
      break;
    }
    total = TIER_OWN(combine)(slots[level], total);
  }
  slots[level] = total;
}

/* Whether several rows may be loaded as one. */
TIER_HOST bool TIER_OWN(rows_adjoin)(const tier_cpu_span *span) {
  return !TIER_OWN(takes_places) && span->in_pitch == span->items.count * TIER_OWN(cpu_in_size)(span) &&
         (!TIER_OWN(takes_second) || span->second_pitch == span->in_pitch);
}

/* The `count` items from index `at`. */
TIER_HOST tier_cpu_items TIER_OWN(part_of)(const tier_cpu_span *span, tier_cpu_items items, int64_t at, int64_t count) {
  const int64_t size = TIER_OWN(cpu_in_size)(span);
  const tier_cpu_items part = {items.in + at * size, TIER_OWN(takes_second) ? items.second + at * size : NULL,
                               items.out + at * (int64_t)sizeof(TIER_OWN(output)), count,
                               TIER_OWN(takes_places) ? items.place + at * span->place_step : 0};
  return part;
}

TIER_HOST tier_cpu_items TIER_OWN(row_of)(const tier_cpu_span *span, int64_t row) {
  const tier_cpu_items all = span->items;
  const tier_cpu_items one = {all.in + row * span->in_pitch,
                              TIER_OWN(takes_second) ? all.second + row * span->second_pitch : NULL,
                              all.out + row * span->out_pitch, all.count, all.place};
  return one;
}

TIER_HOST void TIER_OWN(read_ahead)(const tier_cpu_span *span, tier_cpu_items items, ptrdiff_t further, int bytes) {
  tier_read_ahead(span->distance, items.in + further, bytes);
  if (TIER_OWN(takes_second)) tier_read_ahead(span->distance, items.second + further, bytes);
}

/* Fetches the start of the row that is so many after another, unless that is none. */
TIER_HOST void TIER_OWN(prefetch_row)(const tier_cpu_span *span, int64_t row, int ahead) {
  if (!ahead) return;
  tier_prefetch_near(span->items.in, (row + ahead) * span->in_pitch, 1);
  if (TIER_OWN(takes_second)) tier_prefetch_near(span->items.second, (row + ahead) * span->second_pitch, 1);
}

/* A segment counts its places from its own first item, in array order. */
TIER_HOST tier_cpu_items TIER_OWN(segment_of)(const tier_cpu_span *span, int64_t s) {
  const int64_t *bounds = span->bounds;
  tier_cpu_items one = TIER_OWN(part_of)(span, span->items, bounds[s] - bounds[0], bounds[s + 1] - bounds[s]);
  one.place = TIER_OWN(takes_places) && span->place_step < 0 ? one.count - 1 : 0;
  return one;
}

#ifdef __OPTIMIZE__ /* or else they would be slow, and take a great deal of stack */
#define TIER_BYTES 16
#include "vectors.h"
#ifdef __x86_64__
#define TIER_BYTES 32
#include "vectors.h"
#define TIER_BYTES 64
#include "vectors.h"
#endif
#endif

static inline const struct tier_cpu_kernels *TIER_OWN(cpu_kernels)(void) {
  static const tier_cpu_kernels kernels = {
    TIER_OWN(load_each),
    TIER_OWN(combine_each),
    TIER_OWN(finish_each),
#if !defined(__OPTIMIZE__)
    {NULL, NULL, NULL}
#elif !defined(__x86_64__)
    {TIER_VECTORS_IF(true, 16), NULL, NULL}
#else /* SSE2 has too little for items of several words to repay their compile time. */
    {TIER_VECTORS_IF(TIER_WORDS == 1, 16), TIER_VECTORS_IF(true, 32), TIER_VECTORS_IF(true, TIER_WIDEST_BYTES)}
#endif
  };
  return &kernels;
}

#ifdef TIER_NVCC
#pragma nv_diagnostic pop
#endif
#endif
