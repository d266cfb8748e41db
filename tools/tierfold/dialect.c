/* Tries each delimiter and decimal mark on the sample, and stops where two fit and give different numbers. */
#include <math.h>
#include <string.h>

#include "table.h"

static const char DELIMITERS[] = "\t;|,\n ";
static const char *const SPELLINGS[] = {"tab", "';'", "'|'", "','", "none", "space"};
enum { TAB, SEMICOLON, BAR, COMMA, NONE, BLANKS, DELIMITER_COUNT, LINES = 10000 };

/* What one delimiter makes of the sample. */
typedef struct reading {
  int delimiter;
  bool fits, even, numbers, padded; /* the last: a number starts as 050 does */
  int64_t origin, header;           /* the line before the sample; the header's line, or 0 */
  int64_t width, rows;              /* the table's; how many rows have its shape */
  uint64_t digest;                  /* of the text of its numbers */
  uint8_t title;                    /* free_of() the line above a table without a header */
  uint8_t explains[LINES];          /* for each such row, its free_of() */
} reading;

/* A bit for each delimiter that the row's text is free of. Blanks are at home in text, and so is a comma before one. */
static uint8_t free_of(const record *row, bool names, const request *asked) {
  unsigned clean = 0xff;
  for (int64_t i = 0; i < row->used && (names || row->words); i++) {
    const char *cell = cell_at(row, i);
    if (!strpbrk(cell, "\t;|,") || (!names && kind_of_cell(cell, asked) == CELL_NUMBER)) continue;
    for (const char *c = cell; (c = strpbrk(c, "\t;|,")); c++)
      if (*c != ',' || (c[1] != ' ' && (c[1] || !names))) clean &= ~(1u << (strchr(DELIMITERS, *c) - DELIMITERS));
  }
  return (uint8_t)clean;
}

static void explain(reading *seen, const record *row, bool header, const request *asked) {
  if (row->line - seen->origin < LINES) seen->explains[row->line - seen->origin] = free_of(row, header, asked);
  for (int64_t i = 0; i < row->used && !header; i++) {
    const char *cell = cell_at(row, i);
    if (row->numbers < row->used && kind_of_cell(cell, asked) != CELL_NUMBER) continue;
    for (const char *c = cell; *c; c++) seen->digest = (seen->digest ^ (unsigned char)*c) * 0x100000001b3 + !c[1];
    seen->numbers = true;
    seen->padded |= *cell == '0' && strspn(cell, DIGITS) == 3;
  }
}

static void try_delimiter(reading *seen, const input *in, const request *asked) {
  layout found;
  layout_find(&found, in, asked, DELIMITERS[seen->delimiter]);
  bool delimited = seen->delimiter < NONE, in_comment = !found.header || found.header == &found.comment;
  const record *names = in_comment ? &found.comment : found.header;
  if (delimited && found.width < 2) found.end = found.data;
  bool named = !in_comment || (names->count == found.width && found.width > 1 && (found.header || delimited));
  if (named && (found.data < found.end ? !found.data->after_gap : found.width > 1)) {
    seen->header = names->line;
    explain(seen, names, true, asked);
    while (!in_comment && ++names < found.data) explain(seen, names, true, asked); /* units */
  }
  if (!found.header && found.data > found.rows) seen->title = free_of(found.data - 1, true, asked);
  seen->width = found.width;
  seen->even = true;
  int64_t text_rows = 0, rows = found.count - (in_comment ? 0 : found.header + 1 - found.rows);
  for (const record *row = found.data; row < found.end; row++) {
    bool full = row->count >= found.least_width && row->used <= found.width, text = row->words == row->count;
    bool is_short = row->count < found.width && (found.header || row->count > 1);
    bool vector = seen->delimiter == BLANKS && !found.header && !found.data->words && !row->words;
    seen->even &= full;
    if (!(delimited ? full || is_short : (full && !text) || vector)) continue;
    explain(seen, row, false, asked);
    ++*(text ? &text_rows : &seen->rows);
  }
  /* An even table of text alone fits too, lest another delimiter cut numbers out of it. */
  if (!seen->numbers) seen->rows = delimited && seen->even && found.header ? seen->rows + text_rows : 0;
  seen->fits = !found.broken && seen->rows && 2 * seen->rows >= rows;
  layout_free(&found);
}

/* How many lines `a` explains and `b` does not. Its header does not count if that of `b` makes it a title. */
static int64_t lines_beyond(const reading *a, const reading *b) {
  int64_t count = 0;
  for (int64_t i = 0; i < LINES; i++)
    count += (i + a->origin != a->header || a->header >= b->header) && (a->explains[i] >> b->delimiter & 1) &&
             !(b->explains[i] >> a->delimiter & 1);
  return count;
}

