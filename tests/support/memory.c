/* Guarded regions, and the few CUDA calls behind them. */
#include "memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "call.h"

enum { CANARY = 0xC5, GPU_CANARY_BYTES = 256 };

__attribute__((noreturn)) static void give_up(const char *what, const char *why) {
  fprintf(stderr, "the test's own %s failed: %s\n", what, why);
  abort();
}

#if TIERFOLD_TEST_CUDA
#include <cuda_runtime_api.h>

static void finish(const char *what, cudaError_t error) {
  if (!error) error = cudaStreamSynchronize(NULL);
  if (error) give_up(what, cudaGetErrorString(error));
}
#define CUDA(call) finish(#call, call)
#else
#define CUDA(call) give_up(#call, "the tests were built without CUDA")
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

// NOLINTBEGIN(misc-unused-parameters): used where CUDA is
void *gpu_allocate(size_t size) {
  void *memory = NULL;
  CUDA(cudaMalloc(&memory, size ? size : 1));
  return memory;
}

void gpu_copy(void *to, const void *from, size_t size) { CUDA(cudaMemcpy(to, from, size, cudaMemcpyDefault)); }
void gpu_fill(void *to, int byte, size_t size) { CUDA(cudaMemset(to, byte, size)); }
void gpu_free(void *memory) { CUDA(cudaFree(memory)); }
// NOLINTEND(misc-unused-parameters)

static size_t page_size(void) { return (size_t)sysconf(_SC_PAGESIZE); }
static size_t whole_size(const region *place) { return place->before + place->size + place->after; }

static char *map_between_guards(size_t size) {
  char *mapping = mmap(NULL, size + 2 * page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED || mprotect(mapping + page_size(), size, PROT_READ | PROT_WRITE))
    give_up("mmap", "no memory");
  return mapping + page_size();
}

region region_create(const void *bytes, size_t size, size_t item, bool on_gpu, rng *r) {
  region place = {.size = size, .on_gpu = on_gpu};
  enum { AT_START, AT_END, INSIDE } position = random_below(r, 3);
  if (position != AT_START) place.before = item * (size_t)(1 + random_below(r, 67));

  if (on_gpu) {
    place.after = position == INSIDE ? GPU_CANARY_BYTES : 0;
    char *start = gpu_allocate(whole_size(&place));
    gpu_fill(start, CANARY, whole_size(&place));
    place.data = start + place.before;
  } else {
    size_t slack = page_size() - (place.before + size) % page_size();
    *(position == AT_END ? &place.before : &place.after) += slack;
    char *start = map_between_guards(whole_size(&place));
    place.data = start + place.before;
    memset(start, CANARY, place.before);
    memset(place.data + size, CANARY, place.after);
  }
  region_write(&place, bytes);
  return place;
}

static void copy(const region *place, void *to, const void *from, size_t size) {
  if (size == 0) return;
  if (place->on_gpu)
    gpu_copy(to, from, size);
  else
    memcpy(to, from, size);
}

void region_write(const region *place, const void *bytes) { copy(place, place->data, bytes, place->size); }

bool region_read(const region *place, void *bytes) {
  copy(place, bytes, place->data, place->size);
  size_t size = place->before + place->after;
  unsigned char *canaries = allocate(size);
  copy(place, canaries, place->data - place->before, place->before);
  copy(place, canaries + place->before, place->data + place->size, place->after);
  bool whole = size == 0 || (canaries[0] == CANARY && memcmp(canaries, canaries + 1, size - 1) == 0);
  free(canaries);
  return whole;
}

void region_destroy(const region *place) {
  char *start = place->data - place->before;
  if (place->on_gpu)
    gpu_free(start);
  else
    munmap(start - page_size(), whole_size(place) + 2 * page_size());
}
