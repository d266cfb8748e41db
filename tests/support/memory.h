/* Test memory that shows a stray access: host memory between guard pages, or GPU memory, with canaries. */
#ifndef TIERFOLD_TESTS_MEMORY_H
#define TIERFOLD_TESTS_MEMORY_H

#include <stddef.h>

#include "random.h"

typedef struct region {
  char *data; /* `size` bytes, between canaries of `before` and `after` bytes */
  size_t size;
  size_t before;
  size_t after;
  bool on_gpu;
} region;

/* A copy of `size` bytes, at a random multiple of `item` bytes from an aligned address. Often it
 * touches the edge of its allocation, where a guard page or compute-sanitizer sees even a read. */
region region_create(const void *bytes, size_t size, size_t item, bool on_gpu, rng *r);
void region_write(const region *place, const void *bytes);

/* Copies the bytes out, and tells whether both canaries are whole. */
bool region_read(const region *place, void *bytes);
void region_destroy(const region *place);

/* Plain CUDA memory. Each of these ends the program on failure, and waits until it is done. */
void *gpu_allocate(size_t size);
void gpu_copy(void *to, const void *from, size_t size);
void gpu_fill(void *to, int byte, size_t size);
void gpu_free(void *memory);

#endif
