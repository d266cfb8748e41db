/* The tierfold command: picks the verb. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include <tierfold/tierfold.h>

#include "commands.h"
#include "message.h"
#include "output_file.h"

static int help_command(int argc, char **argv);
static int version_command(int argc, char **argv);

static const struct verb {
  const char *name;
  int (*run)(int argc, char **argv);
  const char *summary; /* NULL: not listed */
} verbs[] = {
    {"reduce", fold_command, "combine the numbers in a file into one result"},
    {"scan", fold_command, "print the running result at each number in a file"},
    {"trace", trace_command, "show how the lanes of a GPU reduce or scan a few numbers"},
    {"info", info_command, "show the version, the devices and the optional parts"},
    {"help", help_command, NULL},
    {"--help", help_command, NULL},
    {"-h", help_command, NULL},
    {"--version", version_command, NULL},
};
enum { VERB_COUNT = sizeof verbs / sizeof *verbs };

static const struct verb *verb_named(const char *name) {
  for (int i = 0; i < VERB_COUNT; i++)
    if (strcmp(name, verbs[i].name) == 0) return &verbs[i];
  fail_usage("unknown command '%s'; try 'tierfold --help'", name);
}

static int help_command(int argc, char **argv) {
  if (argc > 1 && verb_named(argv[1])->summary) return verb_named(argv[1])->run(2, (char *[]){argv[1], "--help", NULL});
  puts("Usage: tierfold COMMAND [ARGUMENTS]\n"
       "Reduce and scan numbers, with the same bits on every CPU and GPU.\n");
  for (int i = 0; i < VERB_COUNT; i++)
    if (verbs[i].summary) printf("  %-8s%s\n", verbs[i].name, verbs[i].summary);
  puts("\n"
       "  tierfold reduce weather.csv --column rain --by month\n"
       "  tierfold scan big.npy -o sums.npy --device cuda\n"
       "\n"
       "'tierfold COMMAND --help' lists a command's options, and 'tierfold --version' gives the version.\n"
       "Exit status: 0, or 1 for bad data, or 2 for bad usage.");
  return 0;
}

static int version_command(int argc, char **argv) {
  if (argc > 1) fail_usage("--version takes no arguments, but got '%s'", argv[1]);
  printf("tierfold %s\n", tier_version());
  return 0;
}

int main(int argc, char **argv) {
  /* A file must not get the number of a closed standard stream. What stands in for one fails as it would. */
  for (int standard = 0; standard <= 2; standard++)
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", standard ? O_RDONLY : O_WRONLY);
  setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
  signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then a failed write, like a full disk */
  if (argc < 2) fail_usage("no command given; try 'tierfold --help'");
  int status = verb_named(argv[1])->run(argc - 1, argv + 1);
  output_file printed = output_file_open(NULL);
  output_file_commit(&printed);
  return status;
}
