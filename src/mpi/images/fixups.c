/* Reads what the loader has written at a library's relocations, before the library's own code can change it. */
#include "library.h"

#include <string.h>

/* The kinds of relocation, and the tags of the packed relative ones, which an older <elf.h> lacks. */
#ifdef __aarch64__
enum {
  RELATIVE = R_AARCH64_RELATIVE,
  RESOLVED = R_AARCH64_IRELATIVE,
  ADDRESS = R_AARCH64_ABS64,
  DATA_SLOT = R_AARCH64_GLOB_DAT,
  CALL_SLOT = R_AARCH64_JUMP_SLOT,
  COPY = R_AARCH64_COPY,
  TLS_MODULE = R_AARCH64_TLS_DTPMOD,
  TLS_OFFSET = R_AARCH64_TLS_DTPREL,
  TLS_FIXED_OFFSET = R_AARCH64_TLS_TPREL,
  TLS_DESCRIPTOR = R_AARCH64_TLSDESC
};
#else
enum {
  RELATIVE = R_X86_64_RELATIVE,
  RESOLVED = R_X86_64_IRELATIVE,
  ADDRESS = R_X86_64_64,
  DATA_SLOT = R_X86_64_GLOB_DAT,
  CALL_SLOT = R_X86_64_JUMP_SLOT,
  COPY = R_X86_64_COPY,
  TLS_MODULE = R_X86_64_DTPMOD64,
  TLS_OFFSET = R_X86_64_DTPOFF64,
  TLS_FIXED_OFFSET = R_X86_64_TPOFF64,
  TLS_DESCRIPTOR = R_X86_64_TLSDESC
};
#endif
enum { NONE = 0, PACKED_BYTES = 35, PACKED = 36, WORD = sizeof(uintptr_t) };

typedef struct recording {
  library *self;
  size_t capacity;
  const ElfW(Sym) * symbols;
  const char *names;
  const ElfW(Phdr) * tls;
} recording;

static recording start_recording(library *self) {
  return (recording){self, 0, (const void *)(self->base + dynamic_offset(self, DT_SYMTAB)),
                     self->base + dynamic_offset(self, DT_STRTAB), find_segment(self, PT_TLS)};
}

static char *address_in(const library *self, size_t offset) {
  char *address = NULL;
  memcpy(&address, self->base + offset, WORD);
  return address;
}

static void add(recording *it, size_t offset, library *target, const void *address) {
  library *self = it->self;
  if (self->fixup_count == it->capacity) {
    it->capacity = 2 * it->capacity + 64;
    self->fixups = realloc(self->fixups, it->capacity * sizeof *self->fixups);
    if (!self->fixups) give_up("out of memory");
  }
  if (target && !target->is_private) target = NULL;
  self->fixups[self->fixup_count++] =
      (fixup){offset, target, (uintptr_t)address - (uintptr_t)(target ? target->base : 0)};
  if (it->tls && offset - it->tls->p_vaddr < it->tls->p_filesz) self->tls_has_addresses = true;
}

static void add_word(recording *it, size_t offset, library *target) {
  add(it, offset, target, address_in(it->self, offset));
}

static void add_symbol(recording *it, const ElfW(Rela) * relocation) {
  const ElfW(Sym) *symbol = &it->symbols[ELF64_R_SYM(relocation->r_info)];
  const char *name = it->names + symbol->st_name;
  size_t offset = relocation->r_offset;
  char *definition = address_in(it->self, offset) - relocation->r_addend;
  void *replacement = symbol->st_shndx == SHN_UNDEF ? replacement_for(name) : NULL;
  if (replacement) overwrite(it->self->base + offset, (uintptr_t)replacement);
  if (strcmp(name, "__gmon_start__") == 0) /* gprof starts once, in the first rank */
    add(it, offset, NULL, NULL);
  else if (definition == it->self->base + symbol->st_value) /* which may be just past the end, as _end is */
    add_word(it, offset, it->self);
  else
    add_word(it, offset, replacement ? NULL : library_at(definition));
}

