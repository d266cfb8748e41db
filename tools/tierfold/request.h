/* The command line of reduce and scan. */
#ifndef TIERFOLD_COMMAND_REQUEST_H
#define TIERFOLD_COMMAND_REQUEST_H

#include <tierfold/tierfold.h>

typedef enum header_hint { HEADER_DETECT, HEADER_PRESENT, HEADER_ABSENT } header_hint;

/* Zero means "not given". The strings are those of argv. */
typedef struct request {
  bool scan, exclusive, reverse, has_axis;
  tier_op op;
  tier_type type, out_type;
  int axis, threads;
  const char *path, *output, *device, *init, *by;
  const char **columns; /* each --column; the caller frees the array */
  int column_count;

  /* What text files otherwise show by their contents. */
  char delimiter, decimal_mark;
  header_hint header;
  int64_t skip;
} request;

/* Returns false if it printed the help instead. Bad usage ends the run. */
bool request_parse(request *result, int argc, char **argv);

/* The type that text is read as. */
static inline tier_type request_text_type(const request *asked) { return asked->type ? asked->type : TIER_F64; }

#endif
