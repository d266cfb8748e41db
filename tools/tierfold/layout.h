/* What the start of a text file shows: its delimiter, header, decimal mark and columns of numbers. */
#ifndef TIERFOLD_COMMAND_LAYOUT_H
#define TIERFOLD_COMMAND_LAYOUT_H

#include "request.h"
#include "sample.h"

typedef struct layout {
  sample head;
  const sample_row *header; /* or NULL */
  const sample_row *data;   /* the sample's rows after the header */
  int64_t data_count;
  int64_t width;       /* no row has anything beyond this many cells */
  int64_t least_width; /* and each has at least this many */
} layout;

/* A layout that could be read in two ways ends the run, with the option that settles it. */
layout layout_find(const input *in, const request *asked);

/* The decimal mark of the `count` columns listed, or of all columns if `columns` is NULL. */
char layout_decimal_mark(const layout *found, const input *in, const request *asked, const int64_t *columns,
                         int64_t count);

/* Whether two column names are the same but for letter case, and spaces or hyphens for underscores. */
bool names_match(const char *a, const char *b);

#endif
