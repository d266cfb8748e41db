/* A hash table of keys, with linear probing. Keys that look alike hash alike, so a search meets them. */
#include "keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"

enum { FIRST_SLOT_COUNT = 64 };

/* Moves past one character, and returns it in lower case and half width; 0 at the end, or at a final period. */
static int next_folded(const char **text) {
  const unsigned char *bytes = (const unsigned char *)*text;
  if (bytes[0] == '\0' || (bytes[0] == '.' && bytes[1] == '\0')) return 0;
  bool full_width = bytes[0] == 0xef && (bytes[1] == 0xbc || bytes[1] == 0xbd) && bytes[2] > 0x80;
  *text += full_width ? 3 : 1;
  return tolower(full_width ? ' ' + (bytes[1] & 1) * 64 + (bytes[2] & 63) : bytes[0]);
}

static bool look_alike(const char *a, const char *b) {
  for (;;) {
    int folded = next_folded(&a);
    if (folded != next_folded(&b)) return false;
    if (folded == 0) return true;
  }
}

/* FNV-1a */
static uint64_t hash(const char *key, bool folded) {
  uint64_t value = 0xcbf29ce484222325;
  for (int c; (c = folded ? next_folded(&key) : (unsigned char)*key++);) value = (value ^ (unsigned)c) * 0x100000001b3;
  return value ^ value >> 32;
}

/* The slot of `key`, or the free one where it belongs. */
static int64_t *find_slot(const keys *known, const char *key, const char **twin) {
  uint64_t mask = (uint64_t)known->slot_count - 1;
  for (uint64_t i = hash(key, !known->warned);; i++) {
    int64_t *slot = &known->slots[i & mask];
    if (*slot == 0 || strcmp(known->texts[*slot - 1], key) == 0) return slot;
    if (!known->warned && look_alike(known->texts[*slot - 1], key)) *twin = known->texts[*slot - 1];
  }
}

static void rebuild(keys *known, int64_t slot_count) {
  free(known->slots);
  known->slot_count = slot_count;
  known->slots = allocate(slot_count, sizeof *known->slots);
  const char *twin;
  for (int64_t i = 0; i < known->count; i++) *find_slot(known, known->texts[i], &twin) = i + 1;
}

/* U+0300 to U+036F, as macOS writes accents. */
static bool has_combining_accent(const char *key) {
  for (const unsigned char *byte = (const unsigned char *)key; *byte; byte++)
    if (byte[0] == 0xcc || (byte[0] == 0xcd && byte[1] < 0xb0)) return true;
  return false;
}

int64_t keys_number(keys *known, const char *key, const input *in, int64_t line) {
  if (2 * known->count >= known->slot_count) rebuild(known, known->count ? 2 * known->slot_count : FIRST_SLOT_COUNT);
  const char *twin = NULL;
  int64_t *slot = find_slot(known, key, &twin);
  if (*slot) return *slot - 1;

  known->texts = grow(known->texts, &known->capacity, known->count + 1, sizeof *known->texts);
  known->texts[known->count++] = copy_text(key);
  *slot = known->count;
  if (!known->warned && (twin || has_combining_accent(key))) {
    if (twin)
      warning_at(in, line, "'%.60s' and '%.60s' are different keys", key, twin);
    else
      warning_at(in, line, "'%.60s' has a combining accent; with a precomposed one it would be another key", key);
    /* From here on all bytes are hashed, so that many spellings of one word do not pile up in one place. */
    known->warned = true;
    rebuild(known, known->slot_count);
  }
  return known->count - 1;
}

void keys_free(keys *known) {
  for (int64_t i = 0; i < known->count; i++) free(known->texts[i]);
  free(known->texts);
  free(known->slots);
}
