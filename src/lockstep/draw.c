/* tier_recording_draw(): values as text, and the sizes that both kinds of drawing need. */
#include <inttypes.h>
#include <string.h>

#include "core/error.h"
#include "lockstep/drawing.h"

enum { OPAQUE_BYTES_SHOWN = 8 };

static void format_plainly(char *text, tier_type type, const void *value, size_t size) {
  union {
    float f32;
    double f64;
    uint64_t bits;
    unsigned char bytes[OPAQUE_BYTES_SHOWN];
  } number = {.bits = 0};
  size_t kept = size < sizeof number ? size : sizeof number;
  memcpy(&number, value, kept); /* both of the executor's targets are little-endian */
  int spare_bits = 64 - 8 * (int)kept;
  if (type == TIER_F32 || type == TIER_F64) {
    snprintf(text, TIER_VALUE_TEXT_SIZE, "%g", type == TIER_F32 ? number.f32 : number.f64);
  } else if (type <= TIER_I64) {
    snprintf(text, TIER_VALUE_TEXT_SIZE, "%" PRId64, (int64_t)(number.bits << spare_bits) >> spare_bits);
  } else if (type <= TIER_U64) {
    snprintf(text, TIER_VALUE_TEXT_SIZE, "%" PRIu64, number.bits);
  } else {
    for (size_t i = 0; i < kept; i++) snprintf(text + 2 * i, 3, "%02x", number.bytes[i]);
  }
}

const char *tier_cell_text(const picture *view, const cell *at, char text[TIER_VALUE_TEXT_SIZE]) {
  text[0] = '\0';
  if (at->shown) view->formatter(text, at->shown->type, at->shown->value, at->shown->size);
  text[TIER_VALUE_TEXT_SIZE - 1] = '\0';
  return text;
}

int tier_text_width(const char *text) {
  int width = 0;
  for (; *text; text++) width += (*text & 0xc0) != 0x80;
  return width;
}

static int wider(int width, const char *text) { return tier_text_width(text) > width ? tier_text_width(text) : width; }

static void measure(picture *view) {
  char text[TIER_VALUE_TEXT_SIZE];
  snprintf(text, sizeof text, "%d", view->recording->threads - 1);
  view->value_width = tier_text_width(text);
  view->label_width = tier_text_width("thread");
  for (const row *step = view->rows; step; step = step->next) {
    view->label_width = wider(view->label_width, step->heading->label);
    for (int i = 0; i < view->recording->threads; i++)
      view->value_width = wider(view->value_width, tier_cell_text(view, &step->cells[i], text));
  }
}

tier_status tier_recording_draw(const tier_recording *recording, tier_drawing drawing, tier_value_formatter *formatter,
                                FILE *stream) {
  if (!recording || !stream) return TIER_REFUSE("%s is NULL", recording ? "stream" : "recording");
  if (drawing != TIER_DRAW_TABLE && drawing != TIER_DRAW_SVG) return TIER_REFUSE("drawing %d is unknown", (int)drawing);
  if (!recording->threads) return TIER_REFUSE("the recording is empty: name it in a launch's config first");
  picture view = {.recording = recording, .formatter = formatter ? formatter : format_plainly, .stream = stream};
  tier_status status = tier_line_up(recording, &view.rows);
  if (status == TIER_OK) {
    measure(&view);
    (drawing == TIER_DRAW_SVG ? tier_draw_svg : tier_draw_table)(&view);
  }
  tier_free_rows(view.rows);
  return status;
}
