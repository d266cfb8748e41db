/* Writes beside the destination, and renames over it at the end. */
#include "output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocate.h"
#include "message.h"
#include "progress.h"

enum { MOST_LINKS = 40 };

static char draft_path[PATH_MAX];
static volatile sig_atomic_t draft_exists;

bool has_extension(const char *path, const char *extension) {
  const char *dot = path ? strrchr(path, '.') : NULL;
  return dot && strcasecmp(dot, extension) == 0;
}

void output_file_discard(void) {
  if (draft_exists) unlink(draft_path);
}

static void discard_and_die(int signal_number) {
  output_file_discard();
  progress_clear(); // NOLINT(bugprone-signal-handler,cert-sig30-c): it only calls write()
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

static void discard_on_signals(void) {
  /* SIGBUS: a mapped input was cut short under us. */
  static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGBUS};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++)
    if (signal(fatal[i], discard_and_die) == SIG_IGN) signal(fatal[i], SIG_IGN);
}

static _Noreturn void fail_to_write(const char *name) { fail("%s: cannot write: %s", name, strerror(errno)); }

/* Sets `result` to `name` in the folder of `path`. */
static void sibling_path(char result[PATH_MAX], const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  int folder_length = slash && name[0] != '/' ? (int)(slash - path) + 1 : 0;
  if (snprintf(result, PATH_MAX, "%.*s%s", folder_length, path, name) >= PATH_MAX) fail("%s: path too long", path);
}

/* Unlike realpath(), this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *path) {
  char *target = copy_text(path);
  for (int i = 0; i < MOST_LINKS; i++) {
    char link[PATH_MAX] = {0}, next[PATH_MAX];
    if (readlink(target, link, sizeof link - 1) < 0) break;
    sibling_path(next, target, link);
    free(target);
    target = copy_text(next);
  }
  return target;
}

static bool is_standard_output(const struct stat *file) {
  struct stat out;
  return fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == file->st_dev && out.st_ino == file->st_ino;
}

bool is_same_file(int descriptor, int other) {
  struct stat a, b;
  return !fstat(descriptor, &a) && !fstat(other, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

static mode_t new_file_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return 0666 & ~mask;
}

output_file output_file_open(const char *path) {
  if (!path || strcmp(path, "-") == 0) return (output_file){stdout, "standard output", NULL};
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists && is_standard_output(&old)) return (output_file){stdout, path, NULL};
  if (exists ? access(path, W_OK) != 0 : errno != ENOENT) fail_to_write(path);

  output_file file = {.name = path};
  if (exists && !S_ISREG(old.st_mode)) {
    file.stream = fopen(path, "wb");
  } else {
    file.target = follow_links(path);
    sibling_path(draft_path, file.target, ".tierfold-XXXXXX");
    discard_on_signals();
    int descriptor = mkstemp(draft_path);
    if (descriptor < 0) fail_to_write(path);
    draft_exists = 1;
    fchmod(descriptor, exists ? old.st_mode & 0777 : new_file_mode()); /* some file systems have no modes */
    file.stream = fdopen(descriptor, "wb");
  }
  if (!file.stream) fail_to_write(path);
  return file;
}

void output_file_check(const output_file *file) {
  if (ferror(file->stream)) fail_to_write(file->name);
}

/* Makes the new name last. If this cannot be done, a crash still leaves one whole file or the other. */
static void sync_folder_of(const char *path) {
  char folder[PATH_MAX];
  sibling_path(folder, path, ".");
  int descriptor = open(folder, O_RDONLY);
  if (descriptor < 0) return;
  fsync(descriptor);
  close(descriptor);
}

void output_file_commit(output_file *file) {
  fflush(file->stream);
  output_file_check(file);
  /* EINVAL: the file system has no such call. */
  if (file->target && fsync(fileno(file->stream)) != 0 && errno != EINVAL) fail_to_write(file->name);
  if (file->stream != stdout && fclose(file->stream) != 0) fail_to_write(file->name);
  if (file->target && rename(draft_path, file->target) != 0) fail_to_write(file->name);
  draft_exists = 0;
  if (file->target) sync_folder_of(file->target);
  free(file->target);
  *file = (output_file){0};
}
