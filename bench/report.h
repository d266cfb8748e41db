/* What the benchmarks share: choosing rows, the segment lengths, and one table of ratios. The rows are printed,
 * and also appended to the CSV file that TIERFOLD_BENCH_CSV names. report.py does the same for Python.
 *
 * A row's name is "FIGURE: CASE" or "FIGURE: CASE, SIZE". plot.py draws a bar for each case of a figure, or, where
 * all its rows end in a size such as 4096, 2^20 or 2^20+3, a line. */
#ifndef TIERFOLD_BENCH_REPORT_H
#define TIERFOLD_BENCH_REPORT_H

#include <tierfold/tierfold.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A row aims to be `faster` times as fast as its peer, or to take at most `time` times as long. Or neither. */
typedef struct target {
  double faster;
  double time;
} target;

/* Median times, in microseconds. `copy` copies or reads the same bytes, and shows what memory allows; or is 0. */
typedef struct timing {
  double ours;
  double peer;
  double copy;
  double our_spread; /* both from spread() */
  double peer_spread;
} timing;

/* Takes the program's optional argument, a substring that selects rows, and prints the table's head. */
void report_start(int argc, char **argv, const tier_device *device);

/* Names the next row, and tells whether it is selected. */
bool report_wants(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Call it once for each peer of the row. */
void report_row(const char *peer_name, timing times, target aim, bool ours_right, bool peer_right);

/* The exit status: a wrong output fails, a missed target does not. */
int report_finish(void);

/* Both sort the samples. The spread is the distance between their quartiles, over their median. */
double median(double *samples, int count);
double spread(double *samples, int count);

/* Ends the program with the library's message unless the status is TIER_OK. */
void must(tier_status status);

/* Memory aligned to a page, or the end of the program. */
void *must_allocate(size_t bytes) __attribute__((returns_nonnull));

/* Values in [-1, 1), the same in every run. */
void fill_random(float *items, int64_t count);

/* Whether a peer's sums of up to `terms` such values are as near ours as another order leaves them. */
bool roughly_equal(const float *ours, const float *theirs, int64_t count, int64_t terms);

enum { PARETO = 0 };

/* Cuts `items` into segments of one length, or of Pareto(1.1) lengths, and returns their count. */
int64_t make_offsets(int32_t *offsets, int64_t items, int64_t length);

/* "4", "2^20", "2^20+3" or "Pareto(1.1)", valid until the next call but one. */
const char *size_name(int64_t size);

#ifdef __cplusplus
}
#endif

#endif