/* A thread belongs to one rank, so its block of the original's thread-locals serves whichever image it runs. */
static void add_relocation(recording *it, const ElfW(Rela) * relocation) {
  size_t offset = relocation->r_offset;
  switch (ELF64_R_TYPE(relocation->r_info)) {
  case RELATIVE: add_word(it, offset, it->self); break;
  case RESOLVED: add_word(it, offset, library_at(address_in(it->self, offset))); break;
  case ADDRESS:
  case DATA_SLOT:
  case CALL_SLOT: add_symbol(it, relocation); break;
  case TLS_DESCRIPTOR: add_word(it, offset + WORD, NULL); __attribute__((fallthrough));
  case TLS_MODULE:
  case TLS_OFFSET:
  case TLS_FIXED_OFFSET: add_word(it, offset, NULL); break;
  case COPY:
  case NONE: break;
  default: refuse_library(it->self, "it has code that was compiled without -fPIC");
  }
}

/* An even entry is an offset. An odd one is a bitmap of the 63 words that follow. */
static void add_packed(recording *it) {
  const uintptr_t *entries = (const void *)(it->self->base + dynamic_offset(it->self, PACKED));
  size_t count = dynamic_value(it->self, PACKED_BYTES) / WORD;
  for (size_t i = 0, next = 0; i < count; i++) {
    bool is_bitmap = entries[i] & 1;
    if (!is_bitmap) next = entries[i];
    uintptr_t bits = is_bitmap ? entries[i] >> 1 : 1;
    for (int left = is_bitmap ? 63 : 1; left > 0; left--, bits >>= 1, next += WORD)
      if (bits & 1) add_word(it, next, it->self);
  }
}

static const ElfW(Rela) * table_of(const library *self, ElfW(Sxword) table, ElfW(Sxword) bytes, size_t *count) {
  *count = dynamic_value(self, bytes) / sizeof(ElfW(Rela));
  return (const void *)(self->base + dynamic_offset(self, table));
}

void record_fixups(library *self) {
  recording it = start_recording(self);
  size_t count = 0;
  const ElfW(Rela) *table = table_of(self, DT_RELA, DT_RELASZ, &count);
  for (size_t i = 0; i < count; i++) add_relocation(&it, &table[i]);
  table = table_of(self, DT_JMPREL, DT_PLTRELSZ, &count);
  for (size_t i = 0; i < count; i++) add_relocation(&it, &table[i]);
  add_packed(&it);
}

void for_each_copied_variable(void (*copy)(const char *name, size_t offset, size_t size)) {
  recording it = start_recording(program);
  size_t count = 0;
  const ElfW(Rela) *table = table_of(program, DT_RELA, DT_RELASZ, &count);
  for (size_t i = 0; i < count; i++) {
    const ElfW(Sym) *symbol = &it.symbols[ELF64_R_SYM(table[i].r_info)];
    if (ELF64_R_TYPE(table[i].r_info) == COPY) copy(it.names + symbol->st_name, table[i].r_offset, symbol->st_size);
  }
}

static bool table_imports(const recording *it, ElfW(Sxword) kind, ElfW(Sxword) bytes, const char *prefix) {
  size_t count = 0;
  const ElfW(Rela) *table = table_of(it->self, kind, bytes, &count);
  for (size_t i = 0; i < count; i++) {
    const ElfW(Sym) *symbol = &it->symbols[ELF64_R_SYM(table[i].r_info)];
    if (symbol->st_shndx == SHN_UNDEF && strncmp(it->names + symbol->st_name, prefix, strlen(prefix)) == 0) return true;
  }
  return false;
}

bool is_imported(const char *prefix) {
  for (library *self = program; self; self = self->next) {
    recording it = start_recording(self);
    if (self->is_private &&
        (table_imports(&it, DT_JMPREL, DT_PLTRELSZ, prefix) || table_imports(&it, DT_RELA, DT_RELASZ, prefix)))
      return true;
  }
  return false;
}
