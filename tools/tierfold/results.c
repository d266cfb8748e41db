/* Writes results as .npy, CSV or TSV. Parts that cannot go straight to their place wait in a temporary file. */
#include "results.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "npy_header.h"
#include "number.h"
#include "progress.h"

enum { ITEMS_PER_REPORT = 1 << 18, TEXT_BUFFER_SIZE = 1 << 16 };

int64_t result_items(const result_shape *shape, int first_axis) {
  int64_t items = 1;
  for (int axis = first_axis; axis < shape->rank; axis++) items *= shape->sizes[axis];
  return items;
}

/* A spreadsheet would run such a cell. An apostrophe in front keeps it text. */
static bool looks_like_formula(const char *label) {
  double number;
  return label[0] && strchr("=+-@\t\r", label[0]) && label[1] &&
         number_parse(label, '.', TIER_F64, &number) == NUMBER_MALFORMED;
}

static void put_label(const results *out, const char *label, char after) {
  FILE *stream = out->run->output.stream;
  bool quoted = strchr(label, out->delimiter) || strpbrk(label, "\";\t\r\n") || label[0] == '#';
  if (quoted) fputc('"', stream);
  if (looks_like_formula(label)) fputc('\'', stream);
  while (*label) {
    if (*label == '"') fputc('"', stream);
    if (out->terminal)
      label = put_visible(label, stream);
    else
      fputc(*label++, stream);
  }
  if (quoted) fputc('"', stream);
  fputc(after, stream);
}

static int64_t line_width(const results *out) {
  return out->shape.rank >= 2 ? out->shape.sizes[out->shape.rank - 1] : 1;
}

static void put_start(results *out) {
  const result_shape *shape = &out->shape;
  if (out->npy) {
    npy_header_write(out->run->output.stream, out->run->out_type, shape->rank, shape->sizes);
    out->data_start = ftello(out->run->output.stream);
  } else if (shape->column_labels) {
    if (shape->corner_label) put_label(out, shape->corner_label, out->delimiter);
    for (int64_t column = 0; column < line_width(out); column++)
      put_label(out, shape->column_labels[column], (char)(column + 1 < line_width(out) ? out->delimiter : '\n'));
  }
}

static void put_bytes(const results *out, const void *bytes, size_t size) {
  if (fwrite(bytes, 1, size, out->run->output.stream) < size) output_file_check(&out->run->output);
}

static void put_text(const results *out, const char *items, int64_t first, int64_t count) {
  size_t item_size = tier_type_size(out->run->out_type), used = 0;
  int64_t width = line_width(out), line = first / width, column = first % width;
  char text[TEXT_BUFFER_SIZE];
  for (int64_t i = 0; i < count; i++) {
    bool labelled = column == 0 && out->shape.line_labels;
    if (labelled || used + NUMBER_TEXT_SIZE > sizeof text) {
      put_bytes(out, text, used);
      used = 0;
    }
    if (labelled) put_label(out, out->shape.line_labels[line], out->delimiter);
    used += number_format(text + used, out->run->out_type, items + (size_t)i * item_size);
    column = column + 1 < width ? column + 1 : 0;
    text[used++] = (char)(column ? out->delimiter : '\n');
    line += column == 0;
  }
  put_bytes(out, text, used);
}

static void seek(const results *out, int64_t offset) {
  if (fseeko(out->run->output.stream, offset, SEEK_SET) != 0)
    fail("%s: cannot write: %s", out->run->output.name, strerror(errno));
}

void results_begin(results *out, job *run, const result_shape *shape, bool backwards) {
  *out = (results){.run = run,
                   .shape = *shape,
                   .npy = has_extension(run->asked->output, ".npy"),
                   .backwards = backwards,
                   .terminal = isatty(fileno(run->output.stream)),
                   .delimiter = has_extension(run->asked->output, ".tsv") ? '\t' : ',',
                   .items = result_items(shape, 0)};
  struct stat file;
  out->may_reach_screen = out->terminal || (fstat(fileno(run->output.stream), &file) == 0 && S_ISFIFO(file.st_mode));
  bool in_place = out->npy && run->output.target, size_unknown = shape->rank > 0 && shape->sizes[0] < 0;
  out->spooled = !in_place && (backwards || (out->npy && size_unknown));
  if (out->spooled)
    spool_open(&out->store);
  else if (out->npy)
    put_start(out);
}

void results_write(results *out, const void *items, int64_t count) {
  if (count == 0) return;
  int64_t item_size = (int64_t)tier_type_size(out->run->out_type);
  int64_t first = out->backwards ? out->items - out->written - count : out->written;
  if (out->spooled) {
    spool_write(&out->store, first * item_size, items, (size_t)(count * item_size));
  } else if (out->npy) {
    if (out->backwards) seek(out, out->data_start + first * item_size);
    put_bytes(out, items, (size_t)(count * item_size));
  } else {
    if (out->may_reach_screen) progress_stop();
    if (first == 0) put_start(out); /* not sooner, so that an error in a small file leaves no stray header */
    put_text(out, items, first, count);
  }
  out->written += count;
}

static void replay(results *out) {
  results direct;
  results_begin(&direct, out->run, &out->shape, false);
  rows *source = spool_rows(&out->store, out->run->out_type, 1);
  const void *chunk;
  for (int64_t count; (count = source->next(source, rows_per_chunk(source), &chunk)) > 0;)
    results_write(&direct, chunk, count);
  results_end(&direct);
  spool_close(&out->store);
}

void results_end(results *out) {
  bool size_was_unknown = out->shape.rank > 0 && out->shape.sizes[0] < 0;
  if (size_was_unknown) out->shape.sizes[0] = out->written / result_items(&out->shape, 1);
  if (out->spooled) {
    replay(out);
  } else if (out->npy ? size_was_unknown : out->written == 0) {
    if (out->npy) seek(out, 0);
    put_start(out);
  }
}

void results_write_all(job *run, const result_shape *shape, const void *items) {
  results out;
  results_begin(&out, run, shape, false);
  int64_t item_size = (int64_t)tier_type_size(run->out_type);
  for (int64_t first = 0; first < out.items; first += ITEMS_PER_REPORT) {
    int64_t left = out.items - first;
    results_write(&out, (const char *)items + first * item_size, left < ITEMS_PER_REPORT ? left : ITEMS_PER_REPORT);
    if (first) progress_show("written", first * item_size, out.items * item_size);
  }
  results_end(&out);
}
