/* Tells titles, the header and rows of units from the first row of data. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

enum { MOST_UNIT_ROWS = 3 };

static int fold_character(char c) { return c == ' ' || c == '-' ? '_' : tolower((unsigned char)c); }

bool names_match(const char *a, const char *b) {
  for (; *a && fold_character(*a) == fold_character(*b); a++) b++;
  return *a == *b;
}

/* The first name that `row` has above a number of `model`, or NULL. Alone, 5kg, #REF! or a dash is a faulty value. */
static const char *name_above(const record *row, const record *model, const request *asked) {
  for (int64_t i = 0, amounts = 0; i < row->used; i++) {
    const char *cell = cell_at(row, i);
    cell_kind kind = kind_of_cell(cell, asked);
    if (kind <= CELL_NUMBER || (model->numbers && kind_of_cell(cell_at(model, i), asked) != CELL_NUMBER)) continue;
    if (is_spreadsheet_error(cell) || !cell[strspn(cell, "-.?*:")] || strcasecmp(cell, "n.a.") == 0) continue;
    if (kind == CELL_WORD || ++amounts == 2 || (strchr(cell, ' ') && strlen(strrchr(cell, ' ')) > 5)) return cell;
  }
  return NULL;
}

/* How the numbers of a row run from left to right. */
typedef struct series {
  int64_t count, ones; /* the second: steps of one */
  double first, step;
  bool ordered, even, years, round; /* the last: each is as 0.1, 5 or 200 is */
} series;

static series series_of(const record *row) {
  series run = {.ordered = true, .even = true, .years = true, .round = true};
  double last = 0;
  for (int64_t i = 0; i < row->used; i++) {
    double value = cell_value(cell_at(row, i), 0), step = value - last;
    if (isnan(value)) continue;
    if (++run.count == 1) run.first = value;
    if (run.count == 2) run.step = step;
    run.ones += run.count > 1 && step == 1;
    run.ordered &= run.count == 1 || step * run.step > 0;
    run.even &= run.count == 1 || fabs(step - run.step) < 1e-9 * fabs(step);
    run.years &= value >= 1800 && value <= 2100 && strlen(cell_at(row, i)) == 4;
    const char *digit = strpbrk(cell_at(row, i), "123456789");
    run.round &= !digit || !strpbrk(digit + 1, "123456789");
    last = value;
  }
  return run;
}

bool are_years(const record *row, const record *end) {
  series run = series_of(row);
  for (const record *below = row + 1; run.years && below < end; below++)
    if (!series_of(below).years) return true;
  return false;
}

/* Whether each number of `row` is longer than all below it, or the only whole one in its column. */
static bool stands_out(const record *row, const record *end) {
  for (int64_t i = 0; i < row->used; i++) {
    const char *cell = cell_at(row, i);
    bool longest = true, only_whole = !strpbrk(cell, ".,");
    for (const record *below = row + 1; below < end && (longest || only_whole); below++) {
      longest &= strcspn(cell_at(below, i), ".,") < strspn(cell, DIGITS);
      only_whole &= strpbrk(cell_at(below, i), ".,") != NULL;
    }
    if (!longest && !only_whole && !isnan(cell_value(cell, 0))) return false;
  }
  return true;
}

/* Numbers that name columns run in order, as years, months, wavelengths or 0, 1, 2 do, and the rows below do not. */
static bool could_be_names(const record *row, const record *end) {
  if (row + 1 >= end || row->count < 2) return false;
  series run = series_of(row), next = series_of(row + 1);
  if (are_years(row, end)) return true;
  bool same_label = !row->words || strlen(cell_at(row, 0)) == strlen(cell_at(row + 1, 0));
  if (run.ones >= 3 && run.ones == run.count - 2 && next.ones < run.ones) return true; /* 10, 11, 12, 1, 2 */
  if (!run.ordered || run.count < 2 || is_total_label(cell_at(row, 0))) return false;
  if (run.ones == run.count - 1 && (run.first == 0 || (run.first == 1 && !same_label && !next.ones))) return true;
  if (run.count >= (run.even ? 3 : 4) && !(next.ordered && next.even == run.even && same_label)) return true;
  if (run.round && !same_label && (run.count >= 3 ? !next.ordered || next.step * run.step < 0 : !next.round))
    return true;
  return (row + 2 < end || !same_label) && stands_out(row, end);
}

