/* Cuts text into rows of cells, with the quoting of RFC 4180. */
#include <stdlib.h>
#include <string.h>

#include "allocate.h"
#include "table.h"

/* Without limits, one unclosed quote would draw the rest of a file into memory. */
enum { LONGEST_CELL = 4 << 20, LONGEST_ROW = 8 << 20, MOST_COLUMNS = 1 << 20 };

static int peek(input *in) {
  if (in->next == in->end) input_fill(in);
  return in->next < in->end ? (unsigned char)*in->next : EOF;
}

static bool take(input *in, char c) {
  bool found = peek(in) == (unsigned char)c;
  input_skip(in, found);
  return found;
}

static bool at_line_end(input *in) { return peek(in) == '\n' || peek(in) == '\r' || peek(in) == EOF; }

static void take_line_end(input *in) {
  take(in, '\r');
  take(in, '\n');
  in->line++;
}

static void append(records *reader, const char *text, int64_t length) {
  if (reader->size + length >= reader->text_capacity)
    reader->row.text = grow(reader->row.text, &reader->text_capacity, reader->size + length + 1, 1);
  *(char *)mempcpy(reader->row.text + reader->size, text, (size_t)length) = '\0';
  reader->size += length;
  if (reader->size - reader->row.starts[reader->row.count] > LONGEST_CELL)
    reader->problem = "a cell is longer than 4 MiB; is a quote not closed?";
}

/* Appends the text up to `stop`, `other_stop` or the end of the line. */
static void append_until(records *reader, char stop, char other_stop) {
  input *in = reader->in;
  do {
    const char *end = in->next;
    while (end < in->end && *end != stop && *end != other_stop && *end != '\n' && *end != '\r' && *end) end++;
    if (end < in->end && !*end) fail_at(in, in->line + 1, NOT_TEXT);
    append(reader, in->next, end - in->next);
    input_skip(in, (size_t)(end - in->next));
  } while (in->next == in->end && !reader->problem && peek(in) != EOF);
}

static bool skip_blanks(records *reader) {
  bool any = false;
  while (take(reader->in, ' ') || (reader->delimiter != '\t' && take(reader->in, '\t'))) any = true;
  return any;
}

/* A stray quote within a line, as in "a 5" pipe", is text. After a delimiter or a line end, it would swallow cells. */
static void append_quoted(records *reader) {
  input *in = reader->in;
  for (int64_t line = in->line; !reader->problem;) {
    append_until(reader, '"', '"');
    if (peek(in) == EOF) reader->problem = "a quote is not closed";
    if (at_line_end(in)) {
      take_line_end(in);
      append(reader, "\n", 1);
    } else if (take(in, '"') && take(in, '"')) {
      append(reader, "\"", 1);
    } else if (!reader->problem) {
      bool blank = skip_blanks(reader);
      if (at_line_end(in) || peek(in) == (unsigned char)reader->delimiter || (blank && reader->delimiter == ' ')) break;
      if (in->line != line ||
          (reader->size && reader->delimiter != ' ' && reader->row.text[reader->size - 1] == reader->delimiter))
        reader->problem = "a quote is not closed";
      append(reader, "\" ", 1 + blank);
    }
  }
}

/* Among blanks, # starts a remark, unless it starts a number, a colour or a spreadsheet's error. */
static bool starts_remark(const char *cell) {
  return *cell == '#' && !is_spreadsheet_error(cell) && (!cell[1] || cell[1 + strspn(cell + 1, DIGITS "abcdefABCDEF")]);
}

/* Returns whether the row has another cell. */
static bool read_cell(records *reader) {
  record *row = &reader->row;
  bool blanks = reader->delimiter == ' ', comments = reader->asked->comments != HINT_NO;
  if (row->count == reader->starts_capacity)
    row->starts = grow(row->starts, &reader->starts_capacity, row->count + 1, sizeof *row->starts);
  int64_t start = row->starts[row->count] = (int32_t)reader->size;
  skip_blanks(reader);
  bool quoted = !row->marked && take(reader->in, '"');
  if (quoted)
    append_quoted(reader);
  else
    append_until(reader, reader->delimiter, (char)(blanks ? '\t' : '\n'));
  if (reader->problem) return false;
  while (reader->size > start && (row->text[reader->size - 1] == ' ' || row->text[reader->size - 1] == '\t'))
    row->text[--reader->size] = '\0';
  if (quoted) row->starts[row->count] += (int32_t)strspn(row->text + start, " \t");

  const char *cell = row->text + row->starts[row->count];
  bool first = !row->count && !reader->inside_row;
  if (blanks && comments && !quoted && !first && !row->marked && starts_remark(cell)) {
    append_until(reader, '\n', '\n');
    return false;
  }
  reader->size++;
  row->count++;
  if (*cell || (quoted && first && at_line_end(reader->in))) row->used = row->count; /* a lone "" is an empty cell */
  if (blanks) skip_blanks(reader);
  bool more = !at_line_end(reader->in) && (blanks || take(reader->in, reader->delimiter));
  /* A first cell may be data such as #ff0000, so in a line with a delimiter the mark must stand apart. */
  if (first && comments && !quoted && (*cell == '#' || *cell == '%') && !is_spreadsheet_error(cell))
    row->marked = blanks || !more || cell[1] == ' ' || cell[1] == cell[0];
  return more;
}

/* A code fence, or a line such as |---|--:| or ======. */
static bool is_ruled(const record *row) {
  int64_t dashes = 0;
  for (int64_t i = 0; i < row->count; i++) {
    const char *cell = cell_at(row, i);
    if (*cell == '`' || cell[strspn(cell, "-=+|: ")]) return i == 0 && strncmp(cell, "```", 3) == 0;
    if (strstr(cell, "--") || strstr(cell, "==")) dashes += (int64_t)strlen(cell);
  }
  return dashes > 3;
}

bool records_next(records *reader) {
  record *row = &reader->row;
  for (bool gap = false; !reader->problem && peek(reader->in) != EOF; gap |= !row->used) {
    *row = (record){.line = reader->in->line + 1, .after_gap = gap, .text = row->text, .starts = row->starts};
    reader->size = 0;
    bool more = true;
    while (more && row->count < MOST_COLUMNS && reader->size <= LONGEST_ROW) more = read_cell(reader);
    row->too_long = more || reader->size > LONGEST_ROW + 1;
    reader->inside_row = more;
    if (!more) take_line_end(reader->in);
    if (!reader->problem && (more || (row->used && !is_ruled(row)))) return true;
  }
  return false;
}

void record_count_kinds(record *row, const request *asked) {
  row->numbers = row->words = 0;
  for (int64_t i = 0; i < row->used; i++) {
    cell_kind kind = kind_of_cell(cell_at(row, i), asked);
    row->numbers += kind == CELL_NUMBER;
    row->words += kind > CELL_NUMBER;
  }
}

void record_free(record *row) {
  free(row->text);
  free(row->starts);
}
