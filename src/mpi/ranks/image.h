/* Copies of the running program, each with its own globals. */
#ifndef TIERFOLD_MPI_IMAGE_H
#define TIERFOLD_MPI_IMAGE_H

#include "rank.h"

#include <link.h>

/* The program's layout. Addresses count from the start of an image. */
extern struct program {
  char *image; /* the first rank's */
  size_t size;
  const ElfW(Rela) * relocations;
  size_t relocation_count;
  const ElfW(Sym) * symbols;
  size_t constructors, constructor_count;
  size_t tls, tls_initialized, tls_size;
} program;

/* Fills in the first two members. */
void find_program(void);

/* Fills in the rest, and loads an image for each rank but the first. No constructor runs. */
void load_images(void);

bool image_holds(const char *image, const void *address);

/* variables.c: gives those images their own copies of some variables of the C and C++ libraries. */
void separate_variables(void);

/* Gives the calling thread the initial thread-local values of an image, which may point to its globals. */
void start_thread_locals(const char *image);

#endif
