/* The part of the CPU back end that is compiled once per instruction set, and the choice of one. */
#ifndef TIERFOLD_CPU_ISA_H
#define TIERFOLD_CPU_ISA_H

#include "core/convert.h"
#include "core/method.h"
#include "core/plan.h"

/* Gives a name the suffix of the instruction set that is being compiled. */
#define TIER_FOR_ISA(name) TIER_JOIN(name##_, TIER_ISA)

/* A stage holds this many words of 8 bytes, or twice as many of 4. */
enum { TIER_STAGE_ITEMS = 1024 };

typedef struct tier_cpu_conversions {
  /* From dense inputs to words of 4 or 8 bytes, and from words, which it spoils, to dense outputs. */
  void (*lift)(const tier_form *form, const void *in, void *words, int64_t count);
  void (*lower)(const tier_form *form, void *words, void *out, int64_t count);
  /* Copies items between two strides, given in bytes. */
  void (*copy)(char *to, int64_t to_stride, const char *from, int64_t from_stride, int size, int64_t count);
  /* The sums of `count` neighbouring pairs of bf16. */
  void (*add_bf16_pairs)(const void *in, float *sums, int64_t count);
  /* Makes pairs of two arrays of words. */
  void (*zip)(const void *firsts, const void *seconds, void *pairs, int size, int64_t count);
} tier_cpu_conversions;

typedef struct tier_cpu_marks {
  /* The first of the offsets [begin, end) that is out of order or outside the items, or `end`. */
  int64_t (*find_bad_offset)(const tier_job *job, int64_t begin, int64_t end);
  void (*read_offsets)(const tier_job *job, int64_t begin, int64_t count, int64_t *bounds);
  /* Lists the heads among the items [begin, end), where begin > 0, until it has filled `room`.
   * With no `heads` it only counts them. */
  int64_t (*find_heads)(const tier_job *job, int64_t begin, int64_t end, int64_t *heads, int64_t room);
} tier_cpu_marks;

/* Adds doubles to a sum, without passing its carries on. */
typedef void tier_cpu_exact_add(tier_exact *sum, const double *x, int64_t count);

/* Reduces dense inputs to one word without converting each, for operators whose order changes no bit.
 * For argmin and argmax, the word is the winner's key. */
typedef uint64_t tier_cpu_fold(tier_kernel_id kernel, const tier_form *form, const char *in, int64_t count,
                               bool prefetch);

/* A fold takes this many bytes at least. Its input stays in a near cache up to the second size, for another look. */
enum { TIER_FOLD_MIN_BYTES = 64, TIER_FOLD_NEAR_BYTES = 32 * 1024 };

/* Where the input is the kernel's items already, the kernel is as quick. */
static inline bool tier_has_fold(tier_kernel_id kernel, const tier_form *form) {
  bool product = kernel == TIER_KERNEL_prod_u32 || kernel == TIER_KERNEL_prod_u64;
  bool converts = form->in_type != form->number_type || form->flip || form->lift != TIER_LIFT_INTEGER;
  return kernel == TIER_KERNEL_best || (kernel <= TIER_KERNEL_max_i64 && !product && converts);
}

typedef struct tier_isa {
  const char *description;
  const tier_cpu_kernel *kernels[TIER_KERNEL_COUNT];
  const tier_cpu_conversions *conversions;
  const tier_cpu_marks *marks;
  tier_cpu_exact_add *exact_add;
  tier_cpu_fold *fold;
} tier_isa;

#ifdef TIER_ISA
extern const tier_cpu_conversions TIER_FOR_ISA(tier_conversions);
extern const tier_cpu_marks TIER_FOR_ISA(tier_marks);
tier_cpu_exact_add TIER_FOR_ISA(tier_exact_add);
tier_cpu_fold TIER_FOR_ISA(tier_fold);
#endif

extern __attribute__((visibility("hidden"))) const tier_isa *_Atomic tier_chosen_isa;
const tier_isa *tier_choose_first_isa(void);

/* The best that this CPU has and TIERFOLD_ISA allows. NULL, with an error, if that names none. */
static inline const tier_isa *tier_choose_isa(void) {
  const tier_isa *isa = atomic_load_explicit(&tier_chosen_isa, memory_order_relaxed);
  return isa ? isa : tier_choose_first_isa();
}

/* The one that every CPU of this architecture has. */
const tier_isa *tier_baseline_isa(void);

#endif
