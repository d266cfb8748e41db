/* Allocations, between guards, and copies that keep within them. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "cudacc/runtime/runtime.h"

// NOLINTBEGIN(performance-no-int-to-ptr): regions keep addresses as numbers

/* Address space only. It is a whole page on every target. */
enum { GUARD = 64 << 10 };

/* The arena of device memory is followed by one of memory that the host may use too. */
uintptr_t tier_arena, tier_arena_size;
static uintptr_t cursors[2];
static size_t device_bytes_used;

typedef struct {
  region where;
  char name[];
} allocation;

static size_t with_guards(size_t size) { return (size + GUARD - 1) / GUARD * GUARD + (size_t)2 * GUARD; }

/* Addresses come round again only after all others, so that a stale pointer is caught. 0 if there is no room. */
static uintptr_t find_room(bool mapped, size_t size) {
  if (!tier_arena) {
    void *arena =
        mmap(NULL, 2 * ARENA_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena == MAP_FAILED) tier_fatal("no room for device memory: the system limits the address space");
    tier_arena = (uintptr_t)arena;
    tier_arena_size = ARENA_BYTES;
  }
  uintptr_t base = tier_arena + mapped * ARENA_BYTES, *cursor = &cursors[mapped];
  for (int laps = 0; laps < 2;) {
    const region *next = tier_region_from(base + *cursor);
    if (*cursor + size > ARENA_BYTES) {
      *cursor = 0;
      laps++;
    } else if (next && next->begin - next->guard < base + *cursor + size) {
      *cursor = next->begin - GUARD + with_guards(next->size) - base;
    } else {
      *cursor += size;
      return base + *cursor - size;
    }
  }
  return 0;
}

static void add(uintptr_t begin, size_t size, size_t guard, region_kind kind, const char *site) {
  static const char text[] = "the allocation at ";
  allocation *made = tier_must_allocate(sizeof *made + sizeof text + strlen(site));
  sprintf(made->name, "%s%s", text, site);
  made->where = (region){begin, size, guard, kind, made->name, made};
  tier_add_region(&made->where);
}

cudaError_t tier_cuda_allocate(void **pointer, size_t size, bool mapped, const char *site) {
  if (!pointer) return tier_cuda_error(cudaErrorInvalidValue);
  *pointer = NULL;
  if (size == 0) return cudaSuccess;
  tier_lock();
  uintptr_t room = size <= DEVICE_BYTES - (mapped ? 0 : device_bytes_used) ? find_room(mapped, with_guards(size)) : 0;
  if (room) {
    add(room + GUARD, size, GUARD, mapped ? MAPPED_MEMORY : DEVICE_MEMORY, site);
    device_bytes_used += mapped ? 0 : size;
    *pointer = (void *)(room + GUARD);
  }
  tier_unlock();
  return room ? cudaSuccess : tier_cuda_error(cudaErrorMemoryAllocation);
}

static void release(region *where) {
  if (where->guard) madvise((void *)(where->begin - GUARD), with_guards(where->size), MADV_DONTNEED);
  if (where->kind == DEVICE_MEMORY) device_bytes_used -= where->size;
  tier_remove_region(where);
  free(where->own);
}

cudaError_t cudaFree(void *pointer) {
  if (!pointer) return cudaSuccess;
  tier_lock();
  region *where = tier_find_region((uintptr_t)pointer);
  bool is_known = where && where->begin == (uintptr_t)pointer && !is_shared(where);
  if (is_known) release(where);
  tier_unlock();
  return is_known ? cudaSuccess : tier_cuda_error(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceReset(void) {
  tier_lock();
  for (region *where;
       tier_arena && (where = tier_region_from(tier_arena)) && where->begin - tier_arena < 2 * ARENA_BYTES;)
    release(where);
  tier_unlock();
  cudaGetLastError();
  return cudaSuccess;
}

/* Lets kernels use memory of the host, or the address of a __device__ variable. */
cudaError_t tier_cuda_register(const volatile void *pointer, size_t size, const char *site) {
  if (!pointer || !size) return tier_cuda_error(cudaErrorInvalidValue);
  tier_lock();
  const region *next = tier_region_from((uintptr_t)pointer);
  if (!next || next->begin - next->guard >= (uintptr_t)pointer + size)
    add((uintptr_t)pointer, size, 0, MAPPED_MEMORY, site);
  tier_unlock();
  return cudaSuccess;
}

void tier_cuda_register_symbol(const volatile void *pointer, size_t size, const char *site) {
  tier_lock();
  if (tier_is_in_image((uintptr_t)pointer)) tier_cuda_register(pointer, size, site);
  tier_unlock();
}

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes) {
  *free_bytes = DEVICE_BYTES - device_bytes_used;
  *total_bytes = DEVICE_BYTES;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
  tier_lock();
  const region *where = tier_find_region((uintptr_t)pointer);
  enum cudaMemoryType type = !where                         ? cudaMemoryTypeUnregistered
                             : where->kind == DEVICE_MEMORY ? cudaMemoryTypeDevice
                                                            : cudaMemoryTypeHost;
  tier_unlock();
  *attributes = (struct cudaPointerAttributes){type, 0, type == cudaMemoryTypeUnregistered ? NULL : (void *)pointer,
                                               type == cudaMemoryTypeDevice ? NULL : (void *)pointer};
  return cudaSuccess;
}

static bool may_use(const void *pointer, size_t size, bool on_device, const char *role, const char *site) {
  uintptr_t address = (uintptr_t)pointer;
  tier_lock();
  const region *where = tier_find_region(address);
  bool fits = where ? address >= where->begin && size <= where->size && address - where->begin <= where->size - size
                    : pointer && !on_device && !tier_is_device_address(address);
  if (!fits && where)
    tier_complain(
        "a copy or fill outside device memory, at %s\n  its %s is %zu bytes from byte %td of %s, which has %zu", site,
        role, size, (ptrdiff_t)(address - where->begin), where->name, (size_t)where->size);
  else if (!fits)
    tier_complain("a copy or fill outside device memory, at %s\n  its %s, %p, is in no allocation", site, role,
                  pointer);
  tier_unlock();
  return fits;
}

cudaError_t tier_cuda_copy(void *to, const void *from, size_t size, enum cudaMemcpyKind kind, const char *site) {
  if ((unsigned)kind > cudaMemcpyDefault) return tier_cuda_error(cudaErrorInvalidMemcpyDirection);
  if (size == 0) return cudaSuccess;
  bool within = kind == cudaMemcpyDeviceToDevice;
  if (!may_use(to, size, within || kind == cudaMemcpyHostToDevice, "destination", site) ||
      !may_use(from, size, within || kind == cudaMemcpyDeviceToHost, "source", site))
    return tier_cuda_error(cudaErrorInvalidValue);
  memmove(to, from, size);
  return cudaSuccess;
}

cudaError_t tier_cuda_fill(void *to, int byte, size_t size, const char *site) {
  if (size == 0) return cudaSuccess;
  if (!may_use(to, size, true, "destination", site)) return tier_cuda_error(cudaErrorInvalidValue);
  memset(to, byte, size);
  return cudaSuccess;
}
// NOLINTEND(performance-no-int-to-ptr)
