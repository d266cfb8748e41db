/* From a recording to a picture: record.c keeps each thread's events, rows.c lines them up into steps, draw.c turns
 * values into text, and draw_table.c and draw_svg.c lay the result out. */
#ifndef TIERFOLD_LOCKSTEP_DRAWING_H
#define TIERFOLD_LOCKSTEP_DRAWING_H

#include <stdalign.h>

#include <tierfold/lockstep.h>

enum { MAX_EVENTS = 256, MAX_VALUE_BYTES = 64, MAX_LABEL_BYTES = 48, NO_SOURCE = -1 };

typedef enum { EVENT_NOTE, EVENT_SHUFFLE, EVENT_BALLOT, EVENT_BARRIER } event_kind;

typedef struct {
  alignas(16) unsigned char value[MAX_VALUE_BYTES];
  size_t size; /* 0: the thread was idle */
  tier_type type;
  event_kind kind;
  const char *site;
  uint64_t members; /* of a shuffle or a ballot */
  int source;       /* the thread that a shuffle read, if another */
  char label[MAX_LABEL_BYTES];
} event;

typedef struct {
  event *events;
  int count;
} thread_log;

struct tier_recording {
  int threads, wave_size;
  thread_log *logs;
  bool cut_short;
};

/* What one thread did in one step. A note that all make straight after a shuffle shares its step. */
typedef struct {
  const event *shown; /* NULL: idle */
  int source;
  bool only_kept; /* it received a value, and noted that it did nothing with it yet */
} cell;

typedef struct row {
  const event *heading;
  struct row *next;
  cell cells[];
} row;

typedef struct {
  const tier_recording *recording;
  tier_value_formatter *formatter;
  row *rows;
  int label_width, value_width; /* in characters */
  FILE *stream;
} picture;

/* rows.c */
tier_status tier_line_up(const tier_recording *recording, row **rows);
void tier_free_rows(row *rows);

/* draw.c */
const char *tier_cell_text(const picture *view, const cell *at, char text[TIER_VALUE_TEXT_SIZE]);
int tier_text_width(const char *text);

void tier_draw_table(const picture *view);
void tier_draw_svg(const picture *view);

#endif
