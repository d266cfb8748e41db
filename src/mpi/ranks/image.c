/* Loads the program again, once for each further rank. dlopen() loads one file only once, so each gets a memory file.
 *
 * The code of a position-independent executable reaches its globals relative to itself, so each image has its own. It
 * reaches thread-locals at fixed offsets from the thread pointer, in the block that every thread has for the first
 * image. A thread belongs to one rank, so that block serves whichever image it runs. */
#include "image.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct program program;

/* The program's file, mapped privately so that its headers can be edited. */
typedef struct original {
  int fd;
  char *bytes, *path;
  size_t size;
  ElfW(Phdr) * segments;
  int segment_count;
  size_t read_only_size; /* the start of the file, which all images share */
  bool loader_needs_code;
} original;

static int describe_first(struct dl_phdr_info *info, size_t size, void *result) {
  (void)size;
  *(struct dl_phdr_info *)result = *info;
  return 1;
}

static struct dl_phdr_info first_image(void) {
  struct dl_phdr_info info;
  dl_iterate_phdr(describe_first, &info);
  return info;
}

void find_program(void) {
  struct dl_phdr_info info = first_image();
  program.image = (char *)info.dlpi_addr; /* NOLINT(performance-no-int-to-ptr) */
  for (const ElfW(Phdr) *segment = info.dlpi_phdr; segment < info.dlpi_phdr + info.dlpi_phnum; segment++)
    if (segment->p_type == PT_LOAD) program.size = segment->p_vaddr + segment->p_memsz;
}

bool image_holds(const char *image, const void *address) {
  return address && (uintptr_t)address - (uintptr_t)image < program.size;
}

void start_thread_locals(const char *image) {
  if (image != program.image && program.tls_initialized > 0)
    memcpy(first_image().dlpi_tls_data, image + program.tls, program.tls_initialized);
}

static size_t page_start(size_t offset) { return offset - offset % (size_t)getpagesize(); }

/* Whether the loader has to call the program's code, to resolve an indirect function. */
static bool has_resolvers(const ElfW(Rela) * relocations, size_t count) {
#ifdef __aarch64__
  enum { RESOLVED = R_AARCH64_IRELATIVE };
#else
  enum { RESOLVED = R_X86_64_IRELATIVE };
#endif
  for (size_t i = 0; i < count; i++)
    if (ELF64_R_TYPE(relocations[i].r_info) == RESOLVED) return true;
  return false;
}

/* Notes the tables, and makes the file a library whose constructors dlopen() does not run. */
static void edit_dynamic_section(original *file, ElfW(Dyn) * entry) {
  size_t calls = 0, call_count = 0;
  for (; entry->d_tag != DT_NULL; entry++) {
    ElfW(Xword) *value = &entry->d_un.d_val;
    switch (entry->d_tag) {
    case DT_RELA: program.relocations = (const void *)(program.image + *value); break;
    case DT_RELASZ: program.relocation_count = *value / sizeof(ElfW(Rela)); break;
    case DT_JMPREL: calls = *value; break;
    case DT_PLTRELSZ: call_count = *value / sizeof(ElfW(Rela)); break;
    case DT_INIT: entry->d_tag = DT_CHECKSUM; break; /* which the loader ignores; _init() only starts gprof */
    case DT_SYMTAB: program.symbols = (const void *)(program.image + *value); break;
    case DT_INIT_ARRAY: program.constructors = *value; break;
    case DT_INIT_ARRAYSZ: program.constructor_count = *value / sizeof(void *), *value = 0; break;
    case DT_PREINIT_ARRAYSZ: *value = 0; break;
    case DT_FLAGS_1: *value &= ~(ElfW(Xword))DF_1_PIE; break;
    case DT_TEXTREL: file->read_only_size = 0, file->loader_needs_code = true; break;
    default: break;
    }
  }
  file->loader_needs_code |= has_resolvers(program.relocations, program.relocation_count) ||
                             has_resolvers((const void *)(program.image + calls), call_count);
}

static void edit_segments(original *file) {
  for (ElfW(Phdr) *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
    if (segment->p_type == PT_LOAD && segment->p_flags & PF_W && segment->p_offset < file->read_only_size)
      file->read_only_size = page_start(segment->p_offset);
    if (segment->p_type == PT_DYNAMIC) edit_dynamic_section(file, (void *)(file->bytes + segment->p_offset));
    if (segment->p_type == PT_TLS) {
      program.tls = segment->p_vaddr;
      program.tls_initialized = segment->p_filesz;
      program.tls_size = segment->p_memsz;
    }
    /* separate_variables() writes to what would turn read-only. */
    if (segment->p_type == PT_TLS || segment->p_type == PT_GNU_RELRO) segment->p_type = PT_NULL;
  }
}

