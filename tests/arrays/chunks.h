/* Runners that carry out a call on a whole vector through streams. */
#ifndef TIERFOLD_TESTS_CHUNKS_H
#define TIERFOLD_TESTS_CHUNKS_H

#include "support/check.h"

/* One stream, fed random chunks. Now and then it is saved and loaded, or a chunk goes to the CPU. */
runner run_in_chunks;

/* A reduce by several streams that start anywhere and merge in a random order. */
runner run_in_merged_pieces;

#endif
