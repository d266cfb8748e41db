/* The steps of core/convert.h on a GPU, between the caller's arrays and words. They are calls and
 * take their types at run time, so that all kernels share one copy. */
#ifndef TIERFOLD_GPU_WORDS_H
#define TIERFOLD_GPU_WORDS_H

#include <tierfold/kernels/gpu/tails.h>

#include "core/convert.h"

/* Loads that a thread has in flight, and words that share each test of the types. */
enum { TIER_WORDS_AT_ONCE = 16 };

#define TIER_WORD_BITS 32
#define TIER_WORD uint32_t
#include "gpu/words_template.h"

#define TIER_WORD_BITS 64
#define TIER_WORD uint64_t
#include "gpu/words_template.h"

#endif
