/* A rank's images of the private libraries. */
#ifndef TIERFOLD_MPI_IMAGE_H
#define TIERFOLD_MPI_IMAGE_H

#include "library.h"

/* Maps and relocates a library for a rank, with all that it refers to, unless that has been done. No constructor runs.
 * One thread at a time may call it. */
void load_image(const rank *owner, library *original);

/* Runs the constructors of the calling rank's image that have not run, after those of the images that it needs. */
void construct_image(library *original);

/* Runs the destructors of the images that the calling rank has constructed, the latest first. */
void destroy_images(void);

/* Gives the calling thread its rank's initial thread-local values, which may point to globals. */
void start_thread_locals(void);

/* The library of which one of the rank's images holds an address, or NULL. */
library *original_at(const rank *owner, const void *address);

/* Where a rank has what is at this address of an original. Any other address is returned as it is. */
void *own_address(const rank *owner, void *address);

/* ---- variables.c: those of libc that a program uses as its own ---- */

/* Before the rank has any image. */
void make_variables(rank *owner);

/* The rank's variable, if the address is one of the first rank's; or else the same address. */
uintptr_t own_variable(const rank *owner, uintptr_t address);

/* After all ranks have their images of the program. */
void fill_variables(void);

#endif
