/* The command line of reduce and scan. */
#ifndef TIERFOLD_COMMAND_REQUEST_H
#define TIERFOLD_COMMAND_REQUEST_H

#include <tierfold/tierfold.h>

typedef enum hint { HINT_DETECT, HINT_YES, HINT_NO } hint;

/* As a delimiter, a space means any run of spaces and tabs, and this means that each line is one cell. */
enum { NO_DELIMITER = '\n' };

/* Zero means "not given". The strings are those of argv. */
typedef struct request {
  bool scan, exclusive, reverse, has_axis;
  tier_op op;
  tier_type type, out_type;
  int axis, threads;
  const char *path, *output, *device, *init, *by;
  const char **columns, **missing; /* each --column and --missing; the caller frees the arrays */
  int column_count, missing_count;

  /* What text files otherwise show by their contents. */
  char delimiter, decimal_mark;
  hint header, comments;
  bool keep_totals;
  int64_t skip;
} request;

/* Returns false if it printed the help instead. Bad usage ends the run. */
bool request_parse(request *result, int argc, char **argv);

static inline bool request_wants_table(const request *asked) {
  return asked->column_count || asked->by || asked->has_axis || asked->op == TIER_AFFINE;
}

/* The type that text is read as. */
static inline tier_type request_text_type(const request *asked) { return asked->type ? asked->type : TIER_F64; }

#endif
