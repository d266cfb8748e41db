/* Allocation that either succeeds or ends the run with a message. Release with free(). */
#ifndef TIERFOLD_COMMAND_ALLOCATE_H
#define TIERFOLD_COMMAND_ALLOCATE_H

#include <stddef.h>
#include <stdint.h>

/* `count` zeroed items. */
void *allocate(int64_t count, size_t size) __attribute__((returns_nonnull));

/* Makes room for `count` items in an array that may be NULL, at least doubling *capacity when it has to move. */
void *grow(void *items, int64_t *capacity, int64_t count, size_t size) __attribute__((returns_nonnull));

char *copy_text(const char *text) __attribute__((returns_nonnull));

#endif
