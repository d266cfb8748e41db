/* dlopen() and its kin, as private libraries see them. A handle is the original's, and a symbol is moved into the
 * calling rank's image. Only their calls are redirected, so the host's MPI and GPU drivers load plug-ins as ever. */
#include "image.h"
#include "stub.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t loading = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

static void *handle_of(const library *original) {
  return dlopen(original == program ? NULL : original->map->l_name, RTLD_NOW | RTLD_NOLOAD);
}

static void *look_up(void *handle, const char *name, const char *version) {
  return version ? dlvsym(handle, name, version) : dlsym(handle, name);
}

void *next_definition(const library *after, const char *name, const char *version) {
  for (library *it = after->next; it; it = it->next) {
    void *handle = handle_of(it), *found = handle ? look_up(handle, name, version) : NULL;
    if (found && library_at(found) == it) return found;
  }
  return look_up(RTLD_NEXT, name, version);
}

/* The loader would look in the folders that the caller names, and takes us for the caller. */
static const char *locate(const library *caller, const char *name, char path[PATH_MAX]) {
  static const char origin[] = "$ORIGIN/";
  if (caller && strncmp(name, origin, strlen(origin)) == 0 && realpath(caller->path, path)) {
    char *file = basename(path);
    snprintf(file, PATH_MAX - (file - path), "%s", name + strlen(origin));
    return path;
  }
  if (*name == '/') return name;
  if (strchr(name, '/')) { /* the loader knows a library by its name, and each rank has its own working folder */
    size_t used = getcwd(path, PATH_MAX) ? strlen(path) : 0;
    return used && snprintf(path + used, PATH_MAX - used, "/%s", name) < (int)(PATH_MAX - used) ? path : name;
  }
  Dl_serinfo counts;
  void *handle = caller ? handle_of(caller) : NULL;
  if (!handle || dlinfo(handle, RTLD_DI_SERINFOSIZE, &counts) != 0) return name;
  Dl_serinfo *folders = memcpy(allocate(counts.dls_size + sizeof counts), &counts, sizeof counts);
  bool found = false;
  dlinfo(handle, RTLD_DI_SERINFO, folders);
  for (const Dl_serpath *it = folders->dls_serpath; !found && it < folders->dls_serpath + folders->dls_cnt; it++)
    found = snprintf(path, PATH_MAX, "%s/%s", it->dls_name, name) < PATH_MAX && access(path, R_OK) == 0;
  free(folders);
  return found ? path : name;
}

static void *open_original(const library *caller, const char *name, int mode) {
  char path[PATH_MAX];
  void *handle = strchr(name, '/') ? NULL : dlopen(name, mode | RTLD_NOLOAD);
  if (handle) return handle;
  name = locate(caller, name, path);
  handle = dlopen(name, mode | RTLD_NOLOAD);
  if (handle || mode & RTLD_NOLOAD) return handle;
  return load_and_adopt(name, mode) ? dlopen(name, mode | RTLD_NOLOAD) : NULL;
}

static void *open_for_rank(const char *name, int mode) {
  if (!name || !*name) return dlopen(name, mode);
  pthread_mutex_lock(&this_rank->constructing);
  pthread_mutex_lock(&loading);
  void *handle = open_original(original_at(this_rank, __builtin_return_address(0)), name, mode);
  library *original = handle ? library_at(((struct link_map *)handle)->l_ld) : NULL;
  if (original && original->is_private && mode & RTLD_NOLOAD && !original->images[this_rank->index].base)
    handle = original = NULL; /* only other ranks have opened it */
  if (original) load_image(this_rank, original);
  pthread_mutex_unlock(&loading);
  if (original) construct_image(original); /* which may wait for other ranks */
  pthread_mutex_unlock(&this_rank->constructing);
  return handle;
}

/* An image lasts as long as its rank. */
static int close_for_rank(void *handle) {
  (void)handle;
  return 0;
}

static void *find_symbol(const void *from, void *handle, const char *name, const char *version) {
  const library *caller = original_at(this_rank, from);
  void *found = handle == RTLD_NEXT && caller ? next_definition(caller, name, version) : look_up(handle, name, version);
  if (!found && handle == RTLD_DEFAULT && caller) found = look_up(handle_of(caller), name, version);
  void *replacement = replacement_for(name);
  if (found && replacement && !original_at(this_rank, own_address(this_rank, found))) return replacement;
  return own_address(this_rank, found);
}

static void *symbol_for_rank(void *handle, const char *name) {
  return find_symbol(__builtin_return_address(0), handle, name, NULL);
}

static void *version_for_rank(void *handle, const char *name, const char *version) {
  return find_symbol(__builtin_return_address(0), handle, name, version);
}

void *replacement_for(const char *name) {
  static const struct {
    const char *name;
    void *function;
  } replacements[] = {
      {"dlopen", open_for_rank},          {"dlclose", close_for_rank},           {"dlsym", symbol_for_rank},
      {"dlvsym", version_for_rank},       {"pthread_key_create", create_key},    {"__pthread_key_create", create_key},
      {"pthread_key_delete", delete_key}, {"pthread_getspecific", get_specific}, {"pthread_setspecific", set_specific}};
  for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++)
    if (strcmp(name, replacements[i].name) == 0) return replacements[i].function;
  return NULL;
}