/* The reading to use, or NULL if only the user can tell. `a` comes first in DELIMITERS. */
static const reading *decide(const reading *a, const reading *b, const request *asked) {
  bool agree = a->digest == b->digest, tabs = a->delimiter == TAB && b->delimiter == BLANKS;
  bool more = lines_beyond(a, b), less = lines_beyond(b, a);
  if (tabs && a->numbers && (a->even ? !agree : !b->even && a->rows > 1)) return a;
  if (more != less) return more ? a : b;
  if (agree) return a->even || !b->even ? a : b;
  if (more) return NULL;
  if (a->numbers != b->numbers) return a->numbers ? a : b;
  if (tabs || (a->delimiter == COMMA && asked->decimal_mark == ',')) return tabs ? a : b;
  /* A grid of numbers such as 100 200 has no marks of thousands, nor has the one line 100,200,300. */
  if (a->delimiter == NONE) return b->even && !b->padded ? b : NULL;
  bool list = request_wants_table(asked) || !type_is_float(request_text_type(asked)) ||
              (a->rows == 1 && a->width > 2 && !a->padded);
  return b->width == 1 && (a->header ? asked->header && !b->header : list) ? a : NULL;
}

char choose_delimiter(const input *in, const request *asked) {
  reading all[DELIMITER_COUNT];
  const reading *best = NULL, *fullest = &all[NONE];
  for (int i = 0; i < DELIMITER_COUNT; i++) {
    all[i] = (reading){.delimiter = i, .origin = in->line};
    if (i == NONE || memchr(in->next, DELIMITERS[i], (size_t)(in->end - in->next)) || (i == BLANKS && all[TAB].rows))
      try_delimiter(&all[i], in, asked);
    if (all[i].fits && (!best || decide(best, &all[i], asked) == &all[i])) best = &all[i];
  }
  for (const reading *other = all; other < all + DELIMITER_COUNT; other++) {
    if (other->rows > fullest->rows ||
        (!fullest->rows && other->header && other->width > fullest->width && other->delimiter < NONE))
      fullest = other;
    if (!best || other == best || !other->fits) continue;
    const char *theirs = SPELLINGS[other->delimiter];
    if ((other < best ? decide(other, best, asked) : decide(best, other, asked)) != best)
      fail("%s: two readings give different numbers; add --delimiter %s or --delimiter %s%s", in->name,
           SPELLINGS[best->delimiter], theirs,
           best->delimiter == COMMA && other->delimiter >= NONE ? " (or --decimal , if the commas are decimal)" : "");
    /* The header alone speaks against the other reading, and it might be a title. */
    bool rival = best->delimiter != TAB && best->header && other->title >> best->delimiter & 1;
    if (rival && other->numbers && other->rows == best->rows && lines_beyond(best, other) == 1 &&
        other->digest != best->digest && !asked->decimal_mark && !asked->header && !asked->column_count)
      warning_at(in, best->header, "read as the header; if it is a title, add --delimiter %s", theirs);
  }
  /* If none fits, reading the file by the nearest shows its first fault. */
  return DELIMITERS[(best ? best : fullest)->delimiter];
}

/* 1.250 is taken at its word, but not among semicolons, nor in a table's column next to a number such as 950. */
static bool beside_whole_number(const layout *found, const record *row, int64_t column) {
  if (found->delimiter == ',' || !(found->header || row->words)) return false;
  for (const record *other = row - (row > found->data); other <= row + 1 && other < found->end; other++)
    if (*cell_at(other, column) > '0' && !cell_at(other, column)[strspn(cell_at(other, column), DIGITS)]) return true;
  return false;
}

char choose_decimal_mark(const layout *found, const input *in, const request *asked, const int64_t *chosen,
                         int64_t count) {
  if (asked->decimal_mark) return asked->decimal_mark;
  int64_t points = 0, commas = 0, line = 0;
  const char *doubtful = NULL;
  bool any = false;
  for (const record *row = found->data; row < found->end; row++)
    for (int64_t i = 0; i < (chosen ? count : row->used); i++) {
      int64_t column = chosen ? chosen[i] : i;
      const char *cell = cell_at(row, column);
      if (!strpbrk(cell, ".,") || cell_is_missing(cell, 0, asked)) continue;
      bool point = !isnan(cell_value(cell, '.')), comma = !isnan(cell_value(cell, ','));
      points += point && !comma;
      commas += comma && !point;
      any |= point;
      if (!point || !comma || doubtful) continue;
      if (strchr(cell, ',') || found->delimiter == ';' || beside_whole_number(found, row, column)) {
        doubtful = cell;
        line = row->line;
      }
    }
  if (doubtful && !points && !commas)
    fail_at(in, line, "the %s in '%s' could mark decimals or thousands; add --decimal , or --decimal .",
            strchr(doubtful, ',') ? "comma" : "point", doubtful);
  return (char)(commas > points ? ',' : any ? '.' : 0);
}
