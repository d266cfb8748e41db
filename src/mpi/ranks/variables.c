/* Variables that the C and C++ libraries define and a program uses as its own.
 *
 * An image reaches a library's variable in one of two ways: through a slot that holds its address, or, if it was
 * compiled without -fPIC, in a place of its own that the loader has copied the variable to. */
#include "image.h"

#include <errno.h>
#include <string.h>

typedef struct variable {
  const char *name;
  void *first; /* the first rank's, or NULL in a program without C++ */
  size_t size;
} variable;

/* The C++ streams hold their formatting state, and a pointer to a buffer that the copies go on sharing. */
enum { OPTIND, OPTERR, OPTOPT, OPTARG, STDIN, COUT, CERR, CLOG, VARIABLES };
static variable variables[VARIABLES] = {{.name = "optind"},    {.name = "opterr"},   {.name = "optopt"},
                                        {.name = "optarg"},    {.name = "stdin"},    {.name = "_ZSt4cout"},
                                        {.name = "_ZSt4cerr"}, {.name = "_ZSt4clog"}};

static void find_variables(void) {
  /* std::ios_base::Init::Init(), which older libraries leave to the program's constructors. */
  void (*construct_streams)(void *) = dlsym(RTLD_DEFAULT, "_ZNSt8ios_base4InitC1Ev");
  if (construct_streams) construct_streams(&(char){0});
  for (variable *v = variables; v < variables + VARIABLES; v++) {
    Dl_info unused;
    ElfW(Sym) *symbol = NULL;
    v->first = dlsym(RTLD_DEFAULT, v->name);
    if (v->first && dladdr1(v->first, &unused, (void **)&symbol, RTLD_DL_SYMENT) && symbol) v->size = symbol->st_size;
  }
}

static void *own_copy(const variable *v, char *image) {
  if (image_holds(program.image, v->first)) return image + ((char *)v->first - program.image);
  return v->size ? memcpy(allocate(v->size), v->first, v->size) : NULL;
}

static void relocate(char *image, void *own[VARIABLES]) {
  for (size_t i = 0; i < program.relocation_count; i++) {
    const ElfW(Rela) *relocation = &program.relocations[i];
    if (ELF64_R_SYM(relocation->r_info) == STN_UNDEF) continue;
    const ElfW(Sym) *symbol = &program.symbols[ELF64_R_SYM(relocation->r_info)];
    char *place = image + relocation->r_offset;
    /* The loader copied from the library, where a variable has lain unused since the first image took it over. */
    if (symbol->st_shndx != SHN_UNDEF && symbol->st_value == relocation->r_offset) {
      memcpy(place, program.image + relocation->r_offset, symbol->st_size);
      continue;
    }
    for (int v = 0; v < VARIABLES; v++)
      if (own[v] && memcmp(place, &variables[v].first, sizeof(void *)) == 0) memcpy(place, &own[v], sizeof(void *));
  }
}

void separate_variables(void) {
  find_variables();
  for (int i = 1; i < job.count; i++) {
    rank *self = job.ranks[i];
    void **own = self->own_variables = allocate(VARIABLES * sizeof *own);
    for (int v = 0; v < VARIABLES; v++) own[v] = own_copy(&variables[v], self->image);
    relocate(self->image, own);
    self->variables = (libc_variables){own[OPTIND], own[OPTERR], own[OPTOPT], own[OPTARG], own[STDIN]};
    *self->variables.input = fopen("/dev/null", "re");
    if (!*self->variables.input) give_up("cannot open /dev/null for %d ranks: %s", job.count, strerror(errno));
  }
}
