/* Writes the results of a job, as .npy or as text, in as many parts as they come. */
#ifndef TIERFOLD_COMMAND_RESULTS_H
#define TIERFOLD_COMMAND_RESULTS_H

#include "job.h"
#include "spool.h"

/* A row-major array. As text, the last of two or more axes runs along each line. */
typedef struct result_shape {
  int rank;
  int64_t sizes[TIER_MAX_RANK];     /* sizes[0] may be -1: as many as get written */
  const char *const *line_labels;   /* text only: a first cell for each line */
  const char *const *column_labels; /* text only: a header line */
  const char *corner_label;         /* the header's cell above line_labels */
} result_shape;

typedef struct results {
  job *run;
  result_shape shape;
  bool npy, backwards, spooled;
  bool terminal, may_reach_screen; /* the second: a terminal, or a pipe that may lead to one */
  char delimiter;
  int64_t items;      /* the whole array's, when it is written backwards */
  int64_t written;    /* items */
  int64_t data_start; /* in a .npy file */
  spool store;
} results;

/* With `backwards`, each part goes in front of the one before, and sizes[0] must be known. */
void results_begin(results *out, job *run, const result_shape *shape, bool backwards);
void results_write(results *out, const void *items, int64_t count);
void results_end(results *out);

/* All three, for results that are whole in memory. */
void results_write_all(job *run, const result_shape *shape, const void *items);

/* The product of sizes[first_axis] and those after it. */
int64_t result_items(const result_shape *shape, int first_axis);

#endif
