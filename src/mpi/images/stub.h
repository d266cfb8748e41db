/* Libraries with no code, made in memory, through which we ask two things of the dynamic loader. One thread at a time
 * may use them. */
#ifndef TIERFOLD_MPI_STUB_H
#define TIERFOLD_MPI_STUB_H

#include "library.h"

/* Reserves the addresses for an image. The loader takes them for a library with the original's tables, so exceptions,
 * dladdr() and debuggers find their way through the image. */
char *reserve_image(const library *original);

/* Loads a library and those that it needs, and calls adopt_libraries() on them before any constructor. After a failure
 * dlerror() says why. */
bool load_and_adopt(const char *name, int mode);

#endif
