/* The table that the benchmarks print, and their inputs. */
#include "report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"

static const char *selection = "";
static char row_name[80];
static int met, missed, wrong;

void report_start(int argc, char **argv, const tier_device *device) {
  if (argc > 1) selection = argv[1];
  printf("tierfold %s on %s\n", tier_version(), tier_device_description(device));
  printf("%-44s %-16s %10s %10s %10s  %-14s %s\n", "median times in us", "peer", "ours", "peer", "copy", "ratio",
         "target");
}

bool report_wants(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(row_name, sizeof row_name, format, arguments);
  va_end(arguments);
  return strstr(row_name, selection) != NULL;
}

static void print_time(double time) { printf(" %10.*f", time < 1 ? 3 : time < 100 ? 2 : 0, time); }

void report_row(const char *peer_name, timing times, target aim, bool ours_right, bool peer_right) {
  printf("%-44s %-16s", row_name, peer_name);
  print_time(times.ours);
  print_time(times.peer);
  print_time(times.copy);
  double ratio = aim.time ? times.ours / times.peer : times.peer / times.ours;
  printf("  %6.2fx %-6s", ratio, aim.time ? "time" : "speed");
  if (aim.time || aim.faster) {
    bool is_met = aim.time ? ratio <= aim.time : ratio >= aim.faster;
    printf(" %s %-4g %s", aim.time ? "<=" : ">=", aim.time + aim.faster, is_met ? "met" : "MISSED");
    ++*(is_met ? &met : &missed);
  }
  printf("%s%s\n", ours_right ? "" : "  OUR OUTPUT IS WRONG", peer_right ? "" : "  THE PEER'S OUTPUT IS WRONG");
  fflush(stdout);
  wrong += !ours_right + !peer_right;
}

int report_finish(void) {
  printf("%d targets met, %d missed; %d wrong outputs\n", met, missed, wrong);
  return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int by_value(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

double median(double *samples, int count) {
  qsort(samples, (size_t)count, sizeof *samples, by_value);
  return samples[count / 2];
}

void must(tier_status status) {
  if (status == TIER_OK) return;
  fprintf(stderr, "%s: %s\n", row_name, tier_last_error());
  exit(EXIT_FAILURE);
}

void *must_allocate(size_t bytes) {
  void *memory = NULL;
  if (posix_memalign(&memory, 4096, bytes) == 0) return memory;
  fprintf(stderr, "no memory for %zu bytes\n", bytes);
  exit(EXIT_FAILURE);
}

void fill_random(float *items, int64_t count) {
  rng r = {0};
  for (int64_t i = 0; i < count; i++) items[i] = random_f32(&r);
}

bool roughly_equal(const float *ours, const float *theirs, int64_t count, int64_t terms) {
  float tolerance = 0.003F * sqrtf((float)terms);
  int64_t near = 0;
  for (int64_t i = 0; i < count; i++) near += fabsf(ours[i] - theirs[i]) <= tolerance;
  return near == count;
}

int64_t make_offsets(int32_t *offsets, int64_t items, int64_t length) {
  rng r = {1};
  int64_t count = 0;
  offsets[0] = 0;
  while (offsets[count] < items) {
    double size = length == PARETO ? fmin(pow((1 - random_f64(&r)) / 2, -1 / 1.1), (double)items / 8) : (double)length;
    offsets[count + 1] = (int32_t)fmin(offsets[count] + size, (double)items);
    count++;
  }
  return count;
}

const char *size_name(int64_t size) {
  static char names[2][24];
  static int turn;
  if (size == PARETO) return "Pareto(1.1)";
  char *name = names[turn ^= 1];
  if (size > 1 << 14 && (size & (size - 1)) == 0)
    snprintf(name, sizeof names[0], "2^%d", __builtin_ctzll((uint64_t)size));
  else
    snprintf(name, sizeof names[0], "%lld", (long long)size);
  return name;
}
