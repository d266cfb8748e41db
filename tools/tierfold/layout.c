/* Tells titles, the header and data apart in a sample, and finds the decimal mark. */
#include "layout.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "number.h"

#define DIGITS "0123456789"

static int fold_character(char c) { return c == ' ' || c == '-' ? '_' : tolower((unsigned char)c); }

bool names_match(const char *a, const char *b) {
  for (; *a && fold_character(*a) == fold_character(*b); a++) b++;
  return *a == *b;
}

/* A title may hold a number, but does not fill the table's width with cells. */
static bool is_data(const sample_row *row, int64_t width) {
  return row->numbers && (row->words == 0 || (2 * (row->numbers + row->words) > width && row->used <= width));
}

static bool names_an_asked_column(const sample_row *row, const request *asked) {
  for (int64_t i = 0; i < row->count; i++)
    if (asked->column_count && names_match(row->cells[i], asked->columns[0])) return true;
  return false;
}

static bool follows_gap(const sample_row *row) { return row->line > row[-1].line + 1; }

/* Above a lone column, a word such as 1O or 5kg is more likely a mistyped number than a name. */
static bool starts_like_number(const char *cell) {
  const unsigned char *bytes = (const unsigned char *)cell;
  bool full_width_digit = bytes[0] == 0xef && bytes[1] == 0xbc && bytes[2] >= 0x90 && bytes[2] <= 0x99;
  bool after_symbol = bytes[0] == 0xe2 && bytes[1] && bytes[2] && isdigit(bytes[3]); /* a typeset minus, or a euro */
  bool spreadsheet_error = cell[0] == '#';
  return full_width_digit || after_symbol || spreadsheet_error || isdigit(bytes[strspn(cell, "+-.$(")]);
}

/* Of the rows of words above the data, the one that names the most columns. Among equals it is the
 * first, so that a stray word below a header is reported, unless an empty line sets that one off as a title. */
static const sample_row *best_header(const sample *head, int64_t first_data, const request *asked) {
  const sample_row *best = NULL;
  int64_t least_width = first_data < head->count ? head->rows[first_data].used : 1;
  if (least_width > head->width) least_width = head->width;
  for (const sample_row *row = head->rows; row < head->rows + first_data; row++) {
    if (row->numbers || !row->words || row->count < least_width) continue;
    if (row->used > head->width && first_data < head->count) continue;
    if (names_an_asked_column(row, asked)) return row;
    if (head->width == 1 && starts_like_number(row->cells[0])) break;
    if (!best || row->words > best->words || (row->words == best->words && follows_gap(row))) best = row;
  }
  return best;
}

/* pandas names columns 0, 1, 2 by default, after an unnamed index. */
static bool is_numbered_header(const sample_row *row) {
  for (int64_t i = 1; i < row->count; i++) {
    char name[NUMBER_TEXT_SIZE];
    number_format(name, TIER_I64, &(int64_t){i - 1});
    if (strcmp(row->cells[i], name) != 0) return false;
  }
  return row->count > 1 && !row->cells[0][0];
}

static int64_t count_years(const sample_row *row) {
  int64_t years = 0;
  for (int64_t i = 0; i < row->count; i++) {
    const char *cell = row->cells[i];
    years += strlen(cell) == 4 && strspn(cell, DIGITS) == 4 && strcmp(cell, "1800") >= 0 && strcmp(cell, "2100") <= 0;
  }
  return years;
}

/* Where the data starts when no row of words fits as a header. */
static int64_t first_without_header(const input *in, const sample *head, int64_t first_data) {
  const sample_row *first = head->rows;
  if (head->count > 1 && first->words && first->numbers && count_years(first) == first->numbers &&
      count_years(first + 1) < first->numbers)
    fail_at(in, first->line, "the years here could be column names or data; add --header or --no-header");
  if (first_data == 0 || first_data == head->count || first->numbers || !first->words) return 0;
  if (head->width == 1 && first->count == 1) return 0;
  if (follows_gap(&head->rows[first_data])) return first_data;
  const sample_row *data = &head->rows[first_data];
  fail_at(in, first->line,
          "'%.60s' starts a row of %lld cell%s, but line %lld has %lld; add --skip %lld if it is a title%s",
          first->cells[0], (long long)first->count, first->count == 1 ? "" : "s", (long long)data->line,
          (long long)data->count, (long long)data->line - 1,
          head->delimiter == ',' && data->count == 2 ? ", or --decimal , if the commas are decimal" : "");
}

