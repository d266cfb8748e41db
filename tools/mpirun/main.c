/* tierfold-mpirun: checks that tierfold-mpicc built a program, tells it how many ranks to be, and becomes it. Several
 * programs need a process each, so for those it becomes a real mpiexec, which starts it again for each. */
#include "mpi/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sched.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BAD_USAGE = 2, CANNOT_RUN = 126, NOT_FOUND = 127 };

static const char usage[] =
    "usage: tierfold-mpirun -n RANKS [--share LIBRARY]... PROGRAM [ARGUMENT...] [: -n ...]...\n";
static const char help[] = "Runs a program built by tierfold-mpicc as RANKS threads of one process.\n"
                           "Under mpiexec, the ranks of all its processes form one MPI_COMM_WORLD.\n"
                           "So do those of several programs, with a colon between each two.\n\n"
                           "  -n, -np RANKS    the number of ranks in this process\n"
                           "  --share LIBRARY  one copy of this library, such as libz, serves all those ranks\n"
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

static long read_count(const char *text) {
  char *end = NULL;
  long count = strtol(text, &end, 10);
  if (*end || count < 1 || count > TIER_EP_MAX_ENDPOINTS)
    fail(BAD_USAGE, "the number of ranks must be from 1 to %d, not '%s'", TIER_EP_MAX_ENDPOINTS, text);
  return count;
}

/* Looks along PATH and then, as mpiexec does, in the current folder. */
static const char *locate(const char *name, char path[PATH_MAX]) {
  const char *folders = strchr(name, '/') ? NULL : getenv("PATH");
  while (folders && *folders) {
    int length = (int)strcspn(folders, ":");
    snprintf(path, PATH_MAX, "%.*s/%s", length, folders, name);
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

/* One program of the command line. */
typedef struct request {
  long ranks;
  char *shared;
  char **argv;
  const char *path;
  char found[PATH_MAX];
} request;

static void add_shared(request *self, const char *library) {
  char *earlier = self->shared;
  if (asprintf(&self->shared, "%s%s:", earlier ? earlier : "", basename(library)) < 0)
    fail(CANNOT_RUN, "out of memory");
  free(earlier);
}

/* Reads the words up to the next colon, and gives the place of that or of the final NULL. */
static char **read_request(char **word, request *self) {
  *self = (request){0};
  while (*word && **word == '-') {
    const char *option = *word++;
    if (strcmp(option, "--") == 0) break;
    if (strcmp(option, "--help") == 0 || strcmp(option, "-h") == 0) exit(printf("%s\n%s", usage, help) < 0);
    if (strcmp(option, "--version") == 0) exit(puts("tierfold-mpirun " TIER_VERSION) < 0);
    bool shares = strcmp(option, "--share") == 0;
    if (!shares && strcmp(option, "-n") != 0 && strcmp(option, "-np") != 0)
      fail(BAD_USAGE, "unknown option '%s'", option);
    if (!*word) fail(BAD_USAGE, "%s needs %s", option, shares ? "the name of a library" : "a number of ranks");
    if (shares)
      add_shared(self, *word++);
    else
      self->ranks = read_count(*word++);
  }
  for (self->argv = word; *word && strcmp(*word, ":") != 0;) word++;
  if (word == self->argv) fail(BAD_USAGE, "no program is named");
  if (!self->ranks) fail(BAD_USAGE, "-n is missing");

  self->path = locate(*self->argv, self->found);
  int file = open(self->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (file < 0) fail(errno == ENOENT ? NOT_FOUND : CANNOT_RUN, "%s: %s", self->path, strerror(errno));
  if (!makes_ranks(file)) fail(CANNOT_RUN, "%s is not a program that tierfold-mpicc linked", self->path);
  close(file);
  return word;
}

/* GNU's OpenMP runtime spins only this long where it has more threads than cores. A rank's copy sees just its own. */
static void shorten_spins(long ranks) {
  cpu_set_t cores;
  if (ranks == 1 || getenv("OMP_WAIT_POLICY") || sched_getaffinity(0, sizeof cores, &cores) != 0) return;
  const char *threads = getenv("OMP_NUM_THREADS");
  if (!threads || strtol(threads, NULL, 10) > CPU_COUNT(&cores) / ranks) setenv("GOMP_SPINCOUNT", "100", false);
}

static _Noreturn void become_program(const request *self) {
  char count[32];
  snprintf(count, sizeof count, "%ld", self->ranks);
  shorten_spins(self->ranks);
  const char *bind = getenv(BIND_VARIABLE);
  if (setenv(RANKS_VARIABLE, count, true) == 0 && (!self->shared || setenv(SHARED_VARIABLE, self->shared, true) == 0) &&
      (self->ranks == 1 || setenv(BIND_VARIABLE, BIND_VALUE, bind && !*bind) == 0))
    execv(self->path, self->argv);
  fail(CANNOT_RUN, "%s: %s", self->path, strerror(errno));
}

static _Noreturn void become_mpiexec(int argc, char **argv) {
  static char *const mpiexec[] = {MPIEXEC_WORDS NULL};
  if (!*mpiexec)
    fail(CANNOT_RUN, "several programs need a process each, and so an MPI to join them: build tierfold with one");
  char *self = realpath("/proc/self/exe", NULL), *const each[] = {"-n", "1", self};
  char **words = calloc(1, sizeof mpiexec + argc * (sizeof each + sizeof *argv)), **next = words;
  if (!self || !words) fail(CANNOT_RUN, "%s", strerror(errno));
  for (char *const *word = mpiexec; *word; word++) *next++ = *word;
  for (int i = 1; i < argc; i++) {
    if (i == 1 || strcmp(argv[i - 1], ":") == 0) next = mempcpy(next, each, sizeof each);
    *next++ = argv[i];
  }
  execvp(*words, words);
  fail(CANNOT_RUN, "several programs need %s: %s", *words, strerror(errno));
}

int main(int argc, char **argv) {
  static request first, other;
  char **end = read_request(argv + 1, &first);
  if (!*end) become_program(&first);
  while (*end) end = read_request(end + 1, &other);
  become_mpiexec(argc, argv);
}
