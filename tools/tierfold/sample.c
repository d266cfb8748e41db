/* Takes a sample of a text file, and finds the delimiter that makes the best table of it. */
#include "sample.h"

#include <stdlib.h>
#include <string.h>

#include "allocate.h"
#include "number.h"
#include "records.h"

enum { MOST_SAMPLE_ROWS = 10000, LONGEST_PREAMBLE = 1000 };

cell_kind kind_of_cell(const char *cell) {
  if (cell_is_missing(cell)) return CELL_MISSING;
  double value;
  char mark = strchr(cell, ',') ? ',' : '.';
  return number_parse(cell, mark, TIER_F64, &value) == NUMBER_MALFORMED ? CELL_WORD : CELL_NUMBER;
}

static size_t count_of(const char *text, size_t length, const char *characters) {
  size_t count = 0;
  for (size_t i = 0; i < length; i++) count += strchr(characters, text[i]) != NULL;
  return count;
}

/* Finds a heading underlined with dashes, as in reference data sets and Markdown:
 *
 *   Any prose, even with 3 numbers.
 *   Data: Y
 *   -------
 *   299.85
 *
 * Returns the line of the dashes, or 0, and moves `view` to the heading. Prose is passed over only
 * above a lone column of numbers, since above a wider table it could be rows of data. */
static int64_t find_underline(input *view) {
  input cursor = *view, heading = *view;
  int64_t underline = 0, text_lines = 0;
  bool after_heading = false, prose_above = false;
  for (input before = cursor, previous = cursor; text_lines < LONGEST_PREAMBLE; previous = before, before = cursor) {
    size_t length;
    const char *line = input_line(&cursor, &length);
    if (!line) break;
    size_t blanks = count_of(line, length, " \t"), digits = count_of(line, length, "0123456789");
    if (digits && blanks + digits + count_of(line, length, "+-.eE") == length) {
      if (underline == cursor.line - 1 && underline) prose_above = false;
      break;
    }
    if (after_heading && count_of(line, length, "-=") >= 3 && count_of(line, length, "-=+|: \t") == length) {
      underline = cursor.line;
      heading = previous;
      prose_above = text_lines > 1;
    }
    after_heading = blanks < length && digits == 0;
    text_lines += blanks < length;
  }
  if (!underline || prose_above) return 0;
  *view = heading;
  return underline;
}

static sample_row copy_row(const records *reader) {
  sample_row row = {.line = reader->line, .count = reader->count};
  /* One block holds the pointers and then the text. */
  row.cells = allocate(reader->count * (int64_t)sizeof(char *) + reader->text_size, 1);
  char *text = memcpy(row.cells + row.count, reader->text, (size_t)reader->text_size);
  for (int64_t i = 0; i < row.count; i++) {
    row.cells[i] = text + reader->starts[i];
    cell_kind kind = kind_of_cell(row.cells[i]);
    row.numbers += kind == CELL_NUMBER;
    row.words += kind == CELL_WORD;
    if (row.cells[i][0]) row.used = i + 1;
  }
  return row;
}

static int64_t commonest_width(const sample *taken) {
  int64_t widest = 1, best = 1;
  bool any_numbers = false;
  for (int64_t i = 0; i < taken->count; i++) {
    if (taken->rows[i].count > widest) widest = taken->rows[i].count;
    any_numbers |= taken->rows[i].numbers > 0;
  }
  int64_t *votes = allocate(widest + 1, sizeof *votes);
  for (int64_t i = 0; i < taken->count; i++) {
    const sample_row *row = &taken->rows[i];
    if ((row->numbers || !any_numbers) && ++votes[row->count] > votes[best]) best = row->count;
  }
  free(votes);
  return best;
}

static sample split(input view, bool whole_file, int64_t underline, char delimiter) {
  sample taken = {.delimiter = delimiter};
  int64_t capacity = 0;
  records reader;
  records_open(&reader, &view, delimiter);
  while (taken.count < MOST_SAMPLE_ROWS && records_next(&reader)) {
    bool cut_short = !whole_file && view.next == view.end && taken.count > 0;
    if (reader.line == underline || cut_short) continue;
    taken.rows = grow(taken.rows, &capacity, taken.count + 1, sizeof *taken.rows);
    taken.rows[taken.count++] = copy_row(&reader);
  }
  records_close(&reader);
  taken.width = commonest_width(&taken);
  return taken;
}

/* How well a delimiter explains a sample. Earlier members count first. */
typedef struct score {
  bool plausible, finds_numbers;
  int64_t even_rows, words;
} score;

static score score_of(const sample *taken) {
  score result = {0};
  int64_t split_rows = 0;
  for (int64_t i = 0; i < taken->count; i++) {
    const sample_row *row = &taken->rows[i];
    split_rows += row->count > 1;
    result.even_rows += row->count > 1 && row->count == taken->width;
    result.finds_numbers |= row->count > 1 && row->numbers;
    result.words += row->words;
    /* Plain numbers need not fill their lines evenly. */
    result.plausible |= taken->delimiter == ' ' && row->numbers > 1 && row->words == 0;
  }
  result.plausible |= 2 * split_rows > taken->count || (taken->count && taken->width > 1);
  return result;
}

static bool is_better(score a, score b) {
  if (!a.plausible || !b.plausible) return a.plausible;
  if (a.finds_numbers != b.finds_numbers) return a.finds_numbers;
  return a.even_rows != b.even_rows ? a.even_rows > b.even_rows : a.finds_numbers && a.words < b.words;
}

sample sample_take(const input *in, char delimiter, bool decimal_comma) {
  input view = *in;
  view.ended = true;
  int64_t underline = find_underline(&view);
  /* The first candidate also stands for a file of one column. */
  sample best = split(view, in->ended, underline, (char)(delimiter ? delimiter : decimal_comma ? ';' : ','));
  score best_score = score_of(&best);
  for (const char *other = "\t;| "; *other && !delimiter; other++) {
    if (!memchr(view.next, *other, (size_t)(view.end - view.next))) continue;
    sample candidate = split(view, in->ended, underline, *other);
    score candidate_score = score_of(&candidate);
    if (is_better(candidate_score, best_score)) {
      sample_free(&best);
      best = candidate;
      best_score = candidate_score;
    } else {
      sample_free(&candidate);
    }
  }
  return best;
}

void sample_free(sample *taken) {
  for (int64_t i = 0; i < taken->count; i++) free(taken->rows[i].cells);
  free(taken->rows);
}
