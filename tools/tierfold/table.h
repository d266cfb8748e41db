/* The steps from text to a table: cells, records, a layout for each delimiter, the choice among those, and columns. */
#ifndef TIERFOLD_COMMAND_TABLE_H
#define TIERFOLD_COMMAND_TABLE_H

#include "input.h"
#include "number.h"
#include "request.h"

#define DIGITS "0123456789"

/* cell.c. An amount is text around one number, such as $5 or 7 kg. */
typedef enum cell_kind { CELL_MISSING, CELL_NUMBER, CELL_AMOUNT, CELL_WORD } cell_kind;
cell_kind kind_of_cell(const char *cell, const request *asked);

/* number_parse(), with marks of thousands and typeset minus signs. */
number_status cell_parse(const char *cell, char decimal_mark, tier_type type, void *value);

/* NaN unless the cell is a number. A `decimal_mark` of 0 stands for either. */
double cell_value(const char *cell, char decimal_mark);
bool cell_is_missing(const char *cell, char decimal_mark, const request *asked);
bool is_spreadsheet_error(const char *cell);

/* Whether the cell has one of `words`, which blanks divide, in any letter case. */
bool has_word(const char *cell, const char *words);

/* records.c */
typedef struct record {
  int64_t line, count, used; /* `used` cells reach to the last that is not empty */
  int64_t numbers, words;    /* set by record_count_kinds(); amounts are among the words */
  bool after_gap;            /* an empty row lies above it */
  bool marked;               /* it starts as a comment does */
  bool too_long;             /* it is past a table's limits, and the next record may continue it */
  char *text;                /* the cells, trimmed, each with a NUL */
  int32_t *starts;
} record;

typedef struct records {
  input *in;
  const request *asked;
  char delimiter;
  record row;
  const char *problem; /* why records_next() stopped before the end of the file */
  int64_t size, text_capacity, starts_capacity;
  bool inside_row;
} records;

/* Passes over empty rows and ruled lines. Returns false at the end of the file, or with `problem` set. */
bool records_next(records *reader);
void record_count_kinds(record *row, const request *asked);
void record_free(record *row);

static inline const char *cell_at(const record *row, int64_t column) {
  return column >= 0 && column < row->count ? row->text + row->starts[column] : "";
}

/* layout.c: the start of the file, as one delimiter cuts it. */
typedef struct layout {
  char delimiter;
  record *rows, comment; /* the sample, and the last comment above it */
  int64_t count;
  bool whole, broken;                 /* the sample is all of the file; it stops at a faulty quote */
  bool plain;                         /* numbers that make one vector, however they fall into lines */
  const record *header;               /* or NULL */
  const record *data, *end;           /* the rows between the header and the footer */
  int64_t width, least_width;         /* a row has nothing beyond the first, and is short below the second */
  const record *doubtful, *mistitled; /* a first row that could be names; a title that could be a faulty header */
} layout;

/* Reads the buffered start of `in` without moving it, and says nothing. */
void layout_find(layout *found, const input *in, const request *asked, char delimiter);

void layout_free(layout *found);

/* Whether a marked row starts as the name of a measure does: "% off", "# of visits". */
bool names_a_measure(const record *row);

/* header.c. Sets `header`, `data` and the doubts, given a typical row of data. */
void header_find(layout *found, const record *model, const request *asked);

/* Warns of what is left out above the data, or ends the run with the option that settles a doubt. */
void header_report(const layout *found, const input *in, const request *asked);

/* Whether a row's numbers are all years, and those below it are not. */
bool are_years(const record *row, const record *end);

/* Whether two column names are the same but for letter case, and spaces or hyphens for underscores. */
bool names_match(const char *a, const char *b);

/* footer.c. Whether a row, with its kinds counted, could be a note; and whether all after the reader's row are. */
bool is_note(const record *row, const layout *found);
bool is_labelled_note(const record *row);
bool only_notes_follow(const records *reader, const layout *found);

/* dialect.c. Each ends the run if two readings fit and give different numbers. */
char choose_delimiter(const input *in, const request *asked);

/* Judges by the `count` columns listed, or by all if `chosen` is NULL. Returns 0 if no cell has a mark. */
char choose_decimal_mark(const layout *found, const input *in, const request *asked, const int64_t *chosen,
                         int64_t count);

/* columns.c */
enum { NO_COLUMN = -1 };
typedef enum column_use { COLUMN_IGNORED, COLUMN_CHOSEN, COLUMN_TEXT, COLUMN_EMPTY } column_use;

typedef struct columns {
  const char **names, **chosen_names; /* a column without a name has its number from 1 */
  char *numerals, *uses;              /* the text of those numbers; a column_use for each column */
  int64_t width, key, count, *chosen; /* `key` is the column of --by, or NO_COLUMN */
} columns;

/* Those that the request names, or else each that holds numbers. Ends the run if there are none. */
columns columns_choose(const layout *found, const input *in, const request *asked);
void columns_free(columns *picked);

/* totals.c */
typedef struct tally {
  double *sums; /* rough, for each chosen column */
  int64_t rows, nonzero_rows;
} tally;

typedef struct totals {
  const layout *found;
  const columns *picked;
  const input *in;
  char decimal_mark;
  tally all, section; /* the rows so far, and those since the last row of totals */
  bool top_left_out, warned, last_added_up;
} totals;

totals totals_start(const layout *found, const columns *picked, const input *in, char decimal_mark);

/* Takes each row in turn, with its chosen `values`, and says whether to leave it out. */
bool totals_take(totals *seen, const records *reader, const double *values);

/* Ends the run if the whole file shows that its first row was misjudged. */
void totals_end(totals *seen);

bool is_total_label(const char *cell);

#endif
