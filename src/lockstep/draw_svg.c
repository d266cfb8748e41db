/* A recording as an SVG picture. All coordinates are whole pixels, so no locale can change them. */
#include "lockstep/drawing.h"

enum {
  MARGIN = 16,
  CHARACTER = 9, /* a little more than a monospace character at the font's 14 pixels */
  CELL_HEIGHT = 28,
  CELL_PADDING = 14,
  COLUMN_GAP = 10,
  ROW_GAP = 10,
  ARROW_GAP = 46, /* above a row that has arrows */
  BASELINE = 19
};

typedef struct {
  const picture *view;
  FILE *stream;
  int left, cell_width, right;
} canvas;

/* The length of the UTF-8 character at `text`, or 0 if XML cannot hold it. */
static int character_length(const unsigned char *text) {
  if (*text < 0x80) return *text >= ' ';
  int length = *text >= 0xf8 ? 0 : *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : *text >= 0xc0 ? 2 : 0;
  uint32_t code = *text & 0x7fU >> length;
  for (int i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3f);
  }
  static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
  bool allowed = code < 0xd800 || (code >= 0xe000 && code < 0xfffe) || (code >= 0x10000 && code < 0x110000);
  return allowed && code >= least[length] ? length : 0;
}

static void put_text(const canvas *out, int x, int top, const char *attributes, const char *text) {
  fprintf(out->stream, "<text x='%d' y='%d'%s>", x, top + BASELINE, attributes);
  while (*text) {
    int length = character_length((const unsigned char *)text);
    if (*text == '<' || *text == '>' || *text == '&')
      fprintf(out->stream, "&#%d;", *text);
    else
      fprintf(out->stream, "%.*s", length ? length : 1, length ? text : "?");
    text += length ? length : 1;
  }
  fputs("</text>\n", out->stream);
}

static void put_label(const canvas *out, int top, const char *text) {
  put_text(out, out->left - COLUMN_GAP, top, " text-anchor='end' fill='#57606a'", text);
}

static int column(const canvas *out, int thread) { return out->left + thread * (out->cell_width + COLUMN_GAP); }
static int centre(const canvas *out, int thread) { return column(out, thread) + out->cell_width / 2; }

static int gap_above(const canvas *out, const row *step) {
  for (int i = 0; i < out->view->recording->threads; i++)
    if (step->cells[i].source != NO_SOURCE) return ARROW_GAP;
  return ROW_GAP;
}

static void put_cell(const canvas *out, const cell *at, int thread, int top) {
  bool active = at->shown && !at->only_kept;
  fprintf(out->stream, "<rect x='%d' y='%d' width='%d' height='%d' rx='5' %s/>\n", column(out, thread), top,
          out->cell_width, CELL_HEIGHT, active ? "fill='#ddf0ff' stroke='#0969da'" : "fill='#eeeff1'");
  char text[TIER_VALUE_TEXT_SIZE];
  if (at->shown)
    put_text(out, centre(out, thread), top, active ? "" : " fill='#6e7781'", tier_cell_text(out->view, at, text));
  if (at->source == NO_SOURCE) return;
  /* Arrows that cross leave and land off centre, each on the side of its partner. */
  int lean = at->source < thread ? CHARACTER : -CHARACTER;
  fprintf(out->stream, "<line x1='%d' y1='%d' x2='%d' y2='%d' %s/>\n", centre(out, at->source) + lean,
          top - ARROW_GAP + 1, centre(out, thread) - lean, top - 3,
          active ? "stroke='#0969da' stroke-width='1.3' marker-end='url(#used)'"
                 : "stroke='#8c959f' stroke-dasharray='4 3' marker-end='url(#kept)'");
}

static void put_row(const canvas *out, const row *step, int top) {
  put_label(out, top, step->heading->label);
  if (step->heading->kind == EVENT_BARRIER) {
    fprintf(out->stream, "<path d='M%d %dH%d' stroke='#57606a' stroke-width='2'/>\n", out->left, top + CELL_HEIGHT / 2,
            out->right);
    return;
  }
  for (int i = 0; i < out->view->recording->threads; i++) put_cell(out, &step->cells[i], i, top);
}

static void put_head(const canvas *out, int height) {
  int width = out->right + MARGIN;
  fprintf(out->stream,
          "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' "
          "font-family='monospace' font-size='14' text-anchor='middle' fill='#1f2328'>\n",
          width, height, width, height);
  static const char *const markers[][2] = {{"used", "#0969da"}, {"kept", "#8c959f"}};
  for (int i = 0; i < 2; i++)
    fprintf(out->stream,
            "<marker id='%s' markerUnits='userSpaceOnUse' markerWidth='8' markerHeight='8' refX='7' refY='4' "
            "orient='auto'><path d='M0 0.5L8 4L0 7.5z' fill='%s'/></marker>\n",
            markers[i][0], markers[i][1]);
  fprintf(out->stream, "<rect width='%d' height='%d' rx='8' fill='#fff'/>\n", width, height);
}

void tier_draw_svg(const picture *view) {
  const tier_recording *recording = view->recording;
  canvas out = {view, view->stream, MARGIN + view->label_width * CHARACTER + COLUMN_GAP,
                view->value_width * CHARACTER + 2 * CELL_PADDING, 0};
  out.right = column(&out, recording->threads) - COLUMN_GAP;
  int height = MARGIN + CELL_HEIGHT * (1 + recording->cut_short);
  for (const row *step = view->rows; step; step = step->next) height += gap_above(&out, step) + CELL_HEIGHT;
  put_head(&out, height + MARGIN / 2);

  int top = MARGIN / 2;
  put_label(&out, top, recording->threads > recording->wave_size ? "thread" : "lane");
  for (int i = 0; i < recording->threads; i++) {
    char number[16];
    snprintf(number, sizeof number, "%d", i);
    put_text(&out, centre(&out, i), top, " fill='#57606a'", number);
  }
  for (const row *step = view->rows; step; step = step->next) {
    top += CELL_HEIGHT + gap_above(&out, step);
    put_row(&out, step, top);
  }
  if (recording->cut_short) put_text(&out, MARGIN, top + CELL_HEIGHT, " text-anchor='start'", "(cut short)");
  fputs("</svg>\n", view->stream);
}
