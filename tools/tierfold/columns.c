/* Chooses the columns of a table. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"
#include "table.h"

enum { NAME_LIST_SIZE = 2000, NUMERAL_SIZE = 8 };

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
  picked->uses[column] = COLUMN_CHOSEN;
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

/* $5, 12%, (3.20), 5.0 kg and 7cm are measures. 12 Main St, 3rd and 5A may be names. */
static bool is_measure(const char *amount) {
  const char *unit = amount + strspn(amount, DIGITS ".,' ");
  if (unit == amount) return !strchr("#+", *amount) && !isalpha((unsigned char)*amount);
  bool ordinal = strlen(unit) == 2 && strstr("st nd rd th", unit);
  return *unit &&
         (strpbrk(amount, ".%") || *unit & 0x80 || (islower(*unit) && unit[1] && strlen(unit) <= 4 && !ordinal));
}

/* A column that is at least half numbers or measures is chosen, so that its words are reported and not lost with it. */
static column_use judge_column(const layout *found, const input *in, const request *asked, int64_t column,
                               const char *name) {
  int64_t seen[CELL_WORD + 1] = {0}, measures = 0;
  const record *example = NULL;
  for (const record *row = found->data; row < found->end; row++) {
    cell_kind kind = kind_of_cell(cell_at(row, column), asked);
    if (seen[kind]++ == 0 && kind > CELL_NUMBER && !example) example = row;
    measures += kind == CELL_AMOUNT && is_measure(cell_at(row, column));
  }
  int64_t numbers = seen[CELL_NUMBER], amounts = seen[CELL_AMOUNT], words = seen[CELL_WORD];
  if (numbers + amounts + words == 0) {
    if (found->header && *cell_at(found->header, column) && found->data < found->end && found->width > 1)
      warning("%s: column '%.60s' has no values, and is left out", in->name, name);
    return COLUMN_EMPTY;
  }
  if (!example || 2 * (numbers + measures) >= numbers + amounts + words) return COLUMN_CHOSEN;
  if (found->width == 1 || (!numbers && amounts < words)) return COLUMN_TEXT;
  warning_at(in, example->line, "column '%.60s' is mostly text such as '%.60s', and is left out", name,
             cell_at(example, column));
  return COLUMN_IGNORED;
}

/* Along the rows, a last column of totals would double each sum. */
static bool ends_with_totals(const columns *picked, const layout *found, const request *asked) {
  int64_t last = picked->count - 1;
  if (last < 2 || asked->keep_totals || !asked->axis || asked->axis == -2 ||
      !is_total_label(picked->names[picked->chosen[last]]))
    return false;
  for (const record *row = found->data; row < found->end; row++) {
    double sum = 0, total = cell_value(cell_at(row, picked->chosen[last]), asked->decimal_mark);
    for (int64_t i = 0; i < last; i++) sum += cell_value(cell_at(row, picked->chosen[i]), asked->decimal_mark);
    if (fabs(sum - total) > 2e-3 * fabs(total) + 1e-12) return false;
  }
  return true;
}

static void choose_numeric(columns *picked, const layout *found, const input *in, const request *asked) {
  int64_t capacity = 0, first_text = NO_COLUMN;
  for (int64_t column = 0; column < picked->width; column++) {
    if (column == picked->key) continue;
    column_use use = judge_column(found, in, asked, column, picked->names[column]);
    picked->uses[column] = (char)use;
    if (use == COLUMN_CHOSEN) choose(picked, &capacity, column);
    if (use == COLUMN_IGNORED || (use == COLUMN_TEXT && first_text == NO_COLUMN)) first_text = column;
  }
  if (ends_with_totals(picked, found, asked))
    warning("%s: column '%.60s' holds the totals of the others, and is left out; --keep-totals reads it", in->name,
            picked->names[picked->chosen[--picked->count]]);
  if (picked->count) return;
  /* Reading a column of text names its first word. A lone column of NA is read as NaN. */
  if (found->data == found->end || (first_text == NO_COLUMN && picked->width > 1))
    fail_at(in, found->rows[found->count - 1].line, "no numbers in the table that starts with '%.60s'",
            picked->names[0]);
  choose(picked, &capacity, first_text == NO_COLUMN ? 0 : first_text);
}

columns columns_choose(const layout *found, const input *in, const request *asked) {
  columns picked = {.width = found->width, .key = NO_COLUMN};
  picked.names = allocate(picked.width, sizeof *picked.names);
  picked.numerals = allocate(picked.width, NUMERAL_SIZE);
  picked.uses = allocate(picked.width, 1);
  for (int64_t i = 0; i < picked.width; i++) {
    picked.names[i] = found->header ? cell_at(found->header, i) : "";
    if (*picked.names[i]) continue;
    picked.names[i] = picked.numerals + i * NUMERAL_SIZE;
    snprintf(picked.numerals + i * NUMERAL_SIZE, NUMERAL_SIZE, "%u", (unsigned)(i + 1) % 10000000);
  }
  if (asked->by) picked.key = require(&picked, in, asked->by);
  if (asked->column_count)
    choose_named(&picked, in, asked);
  else if (picked.width)
    choose_numeric(&picked, found, in, asked);
  else
    fail("%s: the file is empty", in->name);
  picked.chosen_names = allocate(picked.count, sizeof *picked.chosen_names);
  for (int64_t i = 0; i < picked.count; i++) picked.chosen_names[i] = picked.names[picked.chosen[i]];
  return picked;
}

void columns_free(columns *picked) {
  free(picked->names);
  free(picked->chosen_names);
  free(picked->numerals);
  free(picked->uses);
  free(picked->chosen);
}
