/* The program and its shared libraries, as the dynamic loader has loaded them. Here the program is a library too.
 *
 * A library is shared by the ranks of a process, or private. Of a private one each rank has an image: the same file at
 * another address, with data of its own. The loader binds symbols only once, in the original. An image repeats those
 * bindings, with each address moved into the same rank's image of the library that it points to. */
#ifndef TIERFOLD_MPI_LIBRARY_H
#define TIERFOLD_MPI_LIBRARY_H

#include "../ranks/rank.h"

#include <link.h>

typedef struct library library;

/* A word that the loader has filled in. */
typedef struct fixup {
  size_t offset;
  library *target; /* the private library that it points into, or NULL */
  uintptr_t value; /* from the start of that */
} fixup;

typedef struct image {
  library *of;
  _Atomic(char *) base; /* NULL until the rank needs it */
  bool constructed;
  struct image *earlier; /* in the order of construction */
} image;

/* The offset of an array of functions, and their number. */
typedef struct functions {
  size_t at, count;
} functions;

struct library {
  _Atomic(library *) next; /* in the order of loading */
  struct link_map *map;
  const char *name, *path;
  char *base;
  size_t size;
  const ElfW(Phdr) * segments;
  int segment_count;
  library **needs; /* ends with NULL */
  bool must_be_shared;
  atomic_bool is_private;

  /* Of a private library. */
  image *images; /* by the rank's index */
  fixup *fixups;
  size_t fixup_count;
  size_t init, fini; /* 0 for none */
  functions preinit_array, init_array, fini_array;
  size_t tls_module;
  atomic_bool tls_has_addresses;
};

/* ---- library.c ---- */

/* The first of the list. */
extern library *program;

/* Lists what the loader has mapped from `root` on, and decides what is private. All of that must have been relocated,
 * and no constructor may have run. The first call is for the program, whose originals become the first rank's images.
 * Later originals never run. */
void adopt_libraries(struct link_map *root);

/* The names that `tierfold-mpirun --share` gave, with colons between them; or NULL. */
extern const char *shared_by_request;

/* The library whose original holds an address, or NULL. */
library *library_at(const void *address);

/* NULL if none is loaded. "libz" finds libz.so.1. */
library *library_named(const char *name);

/* An entry of the dynamic section, as a number or as an offset in the library; 0 if it is missing. */
size_t dynamic_value(const library *self, ElfW(Sxword) tag);
size_t dynamic_offset(const library *self, ElfW(Sxword) tag);

const ElfW(Phdr) * find_segment(const library *self, ElfW(Word) type);

/* Writes a word of an original, even where the loader has made it read-only. */
void overwrite(void *place, uintptr_t value);

/* Ends the job, and names the library and the remedy. */
_Noreturn void refuse_library(const library *self, const char *reason);

/* ---- fixups.c ---- */

void record_fixups(library *self);

/* Calls `copy` for each variable that the loader has copied into the program from a library. */
void for_each_copied_variable(void (*copy)(const char *name, size_t offset, size_t size));

/* Whether a private library uses a symbol, of another library, whose name begins so. */
bool is_imported(const char *prefix);

/* ---- keys.c: pthread_key_create() and its kin ---- */

int create_key(pthread_key_t *key, void (*run)(void *));
int delete_key(pthread_key_t key);
void *get_specific(pthread_key_t key);
int set_specific(pthread_key_t key, const void *value);

/* ---- loading.c ---- */

/* What private libraries call in place of the function of this name, or NULL. */
void *replacement_for(const char *name);

/* As dlvsym(RTLD_NEXT) from an original. `version` may be NULL. */
void *next_definition(const library *after, const char *name, const char *version);

#endif
