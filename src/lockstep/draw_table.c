/* A recording as plain text. "13<1" is a value after a shuffle from thread 1, "(13)<1" one that was only
 * received, and "." an idle thread. */
#include "lockstep/drawing.h"

typedef struct {
  const picture *view;
  int value_width, source_width;
  int owed; /* spaces not yet written, so that no line ends in any */
} table;

static void put(table *out, const char *text) {
  fprintf(out->view->stream, "%*s", out->owed, "");
  out->owed = 0;
  for (; *text; text++) fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, out->view->stream);
}

static void put_label(table *out, const char *label) {
  put(out, label);
  out->owed = out->view->label_width - tier_text_width(label);
}

static void put_cell(table *out, const char *value, int source) {
  char from[16] = "";
  if (source != NO_SOURCE) snprintf(from, sizeof from, "<%d", source);
  out->owed += 2 + out->value_width - tier_text_width(value);
  put(out, value);
  put(out, from);
  out->owed = out->source_width - tier_text_width(from);
}

static void end_line(table *out) {
  out->owed = 0;
  fputc('\n', out->view->stream);
}

static void put_row(table *out, const row *step) {
  put_label(out, step->heading->label);
  for (int i = 0; i < out->view->recording->threads && step->heading->kind != EVENT_BARRIER; i++) {
    const cell *at = &step->cells[i];
    char value[TIER_VALUE_TEXT_SIZE], text[TIER_VALUE_TEXT_SIZE + 2] = ".";
    if (at->shown) snprintf(text, sizeof text, at->only_kept ? "(%s)" : "%s", tier_cell_text(out->view, at, value));
    put_cell(out, text, at->source);
  }
  end_line(out);
}

void tier_draw_table(const picture *view) {
  table out = {view, view->value_width, 0, 0};
  int threads = view->recording->threads;
  for (const row *step = view->rows; step; step = step->next) {
    for (int i = 0; i < threads; i++) {
      if (step->cells[i].only_kept) out.value_width = view->value_width + 2;
      if (step->cells[i].source != NO_SOURCE) out.source_width = snprintf(NULL, 0, "<%d", threads - 1);
    }
  }
  put_label(&out, threads > view->recording->wave_size ? "thread" : "lane");
  for (int i = 0; i < threads; i++) {
    char number[16];
    snprintf(number, sizeof number, "%d", i);
    put_cell(&out, number, NO_SOURCE);
  }
  end_line(&out);
  for (const row *step = view->rows; step; step = step->next) put_row(&out, step);
  if (view->recording->cut_short) fprintf(view->stream, "(cut short after %d events of a thread)\n", MAX_EVENTS);
}
