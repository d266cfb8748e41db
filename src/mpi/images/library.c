/* Lists the loaded libraries, and decides which of them each rank gets to itself. */
#include "library.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

library *program;
const char *shared_by_request;

/* What a process can have only one of. docs/mpi.md repeats this list. */
static const char always_shared[] =
    "ld-linux-x86-64:ld-linux-aarch64:libc:libm:libmvec:libdl:libpthread:librt:libutil:libresolv:libanl:libgcc_s:"
    "libomp:libiomp5:libasan:libubsan:liblsan:libtsan:libclang_rt:"
    "libtierfold:libtierfold_endpoints:libtierfold_mpi:libmpi:libmpich:"
    "libcuda:libnvidia-ml:libamdhip64:libhsa-runtime64";

static bool is_listed(const library *self, const char *list) {
  while (list && *list) {
    size_t length = strcspn(list, ":");
    if (strncmp(self->name, list, length) == 0 && (self->name[length] == '\0' || self->name[length] == '.'))
      return true;
    list += length + (list[length] == ':');
  }
  return false;
}

library *library_named(const char *name) {
  library *it = program;
  while (it && !is_listed(it, name)) it = it->next;
  return it;
}

library *library_at(const void *address) {
  library *it = program;
  while (it && (uintptr_t)address - (uintptr_t)it->base >= it->size) it = it->next;
  return it;
}

static ElfW(Dyn) * find_entry(const library *self, ElfW(Sxword) tag) {
  ElfW(Dyn) *entry = self->map->l_ld;
  while (entry->d_tag != DT_NULL && entry->d_tag != tag) entry++;
  return entry->d_tag == DT_NULL ? NULL : entry;
}

size_t dynamic_value(const library *self, ElfW(Sxword) tag) {
  const ElfW(Dyn) *entry = find_entry(self, tag);
  return entry ? entry->d_un.d_val : 0;
}

/* The loader has turned some of the offsets into addresses. */
size_t dynamic_offset(const library *self, ElfW(Sxword) tag) {
  size_t value = dynamic_value(self, tag);
  return value >= (uintptr_t)self->base ? value - (uintptr_t)self->base : value;
}

static const char *string_at(const library *self, size_t offset) {
  return self->base + dynamic_offset(self, DT_STRTAB) + offset;
}

const ElfW(Phdr) * find_segment(const library *self, ElfW(Word) type) {
  for (int i = 0; i < self->segment_count; i++)
    if (self->segments[i].p_type == type) return &self->segments[i];
  return NULL;
}

void refuse_library(const library *self, const char *reason) {
  give_up("%s cannot be copied for each rank: %s.\nRun one rank to a process%s%s.",
          self == program ? program_invocation_name : self->map->l_name, reason,
          self == program ? "" : ", or, if the ranks may share its state, add --share ",
          self == program ? "" : self->name);
}

void overwrite(void *place, uintptr_t value) {
  size_t within = (uintptr_t)place % (size_t)getpagesize();
  if (mprotect((char *)place - within, within + sizeof value, PROT_READ | PROT_WRITE) != 0)
    refuse_library(library_at(place), strerror(errno));
  memcpy(place, &value, sizeof value);
}

static int read_segments(struct dl_phdr_info *info, size_t size, void *result) {
  (void)size;
  library *self = result;
  if (info->dlpi_addr != self->map->l_addr || info->dlpi_name != self->map->l_name) return 0;
  self->segments = info->dlpi_phdr;
  self->segment_count = info->dlpi_phnum;
  self->tls_module = info->dlpi_tls_modid;
  for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
    if (segment->p_type == PT_LOAD) self->size = segment->p_vaddr + segment->p_memsz;
  return 1;
}

static library *describe(struct link_map *map) {
  library *self = allocate(sizeof *self);
  self->map = map;
  self->base = (char *)map->l_addr; /* NOLINT(performance-no-int-to-ptr) */
  dl_iterate_phdr(read_segments, self);
  self->name = find_entry(self, DT_SONAME) ? string_at(self, dynamic_value(self, DT_SONAME)) : basename(map->l_name);
  return self;
}

