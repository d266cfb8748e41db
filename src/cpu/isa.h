/* The part of the CPU back end that is compiled once per instruction set, and the choice of one. */
#ifndef TIERFOLD_CPU_ISA_H
#define TIERFOLD_CPU_ISA_H

#include "core/convert.h"
#include "core/method.h"
#include "core/plan.h"
#include "cpu/number_kernel.h"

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

/* How far a scan of argmin or argmax has come. */
typedef struct tier_lead {
  int64_t key, index; /* of the winner so far; the index is -1 if there is none */
  int64_t next;       /* the index of the next item */
  bool exclusive;
  bool reverse; /* indices fall, and the last of equals wins; only for integers */
} tier_lead;

/* Scans dense inputs of 32 or 64 bits, at least one, without converting them. */
typedef void tier_cpu_scan_places(const tier_form *form, tier_lead *lead, const char *in, int64_t *out, int64_t count);

/* A fold takes this many bytes at least. Its input stays in a near cache up to the second size, for another look. */
enum { TIER_FOLD_MIN_BYTES = 64, TIER_FOLD_NEAR_BYTES = 32 * 1024 };

/* Where the input is the kernel's items already, the kernel is as quick. */
static inline bool tier_has_fold(tier_kernel_id kernel, const tier_form *form) {
  bool product = kernel == TIER_KERNEL_prod_u32 || kernel == TIER_KERNEL_prod_u64;
  bool converts = form->in_type != form->number_type || form->flip || form->lift != TIER_LIFT_INTEGER;
  return kernel == TIER_KERNEL_best || (kernel <= TIER_KERNEL_max_i64 && !product && converts);
}

/* Adds the maps of `affine` to a carry, from their two arrays. Unless `out` is NULL, it receives their scan. */
typedef void tier_cpu_run_maps(tier_carry *carry, const void *values, const void *factors, void *out, int64_t count,
                               bool exclusive);

typedef struct tier_isa {
  const char *description;
  const tier_cpu_kernel *kernels[TIER_KERNEL_COUNT];
  const tier_cpu_conversions *conversions;
  const tier_cpu_marks *marks;
  tier_cpu_exact_add *exact_add;
  tier_cpu_fold *fold;
  tier_cpu_scan_places *scan_places;
  tier_cpu_run_maps *run_maps[2]; /* of f32 and of f64 */
  bool widens;                    /* its loads can widen numbers */
} tier_isa;

/* Whether the kernel's scan can read dense inputs of this form as they are, and widen them in registers. */
static inline bool tier_widens(const tier_isa *isa, tier_kernel_id kernel, const tier_form *form) {
  if (!isa->widens || form->in_type == form->number_type || form->lift > TIER_LIFT_FLOAT || !form->dense_out)
    return false;
  return kernel <= TIER_KERNEL_sum_u64 || (kernel == TIER_KERNEL_sum_f32 && form->in_type == TIER_BF16) ||
         (kernel == TIER_KERNEL_sum_f64 && form->in_type == TIER_F32);
}

/* For a kernel that tier_has_numbers(). */
static inline const tier_number_kernel *tier_numbers_of(const tier_isa *isa, tier_kernel_id kernel) {
  return (const tier_number_kernel *)isa->kernels[kernel];
}

#ifdef TIER_ISA
extern const tier_cpu_conversions TIER_FOR_ISA(tier_conversions);
extern const tier_cpu_marks TIER_FOR_ISA(tier_marks);
tier_cpu_exact_add TIER_FOR_ISA(tier_exact_add);
tier_cpu_fold TIER_FOR_ISA(tier_fold);
tier_cpu_scan_places TIER_FOR_ISA(tier_scan_places);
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
