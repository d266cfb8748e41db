/* Variables that a library defines and a program uses as its own.
 *
 * An image reaches a library's variable in one of two ways: through a slot that holds its address, or, in a program
 * compiled without -fPIC, in a place of its own that the loader has copied the variable to. */
#include "image.h"

#include <errno.h>
#include <string.h>

/* The members of libc_variables. */
#define FOR_EACH_VARIABLE(DO) DO(optind) DO(opterr) DO(optopt) DO(optarg) DO(input)

void make_variables(rank *owner) {
  const libc_variables *first = &job.ranks[0]->variables;
#define MAKE(name) *(owner->variables.name = allocate(sizeof(void *))) = *first->name;
  FOR_EACH_VARIABLE(MAKE)
}

uintptr_t own_variable(const rank *owner, uintptr_t address) {
#define FIND(name)                                                                                                     \
  if (address == (uintptr_t)job.ranks[0]->variables.name) return (uintptr_t)owner->variables.name;
  if (owner->index > 0) {
    FOR_EACH_VARIABLE(FIND)
  }
  return address;
}

/* A private library's variable starts as it is in the rank's image. A shared library's has lain unused since the
 * program took it over, so its value is in the first rank's program. */
static void copy_variable(const char *name, size_t offset, size_t size) {
  void *source = next_definition(program, name, NULL);
  for (int i = 1; i < job.count; i++) {
    const void *own = own_address(job.ranks[i], source);
    memcpy(program->images[i].base + offset, own == source ? program->base + offset : own, size);
  }
}

void fill_variables(void) {
  const libc_variables *first = &job.ranks[0]->variables;
  for_each_copied_variable(copy_variable);
  for (int i = 1; i < job.count; i++) {
    rank *owner = job.ranks[i];
#define MOVE(name)                                                                                                     \
  if (library_at(first->name) == program)                                                                              \
    free(owner->variables.name), owner->variables.name = own_address(owner, first->name);
    FOR_EACH_VARIABLE(MOVE)
    *owner->variables.input = fopen("/dev/null", "re");
    if (!*owner->variables.input) give_up("cannot open /dev/null for %d ranks: %s", job.count, strerror(errno));
  }
}