static void find_needs(library *self) {
  size_t count = 0;
  for (const ElfW(Dyn) *entry = self->map->l_ld; entry->d_tag != DT_NULL; entry++) count++;
  library **need = self->needs = allocate((count + 1) * sizeof(library *));
  for (const ElfW(Dyn) *entry = self->map->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag != DT_NEEDED) continue;
    const char *name = basename(string_at(self, entry->d_un.d_val));
    library *it = program;
    while (it && strcmp(it->name, name) != 0 && strcmp(basename(it->map->l_name), name) != 0) it = it->next;
    if (it) *need++ = it;
  }
}

static void share_with_needs(library *self) {
  self->must_be_shared = true;
  for (library **need = self->needs; *need; need++)
    if (!(*need)->must_be_shared && !(*need)->is_private) share_with_needs(*need);
}

/* What only shared libraries need, and what LD_PRELOAD brought, is never reached. */
static void make_private_with_needs(library *self) {
  if (self->must_be_shared || self->is_private) return;
  self->is_private = true;
  for (library **need = self->needs; *need; need++) make_private_with_needs(*need);
}

static void choose_private(library *root) {
  /* Memory that libc has allocated is freed by the ranks, and the other way round. */
  library *allocator = library_at((void *)malloc);
  if (allocator == program && job.count > 1) refuse_library(program, "it defines malloc, which must be in a library");
  /* A shared library uses the originals of those that it needs, and only the program's originals have been started. */
  for (library *it = root; it; it = it->next)
    if (is_listed(it, shared_by_request) || (root != program && is_listed(it, always_shared))) share_with_needs(it);
  for (library *it = root; it; it = it->next)
    it->must_be_shared = it != program && (it->must_be_shared || it == allocator || is_listed(it, always_shared));
  make_private_with_needs(root);
  for (library *it = root; it; it = it->next) it->must_be_shared = !it->is_private;
}

static functions functions_of(const library *self, ElfW(Sxword) array, ElfW(Sxword) bytes) {
  return (functions){dynamic_value(self, array), dynamic_value(self, bytes) / sizeof(void *)};
}

static void do_nothing(void) {}

/* Keeps the loader from running the original's constructors and destructors. */
static void disarm(library *self) {
  for (ElfW(Dyn) *entry = self->map->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_INIT_ARRAYSZ || entry->d_tag == DT_FINI_ARRAYSZ) overwrite(&entry->d_un, 0);
    if (entry->d_tag == DT_INIT || entry->d_tag == DT_FINI)
      overwrite(&entry->d_un, (uintptr_t)do_nothing - (uintptr_t)self->base);
  }
}

static void prepare_for_copying(library *self) {
  if (!self->base)
    give_up("%s is not position-independent, so it cannot be several ranks: link it with -pie",
            program_invocation_name);
  self->path = self == program ? "/proc/self/exe" : realpath(self->map->l_name, NULL);
  if (!self->path) refuse_library(self, strerror(errno));
  self->init = dynamic_value(self, DT_INIT);
  self->fini = dynamic_value(self, DT_FINI);
  self->preinit_array = functions_of(self, DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
  self->init_array = functions_of(self, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
  self->fini_array = functions_of(self, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);
  record_fixups(self);
}

void adopt_libraries(struct link_map *root) {
  static library *last;
  library *first = NULL;
  for (struct link_map *map = root; map; map = map->l_next) {
    library *added = describe(map);
    if (!first) first = added;
    if (last) last->next = added;
    if (!program) program = added;
    last = added;
  }
  if (!first) return;
  for (library *it = first; it; it = it->next) {
    find_needs(it);
    it->images = allocate(job.count * sizeof *it->images);
  }
  choose_private(first);
  for (library *it = first; it; it = it->next) {
    if (!it->is_private) continue;
    if (job.count > 1) prepare_for_copying(it);
    if (first == program)
      it->images[0] = (image){it, it->base, .constructed = true};
    else
      disarm(it);
  }
}
