/* The part of the CPU back end that is compiled once per instruction set, and the choice of one. */
#ifndef TIERFOLD_CPU_ISA_H
#define TIERFOLD_CPU_ISA_H

#include "core/plan.h"

/* Gives a name the suffix of the instruction set that is being compiled. */
#define TIER_FOR_ISA(name) TIER_JOIN(name##_, TIER_ISA)

/* The most numbers that one call of `lift` or `lower` takes. */
enum { TIER_STAGE_ITEMS = 1024 };

typedef struct tier_cpu_conversions {
  /* From dense inputs to words of 4 or 8 bytes, and from words, which it spoils, to dense outputs. */
  void (*lift)(const tier_form *form, const void *in, void *words, int64_t count);
  void (*lower)(const tier_form *form, void *words, void *out, int64_t count);
  /* Copies items between two strides, given in bytes. */
  void (*copy)(char *to, int64_t to_stride, const char *from, int64_t from_stride, int size, int64_t count);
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

typedef struct tier_isa {
  const char *description;
  const tier_cpu_kernel *kernels[TIER_KERNEL_COUNT];
  const tier_cpu_conversions *conversions;
  const tier_cpu_marks *marks;
  tier_cpu_exact_add *exact_add;
} tier_isa;

#ifdef TIER_ISA
extern const tier_cpu_conversions TIER_FOR_ISA(tier_conversions);
extern const tier_cpu_marks TIER_FOR_ISA(tier_marks);
tier_cpu_exact_add TIER_FOR_ISA(tier_exact_add);
#endif

/* The best that this CPU has and TIERFOLD_ISA allows. NULL, with an error, if that names none. */
const tier_isa *tier_choose_isa(void);

/* The one that every CPU of this architecture has. */
const tier_isa *tier_baseline_isa(void);

#endif
