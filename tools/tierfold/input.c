/* Buffered reading of bytes and lines. */
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "allocate.h"
#include "progress.h"

input input_open(const char *path) {
  bool standard = strcmp(path, "-") == 0;
  input in = {.name = standard ? "standard input" : path, .size = -1, .capacity = INPUT_BUFFER_SIZE};
  in.descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY);
  struct stat file;
  if (in.descriptor < 0 || fstat(in.descriptor, &file) != 0) fail("%s: cannot open: %s", in.name, strerror(errno));
  if (S_ISREG(file.st_mode) && file.st_size > 0) {
    in.size = file.st_size;
    in.offset = lseek(in.descriptor, 0, SEEK_CUR);
  }
  in.next = in.end = in.buffer = allocate(INPUT_BUFFER_SIZE, 1);
  input_fill(&in);
  return in;
}

void input_close(input *in) {
  close(in->descriptor);
  free(in->buffer);
}

void input_fill(input *in) {
  if (in->ended) return;
  size_t held = (size_t)(in->end - in->next);
  memmove(in->buffer, in->next, held);
  while (held < in->capacity && !in->ended) {
    ssize_t got = read(in->descriptor, in->buffer + held, in->capacity - held);
    if (got < 0) fail("%s: cannot read: %s", in->name, strerror(errno));
    in->ended = got == 0;
    held += (size_t)got;
  }
  in->next = in->buffer;
  in->end = in->buffer + held;
  if (!in->ended) progress_show("read", in->offset + (int64_t)held, in->size);
}

void input_hold_rows(input *in) {
  size_t length = 0;
  bool quoted = false;
  input_fill(in);
  for (size_t i = 0; !in->ended && in->next + i < in->end && in->capacity < 32 * (size_t)INPUT_BUFFER_SIZE; i++) {
    quoted ^= in->next[i] == '"';
    length = !quoted && (in->next[i] == '\n' || in->next[i] == '\r') ? 0 : length + 1;
    if (length <= in->capacity / 4) continue;
    char *old = in->buffer;
    in->buffer = allocate(2, in->capacity);
    in->capacity *= 2;
    input_fill(in);
    free(old);
  }
}

bool input_nears_end(input *in) {
  enum { NEAR = 16 << 10 };
  if (in->end - in->next <= NEAR) input_fill(in);
  return in->end - in->next <= NEAR;
}

bool input_starts_with(const input *in, const char *prefix) {
  size_t length = strlen(prefix);
  return (size_t)(in->end - in->next) >= length && strncasecmp(in->next, prefix, length) == 0;
}

size_t input_read(input *in, void *data, size_t size) {
  size_t done = 0;
  while (done < size) {
    if (in->next == in->end) input_fill(in);
    size_t held = (size_t)(in->end - in->next), part = held < size - done ? held : size - done;
    if (part == 0) break;
    memcpy((char *)data + done, in->next, part);
    input_skip(in, part);
    done += part;
  }
  return done;
}

static const char *line_end(const input *in) {
  const char *stop = in->next;
  while (stop < in->end && *stop != '\n' && *stop != '\r' && *stop != '\0') stop++;
  return stop;
}

const char *input_line(input *in, size_t *length) {
  /* The byte after a line's end must be in view, to tell CR from CRLF. */
  const char *stop = line_end(in);
  if (in->end - stop < 2 && !in->ended) {
    input_fill(in);
    stop = line_end(in);
  }
  if (in->next == in->end && !in->inside_line) return NULL;
  if (!in->inside_line) in->line++;
  if (stop < in->end && *stop == '\0') fail_at(in, in->line, NOT_TEXT);

  const char *text = in->next;
  *length = (size_t)(stop - text);
  in->inside_line = in->end - stop < 2 && !in->ended;
  size_t ending = 0;
  if (!in->inside_line && stop < in->end) ending = stop[0] == '\r' && stop + 1 < in->end && stop[1] == '\n' ? 2 : 1;
  input_skip(in, *length + ending);
  return text;
}
