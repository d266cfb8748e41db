/* Folds a text file: the columns of a table, or plain numbers as one vector. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"
#include "columns.h"
#include "fold.h"
#include "keys.h"
#include "number.h"
#include "records.h"

/* A row of totals is as exact as the spreadsheet that displayed it. */
static const double TOTAL_TOLERANCE = 1e-4;

typedef struct text_rows {
  rows source;
  const request *asked;
  layout found;
  records reader;
  char decimal_mark;
  char *chunk;
  int64_t chunk_capacity;
  int64_t rows_read;
  int64_t missing, first_missing_line;

  int64_t next_cell; /* plain numbers only: within the current row */

  columns picked; /* tables only, from here on */
  double *sums;   /* rough, of each chosen column so far */
  bool warned_of_total;
  keys known;
  int64_t *group_of_row, group_capacity;
} text_rows;

static _Noreturn void fail_at_cell(const text_rows *text, const char *cell, const char *column, const char *problem) {
  const layout *found = &text->found;
  const char *advice = "";
  if (text->rows_read == 0 && !found->header && text->asked->header == HEADER_DETECT && kind_of_cell(cell) == CELL_WORD)
    advice = "; add --header if this line names the columns";
  else if (text->rows_read == 0 && found->data_count && found->data->numbers == 0 && kind_of_cell(cell) == CELL_WORD)
    advice = "; if this line is the header, add --skip for the lines above it";
  else if (kind_of_cell(cell) == CELL_NUMBER && strchr(cell, text->decimal_mark == ',' ? '.' : ','))
    advice = text->decimal_mark == ',' ? " where the decimal mark is a comma" : " where the decimal mark is a point";
  else if (text->picked.count > 1 && !text->asked->column_count)
    advice = "; --column chooses the columns to read";
  if (column && text->picked.width > 1)
    fail_at(text->reader.in, text->reader.line, "'%.60s' in column '%.60s' %s%s", cell, column, problem, advice);
  fail_at(text->reader.in, text->reader.line, "'%.60s' %s%s", cell, problem, advice);
}

static void parse_cell(text_rows *text, const char *cell, const char *column, void *value) {
  tier_type type = text->source.type;
  number_status status = number_parse(cell, text->decimal_mark, type, value);
  if (status == NUMBER_OK) return;
  if (!cell_is_missing(cell)) fail_at_cell(text, cell, column, number_problem(status, type));
  if (!type_is_float(type)) fail_at_cell(text, cell, column, "is a missing value, and integers have no NaN");
  number_parse("nan", '.', type, value);
  if (text->missing++ == 0) text->first_missing_line = text->reader.line;
}

static bool next_record(text_rows *text) {
  if (records_next(&text->reader)) return true;
  records_check(&text->reader);
  return false;
}

/* A delimiter may end the line, and leaves no empty cell. */
static int64_t plain_cells(const records *reader) {
  return reader->count - (reader->count && reader->complete && !*records_cell(reader, reader->count - 1));
}

static bool read_plain_number(text_rows *text, char *value) {
  records *reader = &text->reader;
  while (text->next_cell >= plain_cells(reader)) {
    text->next_cell = 0;
    if (!next_record(text)) return false;
    if (reader->delimiter != ' ' && text->found.data_count && reader->line != text->found.data->line)
      fail_at(reader->in, reader->line, "a second row, after one of over 1 MiB; add --axis to read it as a table");
  }
  parse_cell(text, records_cell(reader, text->next_cell++), NULL, value);
  return true;
}

static void check_width(const text_rows *text) {
  const records *reader = &text->reader;
  bool fits = reader->count >= text->found.least_width;
  for (int64_t i = text->found.width; i < reader->count; i++) fits &= !*records_cell(reader, i);
  if (!fits)
    fail_at(reader->in, reader->line, "the row that starts with '%.60s' has %lld cell%s, but the table has %lld",
            records_cell(reader, 0), (long long)reader->count, reader->count == 1 ? "" : "s",
            (long long)text->found.width);
  for (int64_t i = 0; i < text->picked.empty_count; i++) {
    int64_t column = text->picked.empty[i];
    if (kind_of_cell(records_cell(reader, column)) == CELL_NUMBER)
      fail_at(reader->in, reader->line, "column '%.60s' has its first number this late; name the columns with --column",
              text->picked.names[column]);
  }
}

static bool is_labelled_total(const records *reader) {
  static const char *const labels[] = {"total", "totals", "total:", "grand total"};
  for (int64_t i = 0; i < reader->count; i++) {
    const char *cell = records_cell(reader, i);
    if (!*cell || !strchr("TtGg", *cell)) continue;
    for (size_t k = 0; k < sizeof labels / sizeof *labels; k++)
      if (strcasecmp(cell, labels[k]) == 0) return true;
  }
  return false;
}

/* Counting a spreadsheet's row of totals would double the sum. The label alone could be a real key. */
static bool is_row_of_totals(text_rows *text) {
  const records *reader = &text->reader;
  if (text->rows_read < 2 || !is_labelled_total(reader)) return false;
  bool adds_up = true;
  for (int64_t i = 0; i < text->picked.count; i++) {
    const char *cell = records_cell(reader, text->picked.chosen[i]);
    double total;
    if (number_parse(cell, text->decimal_mark, TIER_F64, &total) == NUMBER_OK)
      adds_up &= fabs(total - text->sums[i]) <= TOTAL_TOLERANCE * fabs(total);
    else
      adds_up &= !*cell;
  }
  if (adds_up) warning_at(reader->in, reader->line, "this row holds the totals of those above it, and is left out");
  if (!adds_up && !text->warned_of_total)
    warning_at(reader->in, reader->line, "this row is labelled as a total, but is not their sum; it is read as data");
  text->warned_of_total |= !adds_up;
  return adds_up;
}

