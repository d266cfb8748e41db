/* The quick kernels take the commonest job, one dense vector of numbers, with less around it than the tile
 * kernel has. This is what they share with their launcher. */
#ifndef TIERFOLD_GPU_QUICK_ARGS_H
#define TIERFOLD_GPU_QUICK_ARGS_H

#include <tierfold/kernels/gpu/args.h>

/* Two more types of input, beside those of tier_type: floats whose NaNs the operator passes over. */
enum { TIER_F32_SKIPPING = TIER_F64 + 2, TIER_F64_SKIPPING };

enum {
  /* In a block of a reduce or a short scan, and the most blocks in their launch, so that a block reads
   * all the others' totals in one step. */
  TIER_QUICK_THREADS = 512,
  TIER_QUICK_TEAM = 32, /* lanes that work together: a wave, or half of one */
  TIER_QUICK_LOADS = 4, /* chunks that a thread of a reduce has in flight */
  TIER_QUICK_RUN = 8,   /* a run of a long scan has the bytes of so many of the kernel's items */
  TIER_QUICK_STEP_BYTES = TIER_QUICK_TEAM * TIER_QUICK_LOADS * TIER_CHUNK,
  TIER_QUICK_MOST_STEPS = TIER_QUICK_RUN * TIER_QUICK_THREADS, /* in a block of a tree reduce */
  TIER_SHORT_RUN_BYTES = 2 * TIER_CHUNK,
  TIER_SHORT_TILE_BYTES = TIER_QUICK_THREADS * TIER_SHORT_RUN_BYTES,
  /* A tile of a long scan is two parts for each team, and a part is a row for each lane. */
  TIER_QUICK_ROW_CHUNKS = 16,
  TIER_PART_BYTES = TIER_QUICK_TEAM * TIER_QUICK_ROW_CHUNKS * TIER_CHUNK,
  TIER_LONG_PARTS = 2 * TIER_GPU_THREADS / TIER_QUICK_TEAM,
  TIER_LONG_TILE_BYTES = TIER_LONG_PARTS * TIER_PART_BYTES,
  /* A long or widening scan has fewer than 2^TIER_QUICK_LEVELS tiles: a tier of them for each team. */
  TIER_QUICK_LEVELS = TIER_GPU_THREADS / TIER_QUICK_TEAM * TIER_FAN_LEVEL
};

typedef struct tier_quick_args {
  tier_ledger ledger;
  const char *in;
  char *out;
  int64_t count;
  uint64_t start; /* the bytes of the initial value, or else of the absent one */
  tier_form form;
  int32_t in_size, out_size;
  int32_t level; /* a block of a tree reduce takes 2^level steps, and a team of a widening scan 2^level items */
  int32_t ahead; /* how many tiles ahead a scan prefetches */
  bool exclusive, has_init;
} tier_quick_args;

/* What a long scan leaves of the place where a stream's chunk ends, as an array of items. Only those that lie before
 * that place mean anything. */
enum {
  TIER_ENDING_TILES = 0,                                     /* the blocks of tiles in the window, by level */
  TIER_ENDING_PARTS = TIER_ENDING_TILES + TIER_QUICK_LEVELS, /* the totals of the last tile's parts */
  TIER_ENDING_ROWS = TIER_ENDING_PARTS + TIER_LONG_PARTS,    /* the totals of the last part's rows */
  TIER_ENDING_ITEMS = TIER_ENDING_ROWS + TIER_QUICK_TEAM     /* the last row */
};

/* All but `common` is zero unless it takes a stream's chunk: see resume.h. The arrays and their count then begin where
 * the first tile does, and the initial value is the prefix before the window. */
typedef struct tier_long_args {
  tier_quick_args common;
  void *ending;
  int64_t position;             /* of the chunk in its window */
  uint32_t first_tile;          /* likewise */
  int32_t skipped;              /* bytes of that tile before the chunk */
  uint64_t blocks[TIER_LEVELS]; /* the bytes of the carry's, at the set bits of `position` */
} tier_long_args;

/* An operator's quick kernels, any of which may be NULL. */
typedef struct tier_quick_kernels {
  const void *tree_reduce, *free_reduce, *short_scan, *long_scan, *widening_scan;
  /* Bit t: they take inputs of type t. A scan's output has that type too, but a widening scan takes the types that
   * are only reduced. */
  uint32_t reduced_types, scanned_types;
} tier_quick_kernels;

#endif
