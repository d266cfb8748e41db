/* The verb info: the version, each device's description or why it is unavailable, and the optional parts. */
#include <string.h>

#include <tierfold/tierfold.h>

#include "commands.h"
#include "message.h"
#include "parts.h"

/* The library's message, without the opening that the line already has. */
static const char *reason_for_absence(void) {
  static const char opening[] = " is unavailable: ";
  const char *found = strstr(tier_last_error(), opening);
  return found ? found + strlen(opening) : tier_last_error();
}

int info_command(int argc, char **argv) {
  if (argc > 1 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
    puts("Usage: tierfold info\n"
         "Print the version, what each kind of device runs on or why it is unavailable,\n"
         "and which optional parts this build has.\n"
         "TIERFOLD_ISA=baseline|avx2|avx512|neon caps the CPU's instruction set.");
    return 0;
  }
  if (argc > 1) fail_usage("info takes no arguments, but got '%s'", argv[1]);

  printf("tierfold %s\n", tier_version());
  static const char *const names[] = {"cpu", "cuda", "hip", "lockstep"};
  for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
    tier_device *device = NULL;
    if (tier_device_open(names[i], &device) == TIER_OK)
      printf("%-10s%s\n", names[i], tier_device_description(device));
    else
      printf("%-10sunavailable: %s\n", names[i], reason_for_absence());
    tier_device_close(device);
  }
  printf("%-10s%s\n", "mpi", MPI_PART);
  return 0;
}