static bool read_table_row(text_rows *text, char *values) {
  do {
    if (!next_record(text)) return false;
    check_width(text);
  } while (is_row_of_totals(text));

  const columns *picked = &text->picked;
  for (int64_t i = 0; i < picked->count; i++, values += tier_type_size(text->source.type)) {
    parse_cell(text, records_cell(&text->reader, picked->chosen[i]), picked->chosen_names[i], values);
    double value = number_to_double(text->source.type, values);
    if (!isnan(value)) text->sums[i] += value;
  }
  if (picked->key != NO_COLUMN) {
    text->group_of_row = grow(text->group_of_row, &text->group_capacity, text->rows_read + 1, sizeof(int64_t));
    text->group_of_row[text->rows_read] =
        keys_number(&text->known, records_cell(&text->reader, picked->key), text->reader.in, text->reader.line);
  }
  return true;
}

static int64_t next_rows(rows *source, int64_t most, const void **chunk) {
  text_rows *text = (text_rows *)source;
  size_t size = row_size(source);
  *chunk = text->chunk = grow(text->chunk, &text->chunk_capacity, most, size);
  int64_t count = 0;
  for (; count < most; count++, text->rows_read++)
    if (!(text->picked.count ? read_table_row : read_plain_number)(text, text->chunk + (size_t)count * size)) break;
  return count;
}

static bool is_grid(const layout *found) {
  for (int64_t i = 0; i < found->data_count; i++)
    if (found->data[i].count != found->width || found->data[i].words) return false;
  return found->data_count > 1 && found->width > 1;
}

/* With neither names nor delimiters, lines are only layout. So is a single line. */
static bool is_plain_numbers(const layout *found, const request *asked) {
  if (found->header || asked->column_count || asked->by || asked->op == TIER_AFFINE) return false;
  if (found->data_count == 0) return true;
  return !asked->has_axis && (found->head.delimiter == ' ' || (found->data_count == 1 && found->width > 1));
}

static void fold_plain_numbers(job *run, text_rows *text, const input *in) {
  if (is_grid(&text->found))
    warning("%s: all %lld columns are read as one vector; --axis 0 takes each column, and --axis 1 each row", in->name,
            (long long)text->found.width);
  text->decimal_mark = layout_decimal_mark(&text->found, in, run->asked, NULL, 0);
  text->reader.in_parts = true;
  text->source.columns = 1;
  fold_down(run, &text->source);
}

/* Two columns of digits with nothing else to go by. */
static bool could_be_decimal_commas(const layout *found, const request *asked) {
  if (found->header || found->width != 2 || found->head.delimiter != ',' || asked->delimiter) return false;
  for (int64_t i = 0; i < found->data_count; i++) {
    const char *whole = sample_cell(&found->data[i], 0), *fraction = sample_cell(&found->data[i], 1);
    if (whole[strspn(whole, "-0123456789")] || fraction[strspn(fraction, "0123456789")]) return false;
  }
  return !asked->column_count && !asked->by && !asked->has_axis && asked->op != TIER_AFFINE;
}

static void fold_table(job *run, text_rows *text, const input *in) {
  const request *asked = run->asked;
  columns *picked = &text->picked;
  rows *source = &text->source;
  *picked = columns_choose(&text->found, in, asked);
  bool affine = asked->op == TIER_AFFINE;
  if (affine && picked->count != 2)
    fail_usage("%s: --op affine needs two columns, not %lld: --column FACTORS,VALUES", in->name,
               (long long)picked->count);
  if (could_be_decimal_commas(&text->found, asked))
    warning("%s: read as two columns; add --decimal , if the commas are decimal", in->name);
  text->decimal_mark = layout_decimal_mark(&text->found, in, asked, picked->chosen, picked->count);
  text->sums = allocate(picked->count, sizeof *text->sums);
  source->columns = picked->count;
  source->matrix = picked->count > 1 && !affine;
  /* With --axis, a table without a header is a matrix, and needs no numbers as labels. */
  source->labels = text->found.header || !asked->has_axis ? picked->chosen_names : NULL;

  if (asked->by) {
    void *values;
    rows_load(source, &values);
    fold_groups(run, source, values,
                &(grouping){text->known.count, text->group_of_row, text->known.texts, picked->names[picked->key]});
    free(values);
  } else if (job_axis(run, in->name, source->matrix ? 2 : 1) == 1) {
    fold_across(run, source, result_table(run, source, -1));
  } else {
    fold_down(run, source);
  }
  columns_free(picked);
  keys_free(&text->known);
  free(text->group_of_row);
  free(text->sums);
}

void fold_text(job *run, input *in) {
  text_rows text = {.source = {.type = run->in_type, .count = -1, .next = next_rows},
                    .asked = run->asked,
                    .found = layout_find(in, run->asked)};
  const layout *found = &text.found;
  size_t length;
  while (found->data_count && in->line + 1 < found->data->line) input_line(in, &length);
  records_open(&text.reader, in, found->head.delimiter);
  if (!found->data_count && found->header)
    while (text.reader.line < found->header->line && next_record(&text)) continue;

  if (is_plain_numbers(found, run->asked))
    fold_plain_numbers(run, &text, in);
  else
    fold_table(run, &text, in);

  if (text.rows_read == 0) warning("%s: there are no numbers in it", in->name);
  if (text.missing)
    warning_at(in, text.first_missing_line, "an empty or NA cell is read as NaN (%lld in all)",
               (long long)text.missing);
  records_close(&text.reader);
  sample_free(&text.found.head);
  free(text.chunk);
}
