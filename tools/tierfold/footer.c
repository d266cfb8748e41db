/* Tells the notes below a table from its rows. */
#include <ctype.h>
#include <string.h>

#include "table.h"

enum { MOST_NOTES = 100 };

/* "Source: ...", "Notes: ..." or psql's "(12 rows)". */
bool is_labelled_note(const record *row) {
  const char *text = cell_at(row, 0);
  if (*text == '(') return isdigit((unsigned char)text[1]) && strstr(cell_at(row, row->used - 1), "row");
  return strchr(text, ':') && (strncasecmp(text, "source", 6) == 0 || strncasecmp(text, "note", 4) == 0);
}

bool is_note(const record *row, const layout *found) {
  const char *text = cell_at(row, 0), *blank = strchr(text, ' ');
  if (!row->words || is_spreadsheet_error(text) || (row->numbers && is_total_label(text))) return false;
  if (is_labelled_note(row) && !is_labelled_note(found->data)) return true;
  bool misshapen = row->count != found->width, lone = row->used == 1 || found->delimiter == ' ';
  bool prose = found->delimiter == ' ' ? row->words > found->width : strstr(text, ": ") || blank != strrchr(text, ' ');
  if (row->numbers) return misshapen && (prose || (row->after_gap && (blank || row->words > 1)));
  if (isdigit((unsigned char)*text))
    return misshapen && lone && blank && isalpha((unsigned char)blank[1]); /* no date */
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