static bool has_asked_name(const record *row, const request *asked) {
  const char *name = asked->column_count ? asked->columns[0] : asked->by;
  if (!name || (isdigit((unsigned char)*name) && strtoll(name, NULL, 10) <= row->count)) return false; /* a position */
  for (int64_t i = 0; i < row->count; i++) {
    const char *cell = cell_at(row, i);
    size_t length = strcspn(name, ",");
    if (names_match(cell, name) || (strlen(cell) == length && strncmp(cell, name, length) == 0)) return true;
  }
  return false;
}

/* Of the rows of words above the data, the one with most names: the first such, or the last after an empty row. */
static const record *row_of_names(const layout *found, const record *model, const request *asked) {
  const record *best = NULL, *last = model->numbers ? model - 1 : model;
  for (const record *row = found->rows; row <= last; row++) {
    if (row->numbers || row->count < model->used || !name_above(row, model, asked)) continue;
    if (found->delimiter == ' ' && row->count != model->count) continue;
    if (has_asked_name(row, asked)) return row;
    bool prose = best && best->count != model->count && best->used > row->used && row->count == model->count;
    if (!best || prose || row->words > best->words || (row->words == best->words && row->after_gap)) best = row;
  }
  /* A title such as "Sales, 2020" looks like data, but a header follows it. */
  for (const record *row = model + 1; !best && model->words && row <= model + MOST_UNIT_ROWS && row + 1 < found->end;
       row++)
    if ((row->after_gap || series_of(row - 1).years) && !row->numbers && row[1].numbers &&
        name_above(row, row + 1, asked))
      best = row;
  return best;
}

static const record *first_with_numbers(const record *row, const record *end) {
  while (row < end && !row->numbers) row++;
  return row;
}

/* numpy.savetxt writes its header as a comment. Takes the mark off, and says whether it has a name for each column. */
static bool unmark_comment(record *comment, const record *model, char delimiter) {
  if (!comment->count) return false;
  comment->starts[0] += (int32_t)strspn(cell_at(comment, 0), "#% ");
  if (delimiter == ' ' && !*cell_at(comment, 0)) {
    memmove(comment->starts, comment->starts + 1, (size_t)--comment->count * sizeof *comment->starts);
    comment->used--;
  }
  return comment->count == model->count;
}

static void pass_titles(layout *found, const record *model) {
  /* An empty row sets titles off, unless there are as many rows of numbers above it as there are rows below. */
  int64_t with_numbers = 0;
  for (const record *row = found->rows + 1; row <= model; row++) {
    with_numbers += row[-1].numbers > 0;
    if (row->after_gap && row[-1].words && with_numbers < found->end - row) found->data = row;
  }
  for (const record *row = found->data; row < model && !row->numbers && row->words && row->count != model->count;
       row++) {
    found->mistitled = row->count > 1 ? row : NULL;
    found->data++;
  }
}

/* With no row of words for a header, it may be a comment, or the first row with numbers, or absent. */
static void judge_first_row(layout *found, const record *model, const request *asked) {
  const record *first = first_with_numbers(found->data, found->end), *next = first + (first + 1 < found->end);
  bool demanded = asked->header == HINT_YES;
  if (first == found->end) {
    found->header = demanded ? found->rows : NULL;
    return;
  }
  bool names = could_be_names(first, found->end), corner = !*cell_at(first, 0) && *cell_at(next, 0);
  bool word = next->numbers && first->count == next->count && name_above(first, next, asked);
  bool pandas_series = corner && first->count == 2 && strcmp(cell_at(first, 1), "0") == 0 && *cell_at(next, 0) == '0';
  series run = series_of(first);
  bool counts_up = run.count > 1 && (run.years || (run.even && run.step > 0));
  bool sure = pandas_series || (names && (word || has_asked_name(first, asked) || (corner && counts_up)));
  bool set_off = first->words && next + 1 < found->end && next->after_gap && !next[1].after_gap;
  bool comment = found->data == found->rows && unmark_comment(&found->comment, model, found->delimiter);

  if (comment &&
      (has_asked_name(&found->comment, asked) || (demanded && !corner && !word && !are_years(first, found->end))))
    found->header = &found->comment;
  else if (sure || (demanded && (names || corner || word || (first->after_gap && first == found->data))))
    found->header = first;
  else if (!demanded)
    found->doubtful = names || word || set_off || (corner && !first->words) ? first : NULL;

  else if (found->comment.count && !found->rows->words)
    found->doubtful = &found->comment;
  else
    found->header = found->rows;
}

