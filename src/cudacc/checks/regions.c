/* The regions of memory that kernels may use, in order of address. */
#include <stdlib.h>
#include <string.h>

#include "cudacc/checks/checks.h"

enum { RECENT = 256 };

static region **regions, *recent[RECENT];
static size_t count, capacity;

static uintptr_t end_of(const region *one) { return one->begin + one->size + one->guard; }
static bool holds(const region *one, uintptr_t address) {
  return address >= one->begin - one->guard && address < end_of(one);
}

/* Of the first region that ends after the address. */
static size_t place_of(uintptr_t address) {
  size_t low = 0, high = count;
  while (low < high) {
    size_t middle = (low + high) / 2;
    if (end_of(regions[middle]) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void tier_add_region(region *added) {
  if (count == capacity) {
    capacity = 2 * capacity + 16;
    region **larger = tier_must_allocate(capacity * sizeof(region *));
    if (count) memcpy(larger, regions, count * sizeof(region *));
    free(regions);
    regions = larger;
  }
  size_t place = place_of(added->begin);
  memmove(regions + place + 1, regions + place, (count++ - place) * sizeof(region *));
  regions[place] = added;
}

void tier_remove_region(const region *removed) {
  size_t place = place_of(removed->begin);
  memmove(regions + place, regions + place + 1, (--count - place) * sizeof(region *));
  memset(recent, 0, sizeof recent);
}

/* The first region that ends after the address, or NULL. */
region *tier_region_from(uintptr_t address) {
  size_t place = place_of(address);
  return place < count ? regions[place] : NULL;
}

/* The region whose bytes or guards hold the address, or NULL. */
region *tier_find_region(uintptr_t address) {
  region **last = &recent[(address >> 12) % RECENT];
  if (*last && holds(*last, address)) return *last;
  region *found = tier_region_from(address);
  return found && holds(found, address) ? *last = found : NULL;
}
