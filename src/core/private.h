/* What libtierfold exports for tierfold's other libraries, of the same release. It is not installed. */
#ifndef TIERFOLD_CORE_PRIVATE_H
#define TIERFOLD_CORE_PRIVATE_H

#include <tierfold/tierfold.h>

/* Leaves what tier_last_error() and tier_last_reason() give on this thread. */
TIER_API __attribute__((cold, format(printf, 2, 3))) void tier_private_set_error(tier_reason reason, const char *format,
                                                                                 ...);

/* The bytes in an element of a call's `in`, and of its `out`. */
typedef struct tier_element_sizes {
  int in, out;
} tier_element_sizes;

/* Makes the checks of tier_scan() or tier_reduce(), and touches no array. A reduce's `out` is checked by itself: it may
 * have any shape and lie anywhere, and options.axes is passed over. */
TIER_API tier_status tier_private_check(bool scan, tier_op op, const tier_array *in, const tier_array *out,
                                        const tier_options *options, tier_element_sizes *sizes);

/* Checks a further input, whose type is one of numbers. */
TIER_API tier_status tier_private_check_numbers(const char *name, const tier_array *array);

/* ---- A stream's blocks, packed for a message. They have no header or checksum, and leave the initial value out. ----
 */

/* The room that `packed` needs in the next two, which give the bytes that they have used. */
TIER_API size_t tier_private_packed_limit(const tier_stream *stream);
TIER_API size_t tier_private_pack(const tier_stream *stream, void *packed);

/* Joins the blocks of two neighbours, in either order and neither empty, with the operator of `like`. */
TIER_API size_t tier_private_join(const tier_stream *like, const void *one, const void *other, void *packed);

/* The blocks must start where the stream ends. */
TIER_API void tier_private_append(tier_stream *stream, const void *packed);

/* ---- Exact sums, as ops/exact.h defines them ---- */

struct tier_exact;
TIER_API const struct tier_exact *tier_private_exact_of(const tier_stream *stream);

/* On this thread, with the CPU's vectors. The float unit must be in its default mode. */
TIER_API tier_status tier_private_add_exactly(struct tier_exact *sum, const double *terms, int64_t count);

/* ---- The CPU ---- */

TIER_API bool tier_private_is_cpu(const tier_device *device);
TIER_API int tier_private_default_threads(void);

#endif
