/* What the built-in kernels of plain numbers offer beyond the table that they share with users' operators. */
#ifndef TIERFOLD_CPU_NUMBER_KERNEL_H
#define TIERFOLD_CPU_NUMBER_KERNEL_H

#include <tierfold/kernels/job.h>
#include <tierfold/kernels/table.h>

typedef struct tier_scan_mode {
  bool exclusive;
  bool bypass_cache;         /* the output is too large to be worth caching */
  bool prefetch;             /* the arrays are too large to be in a near cache */
  const tier_form *widening; /* NULL, or the form of an input that is still narrow: see tier_widens() */
} tier_scan_mode;

enum { TIER_STRIP_LEVEL = 3 };

/* Rows of `width` items that are appended to the carries of their columns. They are an aligned block, of
 * 2^TIER_STRIP_LEVEL rows or more. Where a row is shorter than a vector, every array has room for a vector after its
 * last item. */
typedef struct tier_strip {
  const char *in;
  char *out;                     /* apart from `in`; NULL in a reduce, which leaves the carry's prefixes alone */
  int64_t in_stride, out_stride; /* between rows, in bytes */
  int64_t in_ahead, out_ahead;   /* how far to prefetch, or 0 */
  int64_t width, rows;
  char *slots;         /* slot 0 has the first outputs of an exclusive scan, also without an initial value */
  int64_t slot_stride; /* a vector at least */
  int64_t position;
  bool has_init, exclusive;
} tier_strip;

/* Consecutive segments that all have `length` items, which is not 0. `in` and `out` are apart. */
typedef struct tier_short_rows {
  const void *in;
  void *out;
  int64_t count, length;
  const void *init; /* may be NULL */
  const void *absent;
  bool scan, exclusive, prefetch;
} tier_short_rows;

typedef struct tier_number_kernel {
  /* It has no `scan`, for the one below; and the input and the output of its `scan_batch` must be apart. */
  tier_cpu_kernel common;
  void (*scan)(tier_carry *carry, const void *in, void *out, int64_t count, tier_scan_mode mode);
  void (*run_strip)(const tier_strip *strip);
  /* Returns how many of the first rows it did. In a scan it may spoil the outputs of the others. */
  int64_t (*run_short_rows)(const tier_short_rows *rows);
  /* These two take a whole segment that is not empty and has no initial value, and leave the first output of an
   * exclusive scan to their caller. */
  void (*reduce_whole)(const void *in, void *out, int64_t count);
  void (*scan_whole)(const void *in, void *out, int64_t count, bool exclusive);
} tier_number_kernel;

#endif
