/* Chooses the columns of a table. */
#include "columns.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"
#include "number.h"

enum { NAME_LIST_SIZE = 2000 };

/* A number with a currency sign, brackets, marks of thousands or a unit: $5, (3.20), 1,234.5, 12%, 5.0 kg. */
static const char DRESSED_NUMBER[] = "^[-+(]?([$]|[^ -~]{2,3})? ?-?[0-9]+([,.' ][0-9]{3})*([.,][0-9]+)?"
                                     "([%)-]| [^0-9 ]{1,8}|[^ -~]{2,3}[CF]?)?$|^-?[0-9]+[.,][0-9]+[A-Za-z]{1,4}$";

static _Noreturn void fail_listing_names(const columns *picked, const input *in, const char *name) {
  char list[NAME_LIST_SIZE] = "";
  for (int64_t i = 0; i < picked->width; i++) {
    size_t used = strlen(list);
    bool room = used + 100 < sizeof list;
    snprintf(list + used, sizeof list - used, "%s%.80s", i ? ", " : "", room ? picked->names[i] : "...");
    if (!room) break;
  }
  fail("%s: no column '%s'; %s%s", in->name, name, picked->width ? "the columns are " : "the file is empty", list);
}

static bool names_equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

static int64_t find_by(const columns *picked, const input *in, const char *name,
                       bool (*match)(const char *, const char *)) {
  int64_t found = NO_COLUMN;
  for (int64_t i = 0; i < picked->width; i++) {
    if (!match(picked->names[i], name)) continue;
    if (found != NO_COLUMN)
      fail("%s: columns %lld and %lld are both named '%s'; choose one by its number", in->name, (long long)found + 1,
           (long long)i + 1, name);
    found = i;
  }
  return found;
}

static int64_t find(const columns *picked, const input *in, const char *name) {
  int64_t found = find_by(picked, in, name, names_equal), number;
  if (found == NO_COLUMN) found = find_by(picked, in, name, names_match);
  if (found == NO_COLUMN && number_parse(name, '.', TIER_I64, &number) == NUMBER_OK && number >= 1 &&
      number <= picked->width)
    found = number - 1;
  return found;
}

static int64_t require(const columns *picked, const input *in, const char *name) {
  int64_t found = find(picked, in, name);
  if (found == NO_COLUMN) fail_listing_names(picked, in, name);
  return found;
}

static void choose(columns *picked, int64_t *capacity, int64_t column) {
  picked->chosen = grow(picked->chosen, capacity, picked->count + 1, sizeof *picked->chosen);
  picked->chosen[picked->count++] = column;
}

/* A name may itself hold a comma, so the whole of each --column is tried first. */
static void choose_named(columns *picked, const input *in, const request *asked) {
  int64_t capacity = 0;
  for (int i = 0; i < asked->column_count; i++) {
    int64_t whole = find(picked, in, asked->columns[i]);
    if (whole != NO_COLUMN) {
      choose(picked, &capacity, whole);
      continue;
    }
    char *list = copy_text(asked->columns[i]);
    for (char *rest = list, *name; (name = strsep(&rest, ","));)
      choose(picked, &capacity, require(picked, in, name + strspn(name, " ")));
    free(list);
  }
}

typedef struct census {
  int64_t numbers, words, dressed;
  const sample_row *first_word;
} census;

static census take_census(const layout *found, int64_t column, const regex_t *dressed) {
  census seen = {0};
  for (const sample_row *row = found->data; row < found->data + found->data_count; row++) {
    const char *cell = sample_cell(row, column);
    cell_kind kind = kind_of_cell(cell);
    seen.numbers += kind == CELL_NUMBER;
    if (kind != CELL_WORD) continue;
    if (seen.words++ == 0) seen.first_word = row;
    /* Ten plain words in a row settle it, and matching is slow. */
    if (seen.words - seen.dressed <= 10) seen.dressed += regexec(dressed, cell, 0, NULL, 0) == 0;
  }
  return seen;
}

/* A column that is at least half numbers is chosen, so that its words are reported and not lost with it. */
static void choose_numeric(columns *picked, const layout *found, const input *in) {
  regex_t dressed;
  if (regcomp(&dressed, DRESSED_NUMBER, REG_EXTENDED | REG_NOSUB) != 0) fail("out of memory");
  int64_t capacity = 0, first_text = NO_COLUMN;
  for (int64_t column = 0; column < picked->width; column++) {
    if (column == picked->key) continue;
    census seen = take_census(found, column, &dressed);
    bool named = found->header && found->header->cells[column][0];
    if (seen.numbers + seen.words == 0) {
      picked->empty[picked->empty_count++] = column;
      if (named && found->data_count && picked->width > 1)
        warning("%s: column '%.60s' has no values, and is left out", in->name, picked->names[column]);
    } else if (seen.numbers + seen.dressed >= seen.words - seen.dressed) {
      choose(picked, &capacity, column);
    } else {
      if (first_text == NO_COLUMN) first_text = column;
      if (seen.numbers && seen.first_word && picked->width > 1)
        warning_at(in, seen.first_word->line, "column '%.60s' is mostly text such as '%.60s', and is left out",
                   picked->names[column], sample_cell(seen.first_word, column));
    }
  }
  regfree(&dressed);
  if (picked->count) return;
  /* Reading a column of text names its first word. A lone column of NA is read as NaN. */
  if (first_text == NO_COLUMN && (picked->width > 1 || found->data_count == 0 || picked->empty_count == 0))
    fail_at(in, found->head.rows[found->head.count - 1].line, "no numbers in the table that starts with '%.60s'",
            picked->names[0]);
  choose(picked, &capacity, first_text == NO_COLUMN ? 0 : first_text);
  picked->empty_count = 0;
}

columns columns_choose(const layout *found, const input *in, const request *asked) {
  columns picked = {.width = found->width, .key = NO_COLUMN};
  picked.names = allocate(picked.width, sizeof *picked.names);
  picked.empty = allocate(picked.width, sizeof *picked.empty);
  for (int64_t i = 0; i < picked.width; i++) {
    char number[NUMBER_TEXT_SIZE];
    number_format(number, TIER_I64, &(int64_t){i + 1});
    picked.names[i] = copy_text(found->header && found->header->cells[i][0] ? found->header->cells[i] : number);
  }
  if (asked->by) picked.key = require(&picked, in, asked->by);
  if (asked->column_count)
    choose_named(&picked, in, asked);
  else if (picked.width)
    choose_numeric(&picked, found, in);
  else
    fail("%s: the file is empty", in->name);
  picked.chosen_names = allocate(picked.count, sizeof *picked.chosen_names);
  for (int64_t i = 0; i < picked.count; i++) picked.chosen_names[i] = picked.names[picked.chosen[i]];
  return picked;
}

void columns_free(columns *picked) {
  for (int64_t i = 0; i < picked->width; i++) free(picked->names[i]);
  free(picked->names);
  free(picked->chosen);
  free(picked->chosen_names);
  free(picked->empty);
}
