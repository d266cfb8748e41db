/* Feeds the cutter a line at a time, which gives each row its line number and lets comments be passed over. */
#include "records.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"

/* Without limits, one unclosed quote would draw the rest of a file into memory. */
enum { LONGEST_CELL = 4 << 20, LONGEST_ROW = 8 << 20 };

bool cell_is_missing(const char *cell) {
  static const char *const words[] = {"", "NA", "N/A", "#N/A", "<NA>", "null", "none"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (strcasecmp(cell, words[i]) == 0) return true;
  return false;
}

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

/* Spreadsheets write their errors as #N/A, #DIV/0!, #NAME? and so on. */
static bool is_spreadsheet_error(const char *text, const char *end) {
  const char *next = text + 1;
  while (next < end && (isupper((unsigned char)*next) || *next == '/' || *next == '0')) next++;
  if (next - text == 4 && strncmp(text, "#N/A", 4) == 0) return true;
  return next - text > 3 && next < end && (*next == '!' || *next == '?');
}

/* A first cell may be data such as #ff0000, so a line with a delimiter needs a space after its mark. */
static bool is_comment(const char *text, const char *end, char delimiter) {
  if (end - text >= 3 && strncmp(text, "```", 3) == 0) return true;
  if ((*text != '#' && *text != '%') || is_spreadsheet_error(text, end)) return false;
  if (delimiter == ' ' || !memchr(text, delimiter, (size_t)(end - text))) return true;
  return text[1] == ' ' || text[1] == text[0];
}

static void take_cell(void *data, size_t length, void *context) {
  records *reader = context;
  const char *cell = data ? data : "";
  if (reader->delimiter == ' ') {
    reader->in_comment |= length && *cell == '#' && !is_spreadsheet_error(cell, cell + length);
    if (!data || reader->in_comment) return;
  }
  for (; length && is_blank(*cell); length--) cell++;
  while (length && is_blank(cell[length - 1])) length--;

  reader->starts = grow(reader->starts, &reader->starts_capacity, reader->count + 1, sizeof *reader->starts);
  reader->text = grow(reader->text, &reader->text_capacity, reader->text_size + (int64_t)length + 1, 1);
  reader->starts[reader->count++] = reader->text_size;
  *(char *)mempcpy(reader->text + reader->text_size, cell, length) = '\0';
  reader->text_size += (int64_t)length + 1;
}

static void take_row_end(int terminator, void *context) {
  (void)terminator;
  ((records *)context)->row_open = false;
}

void records_open(records *reader, input *in, char delimiter) {
  *reader = (records){.in = in, .delimiter = delimiter};
  reader->cutter = cells_open(in, delimiter, (cell_handlers){take_cell, take_row_end, reader});
}

static void parse(records *reader, const char *text, size_t length) {
  if (!reader->problem) reader->problem = cells_feed(reader->cutter, text, length);
}

static void parse_piece(records *reader, const char *text, const char *end) {
  for (const char *tab; reader->delimiter == ' ' && (tab = memchr(text, '\t', (size_t)(end - text))); text = tab + 1) {
    parse(reader, text, (size_t)(tab - text));
    parse(reader, " ", 1);
  }
  parse(reader, text, (size_t)(end - text));
  if (!reader->in->inside_line) parse(reader, "\n", 1);
  if (cells_room(reader->cutter) > LONGEST_CELL)
    reader->problem = "a cell is longer than 4 MiB; is a quote not closed?";
  if (reader->text_size > LONGEST_ROW) reader->problem = "a row is longer than 8 MiB";
}

/* Parses the next line, or piece of one. Returns false at the end of the file. */
static bool parse_line(records *reader) {
  bool starts_line = !reader->in->inside_line;
  size_t length;
  const char *text = input_line(reader->in, &length);
  if (!text) {
    if (reader->row_open) reader->problem = "a quote is not closed";
    return false;
  }
  const char *end = text + length;
  if (starts_line) {
    reader->in_comment = false;
    /* A stray quote within a line, as in 5" pipe, is text. Across lines it would swallow rows unseen. */
    cells_set_strict(reader->cutter, reader->row_open);
  }
  if (!reader->row_open) {
    const char *first = text;
    while (first < end && is_blank(*first)) first++;
    if (first == end || reader->in_comment) return true;
    reader->in_comment = is_comment(first, end, reader->delimiter);
    if (reader->in_comment) return true;
    reader->row_open = true;
    reader->line = reader->in->line;
  }
  parse_piece(reader, text, end);
  return true;
}

bool records_next(records *reader) {
  reader->count = reader->text_size = 0;
  while (parse_line(reader) && !reader->problem) {
    reader->complete = !reader->row_open;
    if (!reader->complete && !(reader->in_parts && reader->in->inside_line)) continue;
    /* A lone "" is how a table of one column writes an empty cell. A row of bare delimiters is no row. */
    if (reader->count == 1 || reader->text_size > reader->count) return true;
    reader->count = reader->text_size = 0;
  }
  return false;
}

void records_check(const records *reader) {
  if (reader->problem) fail_at(reader->in, reader->line, "%s", reader->problem);
}

void records_close(records *reader) {
  cells_close(reader->cutter);
  free(reader->text);
  free(reader->starts);
}
