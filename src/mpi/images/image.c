/* Maps a library's file again for a rank. Code and constants stay in the pages that all images share, and so does data
 * until it is written. Position-independent code reaches its globals relative to itself, so each image has its own. */
#include "image.h"
#include "stub.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The ABI's way to the calling thread's block of a library's thread-locals. */
typedef struct tls_index {
  size_t module, offset;
} tls_index;
void *__tls_get_addr(tls_index *index);

library *original_at(const rank *owner, const void *address) {
  for (library *it = program; it; it = it->next) {
    if (!it->is_private) continue;
    const char *base = it->images[owner->index].base; /* 0 in a program that was linked without -pie */
    if ((base || it == program) && (uintptr_t)address - (uintptr_t)base < it->size) return it;
  }
  return NULL;
}

void *own_address(const rank *owner, void *address) {
  library *original = library_at(address);
  char *base = original && original->is_private ? original->images[owner->index].base : NULL;
  return base ? base + ((char *)address - original->base) : address;
}

static size_t page_start(size_t offset) { return offset - offset % (size_t)getpagesize(); }
static size_t page_end(size_t offset) { return page_start(offset + (size_t)getpagesize() - 1); }

static void map_range(const library *original, char *start, size_t length, int access, int file, size_t offset) {
  int flags = MAP_PRIVATE | MAP_FIXED | (file < 0 ? MAP_ANONYMOUS : 0);
  if (length > 0 && mmap(start, length, access, flags, file, (off_t)offset) == MAP_FAILED)
    refuse_library(original, errno == ENOMEM ? "there is no memory, or vm.max_map_count is too low" : strerror(errno));
}

static void map_segment(const library *original, char *base, int file, const ElfW(Phdr) * segment) {
  bool writable = segment->p_flags & PF_W || dynamic_value(original, DT_FLAGS) & DF_TEXTREL;
  int access = PROT_READ | (writable ? PROT_WRITE : 0) | (segment->p_flags & PF_X ? PROT_EXEC : 0);
  size_t start = page_start(segment->p_vaddr), stored = segment->p_vaddr + segment->p_filesz, zeros = page_end(stored);
  map_range(original, base + start, zeros - start, access, file, page_start(segment->p_offset));
  if (segment->p_memsz == segment->p_filesz) return;
  memset(base + stored, 0, zeros - stored);
  map_range(original, base + zeros, page_end(segment->p_vaddr + segment->p_memsz) - zeros, access, -1, 0);
}

static char *map_image(const library *original) {
  int file = open(original->path, O_RDONLY | O_CLOEXEC);
  if (file < 0) refuse_library(original, strerror(errno));
  char *base = reserve_image(original);
  for (int i = 0; i < original->segment_count; i++)
    if (original->segments[i].p_type == PT_LOAD) map_segment(original, base, file, &original->segments[i]);
  close(file);
  ((void (*)(void))_r_debug.r_brk)(); /* NOLINT(performance-no-int-to-ptr): a debugger then looks at it */
  return base;
}

void load_image(const rank *owner, library *original) {
  image *self = &original->images[owner->index];
  if (!original->is_private || self->base) return;
  char *base = map_image(original);
  self->of = original;
  self->base = base;
  for (library **need = original->needs; *need; need++) load_image(owner, *need);
  for (const fixup *it = original->fixups; it < original->fixups + original->fixup_count; it++) {
    if (it->target) load_image(owner, it->target);
    uintptr_t value =
        it->target ? (uintptr_t)it->target->images[owner->index].base + it->value : own_variable(owner, it->value);
    memcpy(base + it->offset, &value, sizeof value);
  }
}

static void start_thread_locals_of(const library *original) {
  const char *base = original->tls_has_addresses ? original->images[this_rank->index].base : NULL;
  if (!base || base == original->base) return;
  const ElfW(Phdr) *tls = find_segment(original, PT_TLS);
  memcpy(__tls_get_addr(&(tls_index){original->tls_module, 0}), base + tls->p_vaddr, tls->p_filesz);
}

void start_thread_locals(void) {
  for (library *it = program; it; it = it->next) start_thread_locals_of(it);
}

typedef void constructor(int argc, char **argv, char **envp);
typedef void destructor(void);

static void run_constructors(const image *self, functions array) {
  constructor **list = (void *)(self->base + array.at);
  for (size_t i = 0; i < array.count; i++) list[i](job.argument_count, this_rank->argv, environ);
}

/* The loader's order: a library's needs come first, and otherwise what was loaded later. */
void construct_image(library *original) {
  image *self = &original->images[this_rank->index];
  if (!original->is_private || self->constructed) return;
  self->constructed = true;
  run_constructors(self, original->preinit_array);
  library **need = original->needs;
  while (*need) need++;
  while (need-- > original->needs) construct_image(*need);
  if (original != program) start_thread_locals_of(original);
  self->earlier = this_rank->latest_image;
  this_rank->latest_image = self;
  if (original->init) ((constructor *)(self->base + original->init))(job.argument_count, this_rank->argv, environ);
  run_constructors(self, original->init_array);
}

void destroy_images(void) {
  for (const image *self = atomic_exchange(&this_rank->latest_image, NULL); self; self = self->earlier) {
    destructor **list = (void *)(self->base + self->of->fini_array.at);
    for (size_t i = self->of->fini_array.count; i-- > 0;) list[i]();
    if (self->of->fini) ((destructor *)(self->base + self->of->fini))();
  }
}
