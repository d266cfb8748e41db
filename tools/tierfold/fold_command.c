/* The verbs reduce and scan: opens the input, and hands it to the reader of its format. */
#include <stdlib.h>

#include "commands.h"
#include "fold.h"
#include "npy_header.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static void refuse_table_options(const request *asked, const input *in, const char *format) {
  if (asked->by || asked->column_count)
    fail_usage("%s: %s needs a table, and this is %s; try --axis", in->name, asked->by ? "--by" : "--column", format);
  if (asked->missing_count) fail_usage("%s: --missing needs a table, and this is %s", in->name, format);
}

static void fold_input(job *run, input *in) {
  const request *asked = run->asked;
  if (input_starts_with(in, NPY_MAGIC) || has_extension(asked->path, ".npy")) {
    refuse_table_options(asked, in, "a .npy array");
    fold_npy(run, in);
    return;
  }
  job_set_input_type(run, request_text_type(asked));
  if (input_starts_with(in, BYTE_ORDER_MARK)) input_skip(in, sizeof BYTE_ORDER_MARK - 1);
  size_t length;
  while ((in->line < asked->skip || in->inside_line) && input_line(in, &length)) continue;
  input_fill(in);
  if (is_matrix_market(in) || has_extension(asked->path, ".mtx")) {
    refuse_table_options(asked, in, "a Matrix Market file");
    fold_matrix_market(run, in);
  } else {
    fold_text(run, in);
  }
}

int fold_command(int argc, char **argv) {
  request asked;
  if (request_parse(&asked, argc, argv)) {
    job run = job_start(&asked);
    input in = input_open(asked.path);
    if (asked.scan && is_same_file(in.descriptor, fileno(run.output.stream)))
      fail_usage("%s: is also standard output, so the scan would read its own results; -o may name the input", in.name);
    fold_input(&run, &in);
    input_close(&in);
    job_finish(&run);
  }
  free(asked.columns);
  free(asked.missing);
  return 0;
}
