/* Allocation that either succeeds or ends the run with a message. */
#include "allocate.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "message.h"

static _Noreturn void fail_for_memory(int64_t count, size_t size) {
  fail("out of memory: this job needs a block of %.0f MiB", (double)count * (double)size / (1 << 20));
}

/* The system may grant more than it has, and kill the process later. A size that a file claims is refused now. */
static size_t checked_bytes(int64_t count, size_t size) {
  size_t bytes;
  if (__builtin_mul_overflow(count, size, &bytes) ||
      bytes / (size_t)sysconf(_SC_PAGESIZE) > (size_t)sysconf(_SC_PHYS_PAGES))
    fail_for_memory(count, size);
  return bytes ? bytes : 1;
}

void *allocate(int64_t count, size_t size) {
  void *items = calloc(1, checked_bytes(count, size));
  if (!items) fail_for_memory(count, size);
  return items;
}

void *grow(void *items, int64_t *capacity, int64_t count, size_t size) {
  if (items && count <= *capacity) return items;
  *capacity = count > 2 * *capacity ? count : 2 * *capacity;
  void *moved = realloc(items, checked_bytes(*capacity, size));
  if (!moved) fail_for_memory(*capacity, size);
  return moved;
}

char *copy_text(const char *text) {
  size_t size = strlen(text) + 1;
  return memcpy(allocate(1, size), text, size);
}
