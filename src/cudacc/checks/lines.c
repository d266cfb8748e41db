/* The source line of an address in the code, by addr2line, which comes with the linker. */
#include <dlfcn.h>
#include <link.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cudacc/checks/checks.h"

/* addr2line lists the functions that were inlined, from the innermost. The first that is the user's is wanted. */
static void choose_line(FILE *lines, char *text, size_t size) {
  char line[1024], folder[1024];
  size_t skipped = getcwd(folder, sizeof folder) ? strlen(folder) : 0;
  while (fgets(line, sizeof line, lines)) {
    char *remark = strstr(line, " (discriminator");
    line[remark ? (size_t)(remark - line) : strcspn(line, "\n")] = '\0';
    if (line[0] == '?') continue;
    bool is_near = skipped && strncmp(line, folder, skipped) == 0 && line[skipped] == '/';
    snprintf(text, size, "%s", is_near ? line + skipped + 1 : line);
    if (!strstr(line, "/include/c++/") && !strstr(line, "/cudacc/include/") && !strstr(line, "/include/tierfold/"))
      return;
  }
}

/* `code` is a return address. Where there is no line, the text is the file and the offset. */
void tier_source_line(uintptr_t code, char *text, size_t size) {
  Dl_info symbol;
  struct link_map *image = NULL;
  snprintf(text, size, "%#zx", (size_t)code);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it came from a pointer
  if (!dladdr1((void *)code, &symbol, (void **)&image, RTLD_DL_LINKMAP)) return;
  char program[64], offset[32];
  snprintf(program, sizeof program, "/proc/%d/exe", (int)getpid());
  snprintf(offset, sizeof offset, "%#zx", (size_t)(code - 1 - image->l_addr));
  snprintf(text, size, "%s+%s", symbol.dli_fname, offset);

  int ends[2];
  if (pipe(ends) != 0) return;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  char *command[] = {"addr2line", "-i", "-e", *image->l_name ? image->l_name : program, offset, NULL};
  pid_t child;
  bool started = posix_spawnp(&child, command[0], &actions, NULL, command, environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  FILE *lines = fdopen(ends[0], "r");
  if (lines) choose_line(lines, text, size);
  if (started) waitpid(child, NULL, 0);
  if (lines) fclose(lines);
}