/* `top` is the header or the first row of data. Comments above it need no remark. */
static void report_titles(const input *in, const sample_row *top) {
  input view = *in;
  view.ended = true;
  size_t length;
  for (const char *line; (line = input_line(&view, &length)) && view.line < top->line;)
    if (length && !strchr("#%`", line[0]) && strncmp(line, "sep=", length < 4 ? length : 4) != 0) {
      warning_at(in, top->line, "the table starts here; the text above it is left out");
      return;
    }
}

layout layout_find(const input *in, const request *asked) {
  layout found = {.head = sample_take(in, asked->delimiter, asked->decimal_mark == ',')};
  const sample *head = &found.head;
  if (!head->rows) return found;

  int64_t first = 0;
  if (asked->header == HEADER_PRESENT || (asked->header == HEADER_DETECT && is_numbered_header(head->rows))) {
    found.header = head->rows;
  } else if (asked->header == HEADER_DETECT) {
    while (first < head->count && !is_data(&head->rows[first], head->width)) first++;
    found.header = best_header(head, first, asked);
    if (!found.header) first = first_without_header(in, head, first);
  }
  if (found.header) first = found.header - head->rows + 1;
  found.data = head->rows + first;
  found.data_count = head->count - first;

  const sample_row *top = found.header ? found.header : found.data;
  found.width = top->count;
  found.least_width = top->used;
  report_titles(in, top);
  const char *last_word = found.header ? strrchr(found.header->cells[0], ' ') : NULL;
  if (last_word && found.width == 1 && !asked->header && kind_of_cell(last_word + 1) == CELL_NUMBER)
    warning_at(in, top->line, "'%.60s' is taken as the column's name, not as a number", top->cells[0]);
  return found;
}

/* 1,234 and 12.500 mean one thing with a decimal comma and another with a decimal point. */
static bool could_be_thousands(const char *cell) {
  cell += *cell == '-' || *cell == '+';
  size_t lead = strspn(cell, DIGITS);
  return lead >= 1 && lead <= 3 && *cell != '0' && strlen(cell) == lead + 4 && strspn(cell + lead + 1, DIGITS) == 3;
}

typedef struct mark_evidence {
  int64_t sure, unsure;
  const char *example; /* the first that is unsure */
  int64_t line;
} mark_evidence;

static void weigh(mark_evidence *evidence, char mark, const char *cell, int64_t line) {
  if (!strchr(cell, mark) || kind_of_cell(cell) != CELL_NUMBER) return;
  if (!could_be_thousands(cell)) {
    evidence->sure++;
  } else if (evidence->unsure++ == 0) {
    evidence->example = cell;
    evidence->line = line;
  }
}

char layout_decimal_mark(const layout *found, const input *in, const request *asked, const int64_t *columns,
                         int64_t count) {
  if (asked->decimal_mark) return asked->decimal_mark;
  if (!found->data) return '.';
  mark_evidence points = {0}, commas = {0};
  for (const sample_row *row = found->data; row < found->data + found->data_count; row++)
    for (int64_t i = 0; i < (columns ? count : row->count); i++) {
      const char *cell = sample_cell(row, columns ? columns[i] : i);
      weigh(&points, '.', cell, row->line);
      weigh(&commas, ',', cell, row->line);
    }
  if (commas.sure > points.sure) return ',';
  if (commas.unsure && !points.sure)
    fail_at(in, commas.line, "the comma in '%s' could mark decimals or thousands; add --decimal , or remove it",
            commas.example);
  /* Files with semicolons mostly come from places that write 1.234 for 1234. */
  if (points.unsure && !points.sure && found->head.delimiter == ';')
    warning_at(in, points.line, "the point in '%s' is read as a decimal point, not as a mark of thousands",
               points.example);
  return '.';
}