static original open_original(void) {
  struct stat facts;
  original file = {.fd = open("/proc/self/exe", O_RDONLY | O_CLOEXEC), .path = realpath("/proc/self/exe", NULL)};
  if (file.fd < 0 || fstat(file.fd, &facts) != 0) give_up("cannot read /proc/self/exe: %s", strerror(errno));
  file.size = file.read_only_size = facts.st_size;
  file.bytes = mmap(NULL, file.size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file.fd, 0);
  if (file.bytes == MAP_FAILED) give_up("cannot map the program: %s", strerror(errno));
  ElfW(Ehdr) *header = (void *)file.bytes;
  if (header->e_type != ET_DYN)
    give_up("%s is not position-independent, so it cannot be several ranks: link it with -pie",
            program_invocation_name);
  file.segments = (void *)(file.bytes + header->e_phoff);
  file.segment_count = header->e_phnum;
  header->e_shoff = header->e_shnum = header->e_shstrndx = 0; /* a copy has no sections */
  edit_segments(&file);
  return file;
}

/* Maps code and constants from the original again, so that all ranks share them in memory and in the caches. */
static void share_read_only_part(const original *file, char *image, int copy) {
  if (file->read_only_size == 0) return;
  for (const ElfW(Phdr) *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
    if (segment->p_type != PT_LOAD || segment->p_flags & PF_W) continue;
    size_t start = page_start(segment->p_vaddr), length = segment->p_vaddr + segment->p_filesz - start;
    int access = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    off_t offset = (off_t)page_start(segment->p_offset);
    if (mmap(image + start, length, access, MAP_PRIVATE | MAP_FIXED, file->fd, offset) == MAP_FAILED)
      give_up("cannot map the program's code: %s", strerror(errno));
  }
  fallocate(copy, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, (off_t)file->read_only_size);
}

/* The loader reads its tables, which are in the first segment, and the writable data. The rest can stay a hole. */
static int copy_to_memory(const original *file) {
  int copy = memfd_create("tierfold-rank", MFD_CLOEXEC);
  bool good = copy >= 0 && ftruncate(copy, (off_t)file->size) == 0;
  for (const ElfW(Phdr) *segment = file->segments; segment < file->segments + file->segment_count; segment++) {
    if (segment->p_type != PT_LOAD) continue;
    if (segment->p_offset > 0 && !(segment->p_flags & PF_W) && !file->loader_needs_code) continue;
    for (size_t at = segment->p_offset, end = at + segment->p_filesz; good && at < end;) {
      ssize_t written = pwrite(copy, file->bytes + at, end - at, (off_t)at);
      good = written > 0;
      at += written;
    }
  }
  if (!good) give_up("cannot copy the program for %d ranks: %s", job.count, strerror(errno));
  return copy;
}

static char *load_image(const original *file, int copy) {
  char path[64];
  struct link_map *map = NULL;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", job.pid, copy);
  void *library = dlopen(path, RTLD_LAZY);
  if (!library || dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
    give_up("cannot load the program for %d ranks: %s", job.count, dlerror());
  if (file->path) { /* where debuggers and backtraces find the symbols */
    free(map->l_name);
    map->l_name = strdup(file->path);
  }
  char *image = (char *)map->l_addr; /* NOLINT(performance-no-int-to-ptr) */
  share_read_only_part(file, image, copy);
  return image;
}

void load_images(void) {
  original file = open_original();
  /* dlopen() also knows a library by its path, so no descriptor's number may come up twice. */
  int *copies = allocate(job.count * sizeof *copies);
  for (int i = 1; i < job.count; i++) {
    copies[i] = copy_to_memory(&file);
    job.ranks[i]->image = load_image(&file, copies[i]);
  }
  ((void (*)(void))_r_debug.r_brk)(); /* NOLINT(performance-no-int-to-ptr): a debugger then reads the last name too */
  for (int i = 1; i < job.count; i++) close(copies[i]);
  free(copies);
  free(file.path);
  munmap(file.bytes, file.size);
  close(file.fd);
}
