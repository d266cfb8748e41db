/* Whether a kernel, or the host, may touch an address at all. */
#include <link.h>

#include "cudacc/runtime/runtime.h"

/* A thread that reads one word this often in a row may be waiting for it, so the others get a turn. */
enum { READS_PER_PAUSE = 4096 };

typedef struct {
  uintptr_t begin, size;
} span;

static int find_segment(struct dl_phdr_info *image, __attribute__((unused)) size_t size, void *wanted) {
  span *found = wanted;
  for (const ElfW(Phdr) *segment = image->dlpi_phdr; segment < image->dlpi_phdr + image->dlpi_phnum; segment++) {
    uintptr_t begin = image->dlpi_addr + segment->p_vaddr;
    if (segment->p_type != PT_LOAD || found->begin - begin >= segment->p_memsz) continue;
    *found = (span){begin, segment->p_memsz};
    return 1;
  }
  return 0;
}

/* __device__ and __constant__ variables lie in the program's image, among its other static data. */
bool tier_is_in_image(uintptr_t address) {
  static span recent[4];
  static unsigned next;
  for (int i = 0; i < 4; i++)
    if (address - recent[i].begin < recent[i].size) return true;
  span found = {address, 0};
  if (!dl_iterate_phdr(find_segment, &found)) return false;
  recent[next++ % 4] = found;
  return true;
}

static void check_unlisted(uintptr_t address, const access_record *access) {
  if (tier_is_in_image(address)) return;
  tier_report(tier_is_device_address(address)
                  ? "an access to device memory that is freed, or far outside any allocation"
              : address < 4096 ? "a null pointer in a kernel"
                               : "a host pointer in a kernel",
              NULL, address, access, NULL);
}

void tier_check_access(thread_state *thread, uintptr_t address, size_t size, access_kind kind, const void *code) {
  const cuda_launch *cuda = tier_launch.cuda;
  if (cuda && address - cuda->arguments < cuda->arguments_size) return;
  if (address - (uintptr_t)&tier_cuda_ids < sizeof tier_cuda_ids) return;
  if (address - (uintptr_t)thread->ids < sizeof *thread->ids) return;
  if (kind != READ || address != thread->last_read) {
    thread->last_read = address;
    thread->repeats = 0;
  } else if (++thread->repeats % READS_PER_PAUSE == 0) {
    tier_lockstep_access(true);
    tier_lockstep_pause("a plain read");
  }

  access_record access = record_of(thread, kind, code);
  region *where = tier_find_region(address);
  if (!where) {
    if (cuda) check_unlisted(address, &access);
  } else if (address < where->begin || address - where->begin + size > where->size) {
    tier_report(is_shared(where) ? "an access outside shared memory" : "an access outside device memory", where,
                address, &access, NULL);
  } else if (where->kind == STATIC_SHARED || where->kind == DYNAMIC_SHARED) {
    tier_bring_in_shared(where, thread->block);
  }
  if (tier_launch.checks_races) tier_check_race(thread, where, address, size, kind, code);
}

void tier_check_host_access(uintptr_t address, access_kind kind, const void *code) {
  char line[1024];
  tier_source_line((uintptr_t)code, line, sizeof line);
  tier_fatal("a device pointer on the host: %s at %s, address %#zx", is_write(kind) ? "a write" : "a read", line,
             (size_t)address);
}
