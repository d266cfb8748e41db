/* tierfold-mpirun: checks that tierfold-mpicc built a program, tells it how many ranks to be, and becomes it. */
#include "mpi/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAD_USAGE = 2, CANNOT_RUN = 126, NOT_FOUND = 127 };

static const char usage[] = "usage: tierfold-mpirun -n RANKS PROGRAM [ARGUMENT...]\n";
static const char help[] = "Runs a program built by tierfold-mpicc as RANKS threads of one process.\n"
                           "Under mpiexec, the ranks of all its processes form one MPI_COMM_WORLD.\n\n"
                           "  -n, -np RANKS  the number of ranks in this process\n"
                           "  --help, --version\n";

__attribute__((format(printf, 2, 3))) static _Noreturn void fail(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("tierfold-mpirun: ", stderr);
  vfprintf(stderr, format, arguments);
  fprintf(stderr, "\n%s", status == BAD_USAGE ? usage : "");
  va_end(arguments);
  exit(status);
}

static void check_count(const char *text) {
  char *end = NULL;
  long count = strtol(text, &end, 10);
  if (*end || count < 1 || count > TIER_EP_MAX_ENDPOINTS)
    fail(BAD_USAGE, "the number of ranks must be from 1 to %d, not '%s'", TIER_EP_MAX_ENDPOINTS, text);
}

/* Looks along PATH and then, as mpiexec does, in the current folder. */
static const char *locate(const char *name) {
  static char path[PATH_MAX];
  const char *folders = strchr(name, '/') ? NULL : getenv("PATH");
  while (folders && *folders) {
    int length = (int)strcspn(folders, ":");
    snprintf(path, sizeof path, "%.*s/%s", length, folders, name);
    if (length > 0 && access(path, X_OK) == 0) return path;
    folders += length + (folders[length] == ':');
  }
  return name;
}

static bool read_at(int file, size_t offset, void *into, size_t bytes) {
  return pread(file, into, bytes, (off_t)offset) == (ssize_t)bytes;
}

static bool has_text_at(int file, size_t offset, const char *text) {
  char found[32];
  return read_at(file, offset, found, strlen(text)) && memcmp(found, text, strlen(text)) == 0;
}

/* Whether the file is a program that loads libtierfold_mpi ahead of libc. Any other would run as a single process. */
static bool makes_ranks(int file) {
  ElfW(Ehdr) header;
  ElfW(Shdr) dynamic = {0}, names;
  ElfW(Dyn) entry;
  if (!has_text_at(file, 0, ELFMAG) || !read_at(file, 0, &header, sizeof header)) return false;
  for (size_t i = 0; dynamic.sh_type != SHT_DYNAMIC; i++)
    if (i == header.e_shnum || !read_at(file, header.e_shoff + i * sizeof dynamic, &dynamic, sizeof dynamic))
      return false;
  if (!read_at(file, header.e_shoff + dynamic.sh_link * sizeof names, &names, sizeof names)) return false;
  for (size_t at = 0; at < dynamic.sh_size && read_at(file, dynamic.sh_offset + at, &entry, sizeof entry);
       at += sizeof entry) {
    if (entry.d_tag != DT_NEEDED) continue;
    if (has_text_at(file, names.sh_offset + entry.d_un.d_val, "libtierfold_mpi.so")) return true;
    if (has_text_at(file, names.sh_offset + entry.d_un.d_val, "libc.so")) break;
  }
  return false;
}

int main(int argc, char **argv) {
  const char *count = NULL;
  int at = 1;
  while (at < argc && argv[at][0] == '-') {
    const char *option = argv[at++];
    if (strcmp(option, "--") == 0) break;
    if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) return printf("%s\n%s", usage, help) < 0;
    if (strcmp(option, "--version") == 0) return puts("tierfold-mpirun " TIER_VERSION) < 0;
    if (strcmp(option, "-n") != 0 && strcmp(option, "-np") != 0) fail(BAD_USAGE, "unknown option '%s'", option);
    if (at == argc) fail(BAD_USAGE, "%s needs a number of ranks", option);
    check_count(count = argv[at++]);
  }
  if (at == argc) fail(BAD_USAGE, "no program is named");
  if (!count) fail(BAD_USAGE, "-n is missing");

  const char *path = locate(argv[at]);
  int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) fail(errno == ENOENT ? NOT_FOUND : CANNOT_RUN, "%s: %s", path, strerror(errno));
  if (!makes_ranks(file)) fail(CANNOT_RUN, "%s is not a program that tierfold-mpicc linked", path);
  if (setenv(RANKS_VARIABLE, count, true) == 0) execv(path, argv + at);
  fail(CANNOT_RUN, "%s: %s", path, strerror(errno));
}
