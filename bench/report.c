/* The table that the benchmarks print, and their inputs. */
#include "report.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/random.h"

static const char *selection = "";
static char row_name[120], hardware[200];
static FILE *csv;
static int met, missed, wrong;

static void open_csv(const char *path) {
  csv = fopen(path, "a");
  if (!csv) {
    perror(path);
    exit(EXIT_FAILURE);
  }
  if (ftell(csv) == 0)
    fputs("row,peer,ours_us,ours_spread,peer_us,peer_spread,copy_us,target_speed,right,device\n", csv);
}

void report_start(int argc, char **argv, const tier_device *device) {
  if (argc > 1) selection = argv[1];
  snprintf(hardware, sizeof hardware, "%s", tier_device_description(device));
  const char *path = getenv("TIERFOLD_BENCH_CSV");
  if (path) open_csv(path);
  printf("tierfold %s on %s\n", tier_version(), hardware);
  printf("%-52s %-16s %10s %6s %10s %10s  %-14s %s\n", "median times in us", "peer", "ours", "spread", "peer", "copy",
         "ratio", "target");
}

bool report_wants(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(row_name, sizeof row_name, format, arguments);
  va_end(arguments);
  return strstr(row_name, selection) != NULL;
}

static void write_quoted(const char *text, char end) {
  fputc('"', csv);
  for (; *text; text++) {
    if (*text == '"') fputc('"', csv);
    fputc(*text, csv);
  }
  fprintf(csv, "\"%c", end);
}

static void write_row(const char *peer_name, timing times, target aim, bool right) {
  write_quoted(row_name, ',');
  write_quoted(peer_name, ',');
  fprintf(csv, "%.5g,%.3f,%.5g,%.3f,%.5g,%.4g,%d,", times.ours, times.our_spread, times.peer, times.peer_spread,
          times.copy, aim.time ? 1 / aim.time : aim.faster, right);
  write_quoted(hardware, '\n');
  fflush(csv);
}

static void print_time(double time) { printf(" %10.*f", time < 1 ? 4 : time < 100 ? 2 : 0, time); }

void report_row(const char *peer_name, timing times, target aim, bool ours_right, bool peer_right) {
  printf("%-52s %-16s", row_name, peer_name);
  print_time(times.ours);
  printf(" %5.0f%%", 100 * times.our_spread);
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
  if (csv) write_row(peer_name, times, aim, ours_right && peer_right);
}

int report_finish(void) {
  printf("%d targets met, %d missed; %d wrong outputs\n", met, missed, wrong);
  bool lost = csv && (ferror(csv) | fclose(csv));
  if (lost) fputs("the CSV file could not be written\n", stderr);
  return wrong || lost ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int by_value(const void *left, const void *right) {
  return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

double median(double *samples, int count) {
  qsort(samples, (size_t)count, sizeof *samples, by_value);
  return samples[count / 2];
}

double spread(double *samples, int count) {
  double middle = median(samples, count);
  return (samples[count - 1 - count / 4] - samples[count / 4]) / middle;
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
  int level = 63 - __builtin_clzll((uint64_t)size);
  int64_t rest = size - ((int64_t)1 << level);
  if (level > 14 && rest < 100)
    snprintf(name, sizeof names[0], rest ? "2^%d+%d" : "2^%d", level, (int)rest);
  else
    snprintf(name, sizeof names[0], "%lld", (long long)size);
  return name;
}