/* "about 1.5" */
static bool ends_with_number(const char *cell, const request *asked) {
  return strchr(cell, ' ') && kind_of_cell(strrchr(cell, ' ') + 1, asked) == CELL_NUMBER;
}

/* Whether a row without numbers, below the header and above `first`, could hold units and not faulty data. */
static bool holds_units(const record *row, const record *first, const request *asked) {
  const char *name = name_above(row, first, asked), *label = cell_at(row, 0);
  if (name) return !ends_with_number(name, asked) && !(first->words && isdigit((unsigned char)*label));
  return !*label && (row->words ? first->words : row + 1 < first && row[1].words);
}

static void pass_units(layout *found, const request *asked) {
  found->data = found->header + 1;
  const record *first = first_with_numbers(found->data, found->end);
  if (first == found->end) return;
  while (found->data < first && first - found->data <= MOST_UNIT_ROWS && holds_units(found->data, first, asked))
    found->data++;
  /* What was taken for the header may be a title, or the upper half of a header. */
  bool apart = first->after_gap || (first + 1 < found->end && !*cell_at(first, 0) && first[1].words);
  bool years = first->numbers > 1 && fabs(series_of(first).step) <= 10 && are_years(first, found->end);
  if (!asked->header && (years || (apart && could_be_names(first, found->end)))) found->doubtful = first;
}

void header_find(layout *found, const record *model, const request *asked) {
  if (asked->header != HINT_NO) found->header = row_of_names(found, model, asked);
  if (!found->header) pass_titles(found, model);
  if (!found->header && asked->header != HINT_NO) judge_first_row(found, model, asked);
  if (found->header && found->header != &found->comment) pass_units(found, asked);
}

void header_report(const layout *found, const input *in, const request *asked) {
  const record *row = found->doubtful, *header = found->header;
  if (row == &found->comment)
    fail_at(in, row->line,
            "this comment does not name each column; add --skip %lld if the next row does, or else drop --header",
            (long long)row->line);
  if (row && header)
    fail_at(in, row->line,
            "these numbers could be column names; add --skip %lld --header if so, or else --header alone",
            (long long)row->line - 1);
  if (row)
    fail_at(in, row->line,
            "the row that starts with '%.60s' could be column names or data; add --header or --no-header",
            cell_at(row, !*cell_at(row, 0)));
  if ((row = found->mistitled) && !header)
    fail_at(in, row->line,
            "'%.60s' starts a row of %lld cells, but the table has %lld; add --skip %lld if it is a title",
            cell_at(row, 0), (long long)row->count, (long long)found->width, (long long)row->line);
  if (!found->count || header == &found->comment) return;
  const record *top = header ? header : found->data;
  if (top > found->rows) warning_at(in, top->line, "the table starts here; the text above it is left out");
  if (header && found->data > header + 1)
    warning_at(in, found->data[-1].line, "the row with '%.60s' is taken as part of the header, and left out",
               cell_at(found->data - 1, found->data[-1].used - 1));
  if (!header || asked->header || found->data == found->end) return;
  const char *name = name_above(header, found->data, asked);
  if (name && (has_word(name, "missing unknown nil tbd pending") ||
               (ends_with_number(name, asked) && (found->width == 1 || strchr(name, '.')))))
    warning_at(in, top->line, "'%.60s' is taken as the column's name, not as a value", name);
}
