/* Tells the notes below a table from its rows. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "table.h"

enum { MOST_NOTES = 100 };

static bool ends_with_year(const record *row) {
  const char *last = cell_at(row, row->used - 1);
  return strlen(last) == 4 && strncmp(last, "20", 2) == 0;
}

/* "Source: ...", "Exported on ..." or psql's "(12 rows)". */
bool is_labelled_note(const record *row) {
  const char *text = cell_at(row, 0), *second = cell_at(row, 1);
  if (*text == '(') return isdigit((unsigned char)text[1]) && strstr(cell_at(row, row->used - 1), "row");
  if (has_word(text, "source sources note notes")) return strchr(text, ':');
  if (!has_word(text, "generated exported created updated printed copyright \u00a9")) return false;
  return (strchr(text, ' ') || has_word(second, "on at by")) && (!row->numbers || ends_with_year(row));
}

static int count_blanks(const char *text) {
  int count = 0;
  for (; *text; text++) count += *text == ' ';
  return count;
}

bool is_note(const record *row, const layout *found) {
  const char *text = cell_at(row, 0);
  if (!row->words || is_spreadsheet_error(text) || (row->numbers && is_total_label(text))) return false;
  if (is_labelled_note(row) && !is_labelled_note(found->data)) return true;
  bool misshapen = row->count != found->width, lone = row->used == 1 || found->delimiter == ' ';
  int64_t words = found->delimiter == ' ' ? row->words : 1 + count_blanks(text);
  int64_t longest_label = found->delimiter == ' ' ? found->width : 2 + (!misshapen && found->width > 1);
  bool prose = strstr(text, ": ") || words > longest_label;
  /* Rio de Janeiro,4 is a short row, whereas a sentence ends with a word or a year. */
  bool sentence = prose && (ends_with_year(row) || isnan(cell_value(cell_at(row, row->used - 1), 0)));
  if (row->numbers) return misshapen && (sentence || (row->after_gap && words > 1));
  if (isdigit((unsigned char)*text)) return misshapen && lone && words > 2 && !strchr(text, '#');
  if (found->width > 1 && row->used == found->width) return row->after_gap && row->words == row->used;
  return prose || row->after_gap || (misshapen && lone);
}

bool only_notes_follow(const records *reader, const layout *found) {
  if (!input_nears_end(reader->in)) return false;
  input view = *reader->in;
  records ahead = {.in = &view, .asked = reader->asked, .delimiter = reader->delimiter};
  bool notes = true, gap = reader->row.after_gap;
  for (int64_t count = 0; notes && records_next(&ahead); count++) {
    record_count_kinds(&ahead.row, reader->asked);
    gap = ahead.row.after_gap |= gap;
    notes = count < MOST_NOTES && ((ahead.row.marked && !names_a_measure(&ahead.row)) || is_note(&ahead.row, found));
  }
  record_free(&ahead.row);
  return notes && !ahead.problem;
}
