/* A stub is one writable segment: an ELF header, a hole as long as the image, and then its own tables. */
#include "stub.h"

#include <errno.h>
#include <limits.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HASH_HEADER_BYTES = 16 };

typedef struct tables {
  ElfW(Phdr) segments[4];
  ElfW(Dyn) dynamic[9];
  ElfW(Sym) no_symbol;
  void (*constructor)(void);
  char name[PATH_MAX];
} tables;

static char path[128]; /* of the latest stub */

/* dlopen() knows a library by its path, and descriptors' numbers come up again. So each path spells a serial number, in
 * parts that lead nowhere. */
static void make_new_path(int file) {
  static unsigned serial;
  char *end = path + sprintf(path, "/proc/%d/fd/", getpid());
  for (unsigned rest = serial++; rest; rest /= 2) end = stpcpy(end, rest % 2 ? "./" : "/");
  sprintf(end, "%d", file);
}

static bool write_at(int file, size_t offset, const void *bytes, size_t count) {
  return pwrite(file, bytes, count, (off_t)offset) == (ssize_t)count;
}

/* The caller has filled in the dynamic section, and perhaps the last segment. Gives a descriptor, or -1. */
static int write_stub(tables *own, size_t at, size_t alignment) {
  ElfW(Ehdr) header = *(const ElfW(Ehdr) *)program->base;
  header.e_phoff = at;
  header.e_phnum = sizeof own->segments / sizeof *own->segments;
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  size_t size = at + sizeof *own, dynamic = at + offsetof(tables, dynamic);
  own->segments[0] = (ElfW(Phdr)){PT_LOAD, PF_R | PF_W, 0, 0, 0, size, size, alignment};
  own->segments[1] = (ElfW(Phdr)){PT_DYNAMIC,          PF_R | PF_W,         dynamic,       dynamic, dynamic,
                                  sizeof own->dynamic, sizeof own->dynamic, sizeof(void *)};
  own->segments[2] = (ElfW(Phdr)){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W};
  int file = memfd_create("tierfold-rank", MFD_CLOEXEC);
  bool good = file >= 0 && ftruncate(file, (off_t)size) == 0 && write_at(file, 0, &header, sizeof header) &&
              write_at(file, at, own, offsetof(tables, name) + strlen(own->name));
  if (!good) give_up("cannot make a memory file: %s", strerror(errno));
  make_new_path(file);
  return file;
}

char *reserve_image(const library *original) {
  size_t page = getpagesize(), alignment = page;
  for (int i = 0; i < original->segment_count; i++)
    if (original->segments[i].p_type == PT_LOAD && original->segments[i].p_align > alignment)
      alignment = original->segments[i].p_align;
  ElfW(Sxword) hash_kind = dynamic_value(original, DT_GNU_HASH) ? DT_GNU_HASH : DT_HASH;
  size_t hash = dynamic_offset(original, hash_kind);
  tables own = {.dynamic = {{DT_SYMTAB, {dynamic_offset(original, DT_SYMTAB)}},
                            {DT_STRTAB, {dynamic_offset(original, DT_STRTAB)}},
                            {DT_STRSZ, {dynamic_value(original, DT_STRSZ)}},
                            {hash_kind, {hash}}}};
  const ElfW(Phdr) *frames = find_segment(original, PT_GNU_EH_FRAME);
  if (frames) own.segments[3] = *frames;
  int file = write_stub(&own, (original->size + page - 1) / page * page, alignment);
  if (!write_at(file, hash, original->base + hash, HASH_HEADER_BYTES)) refuse_library(original, strerror(errno));
  void *stub = dlopen(path, RTLD_NOW);
  struct link_map *map = NULL;
  if (!stub || dlinfo(stub, RTLD_DI_LINKMAP, &map) != 0) refuse_library(original, dlerror());
  close(file);

  /* Debuggers read the symbols from the file of this name, and place them by the dynamic section. */
  char *name = original == program ? realpath(original->path, NULL) : strdup(original->map->l_name);
  char *base = (char *)map->l_addr; /* NOLINT(performance-no-int-to-ptr) */
  if (name) map->l_name = name;
  map->l_ld = (void *)(base + ((char *)original->map->l_ld - original->base));
  return base;
}

static void adopt_what_follows(void) {
  struct link_map *stub = program->map;
  while (strcmp(stub->l_name, path) != 0) stub = stub->l_next;
  adopt_libraries(stub->l_next);
}

/* The stub needs the library, and asks to be initialised first. */
bool load_and_adopt(const char *name, int mode) {
  size_t at = sizeof(ElfW(Ehdr));
  tables own = {.dynamic = {{DT_SYMTAB, {at + offsetof(tables, no_symbol)}},
                            {DT_STRTAB, {at + offsetof(tables, name)}},
                            {DT_STRSZ, {sizeof own.name}},
                            {DT_NEEDED, {0}},
                            {DT_INIT_ARRAY, {at + offsetof(tables, constructor)}},
                            {DT_INIT_ARRAYSZ, {sizeof own.constructor}},
                            {DT_FLAGS_1, {DF_1_INITFIRST}}},
                .constructor = adopt_what_follows};
  snprintf(own.name, sizeof own.name, "%s", name);
  int file = write_stub(&own, at, getpagesize());
  bool loaded = dlopen(path, mode) != NULL;
  close(file);
  return loaded;
}
