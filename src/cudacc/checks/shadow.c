/* The earlier accesses of a launch, in pages that are found by hashing. A page has a cell for each four bytes, until
 * a narrower access splits them. */
#include <stdlib.h>
#include <string.h>

#include "cudacc/checks/checks.h"

enum {
  PAGE_BYTES = 512,
  WIDEST = 2, /* a cell covers 2^shift bytes */
  BUCKET_BITS = 16,
  /* Beyond this the shadow of global memory starts afresh, and a race with what it held goes unseen. */
  MOST_GLOBAL_BYTES = 512 << 20
};

typedef struct page {
  uintptr_t key;
  struct page *next_in_bucket, *next;
  int shift;
  cell *cells; /* `words`, until it is split */
  cell words[PAGE_BYTES >> WIDEST];
} page;

typedef struct {
  page *buckets[1 << BUCKET_BITS], *pages;
  size_t bytes;
} shadow;

static shadow of_shared, of_global;
static page *spare;

static page **bucket_of(shadow *table, uintptr_t key) {
  return &table->buckets[(key + (key >> BUCKET_BITS) * 40503) % (1 << BUCKET_BITS)];
}

static void clear(shadow *table) {
  for (page *one; (one = table->pages);) {
    table->pages = one->next;
    *bucket_of(table, one->key) = NULL;
    if (one->cells != one->words) free(one->cells);
    one->next = spare;
    spare = one;
  }
  table->bytes = 0;
}

void tier_clear_shadow(void) {
  clear(&of_shared);
  clear(&of_global);
}

static page *add_page(shadow *table, uintptr_t key) {
  if (table == &of_global && table->bytes > MOST_GLOBAL_BYTES) clear(table);
  page *made = spare;
  if (made) {
    spare = made->next;
    memset(made->words, 0, sizeof made->words);
  } else {
    made = tier_must_allocate(sizeof *made);
  }
  made->key = key;
  made->shift = WIDEST;
  made->cells = made->words;
  made->next = table->pages;
  made->next_in_bucket = *bucket_of(table, key);
  table->bytes += sizeof *made;
  return *bucket_of(table, key) = table->pages = made;
}

static void split(shadow *table, page *one, int shift) {
  size_t count = PAGE_BYTES >> shift;
  cell *cells = tier_must_allocate(count * sizeof *cells);
  for (size_t i = 0; i < count; i++) cells[i] = one->cells[i >> (one->shift - shift)];
  if (one->cells != one->words) free(one->cells);
  one->cells = cells;
  one->shift = shift;
  table->bytes += count * sizeof *cells;
}

cell *tier_cells(int slot, uintptr_t address, size_t *size, size_t *count) {
  shadow *table = slot < 0 ? &of_global : &of_shared;
  uintptr_t key = address / PAGE_BYTES | (uintptr_t)(slot + 1) << 48, offset = address % PAGE_BYTES;
  page *one = *bucket_of(table, key);
  while (one && one->key != key) one = one->next_in_bucket;
  if (!one) one = add_page(table, key);
  if (*size > PAGE_BYTES - offset) *size = PAGE_BYTES - offset;
  int shift = __builtin_ctzll(offset | *size);
  if (shift < one->shift) split(table, one, shift);
  *count = *size >> one->shift;
  return one->cells + (offset >> one->shift);
}
