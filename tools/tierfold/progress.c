/* A progress line on standard error. */
#include "progress.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

/* Short runs stay silent, and long ones redraw no faster than can be read. */
static const double QUIET_SECONDS = 0.5, REDRAW_SECONDS = 0.1;

static volatile sig_atomic_t visible;
static double next_draw;

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void progress_show(const char *activity, int64_t done_bytes, int64_t total_bytes) {
  double now = seconds();
  if (next_draw == 0) next_draw = now + QUIET_SECONDS;
  if (now < next_draw) return;
  next_draw = now + REDRAW_SECONDS;
  if (!isatty(STDERR_FILENO)) return;

  visible = 1;
  fprintf(stderr, "\rtierfold: %s %lld MiB", activity, (long long)(done_bytes >> 20));
  if (total_bytes > 0)
    fprintf(stderr, " of %lld (%.0f%%)", (long long)(total_bytes >> 20),
            100.0 * (double)done_bytes / (double)total_bytes);
  fputs("\033[K", stderr);
  fflush(stderr);
}

void progress_clear(void) {
  static const char erase[] = "\r\033[K";
  if (visible && write(STDERR_FILENO, erase, sizeof erase - 1) > 0) visible = 0;
}

void progress_stop(void) {
  progress_clear();
  next_draw = INFINITY;
}
