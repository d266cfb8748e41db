/* What <mpi.h> and tierfold-mpirun cost: the standard names beside the native ones, and a rank's start and memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "report.h"

enum { SAMPLES = 2001, STARTS = 9, MOST_KIB = 256 };

/* Runs mpi_ranks, and reads the `count` numbers that it prints. */
static void run_ranks(int ranks, const char *arguments, double *numbers, int count) {
  char command[100], line[100];
  int read = 0;
  snprintf(command, sizeof command, "exec ./tierfold-mpirun -n %d ./mpi_ranks %s", ranks, arguments);
  FILE *output = popen(command, "r"); /* NOLINT(cert-env33-c): a fixed command */
  while (output && read < count && fgets(line, sizeof line, output)) numbers[read++] = strtod(line, NULL);
  if (output && pclose(output) == 0 && read == count) return;
  fprintf(stderr, "`%s` failed\n", command);
  exit(EXIT_FAILURE);
}

static void measure_names(int ranks) {
  char arguments[20];
  double pairs[SAMPLES][2], standard[SAMPLES], native[SAMPLES];
  snprintf(arguments, sizeof arguments, "names %d", SAMPLES);
  run_ranks(ranks, arguments, &pairs[0][0], 2 * SAMPLES);
  for (int i = 0; i < SAMPLES; i++) standard[i] = pairs[i][0], native[i] = pairs[i][1];
  timing times = {median(standard, SAMPLES), median(native, SAMPLES), 0, spread(standard, SAMPLES),
                  spread(native, SAMPLES)};
  report_row("native names", times, (target){.time = 1.05}, true, true);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

static void measure_start(int ranks, target aim) {
  double alone = 0, together = 0, times[STARTS];
  run_ranks(1, "idle", &alone, 1);
  for (int i = 0; i < STARTS; i++) {
    double start = microseconds();
    run_ranks(ranks, "idle", &together, 1);
    times[i] = microseconds() - start;
  }
  report_row("one second", (timing){median(times, STARTS), 1e6, 0, spread(times, STARTS), 0}, aim, true, true);
  double each = (together - alone) / (ranks - 1);
  printf("  an idle rank holds %.0f KiB, against a target of %d: %s\n", each, MOST_KIB,
         each < MOST_KIB ? "met" : "MISSED");
}

int main(int argc, char **argv) {
  char *folder = realpath("/proc/self/exe", NULL);
  if (folder) *strrchr(folder, '/') = '\0';
  report_start(argc, argv, NULL);
  if (!folder || chdir(folder) != 0) return perror("the programs' folder"), free(folder), EXIT_FAILURE;
  free(folder);
  if (report_wants("MPI names: 8 bytes to itself")) measure_names(1);
  if (report_wants("MPI names: 8-byte ping-pong")) measure_names(2);
  if (report_wants("MPI start to end: 256 ranks")) measure_start(256, (target){.time = 1});
  if (report_wants("MPI start to end: 1024 ranks")) measure_start(1024, (target){0});
  return report_finish();
}
