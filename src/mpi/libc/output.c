/* stdout and stderr for several ranks. Each is one unbuffered stream, which hands what a thread writes to that
 * thread's rank. A rank writes out whole lines, so those of two ranks never mix. A stream's lock guards all ranks'
 * states for it. */
#include "../ranks/rank.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LINE = 1 << 20 }; /* a longer one goes out in pieces, so binary output needs no more memory */

static FILE *streams[2]; /* stream i writes to descriptor i + 1 */

static bool write_all(int stream, const char *bytes, size_t count) {
  while (count > 0) {
    ssize_t written = write(stream + 1, bytes, count);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) return false;
    bytes += written;
    count -= written;
  }
  return true;
}

static bool write_line(int stream, output_state *state) {
  size_t length = state->length;
  state->length = 0;
  return write_all(stream, state->line, length);
}

static bool extend_line(output_state *state, const char *bytes, size_t count) {
  if (count == 0) return true;
  if (state->length + count > state->capacity) {
    size_t capacity = 2 * (state->length + count);
    char *line = realloc(state->line, capacity);
    if (!line) return false;
    state->line = line;
    state->capacity = capacity;
  }
  memcpy(state->line + state->length, bytes, count);
  state->length += count;
  return true;
}

static ssize_t take_output(void *cookie, const char *bytes, size_t count) {
  int stream = (int)((FILE **)cookie - streams);
  output_state *state = &this_rank->outputs[stream];
  if (state->closed) return (ssize_t)count;
  if (state->reopened) return (ssize_t)fwrite(bytes, 1, count, state->reopened);
  const char *last_newline = memrchr(bytes, '\n', count);
  size_t ready = last_newline ? (size_t)(last_newline + 1 - bytes) : 0;
  if (this_rank->stopped || state->length + count - ready > LONGEST_LINE) ready = count;
  bool good = ready == 0 || (state->length == 0 ? write_all(stream, bytes, ready)
                                                : extend_line(state, bytes, ready) && write_line(stream, state));
  return good && extend_line(state, bytes + ready, count - ready) ? (ssize_t)count : 0;
}

void share_output(void) {
  for (int i = 0; i < 2; i++) {
    FILE *stream = fopencookie(&streams[i], "w", (cookie_io_functions_t){.write = take_output});
    if (!stream) give_up("out of memory");
    setvbuf(stream, NULL, _IONBF, 0);
    stream->_fileno = i + 1; /* for fileno() */
    streams[i] = stream;
  }
  stdout = streams[0];
  stderr = streams[1];
}

static int flush_stream(rank *self, int stream, bool unfinished_line_too) {
  output_state *state = &self->outputs[stream];
  flockfile(streams[stream]);
  bool good = state->reopened ? LIBC(fflush)(state->reopened) == 0 : !unfinished_line_too || write_line(stream, state);
  funlockfile(streams[stream]);
  return good ? 0 : EOF;
}

void flush_output(rank *self) {
  for (int i = 0; i < 2 && streams[i]; i++) flush_stream(self, i, true);
}

void spill_output(void) {
  for (int r = 0; r < job.count && job.ranks; r++)
    for (int i = 0; i < 2; i++) write_line(i, &job.ranks[r]->outputs[i]);
}

static int index_of(const FILE *stream) {
  return !stream ? -1 : stream == streams[0] ? 0 : stream == streams[1] ? 1 : -1;
}

/* Only the rank that reads standard input flushes part of a line, which may be a prompt. */
REPLACES_LIBC int fflush(FILE *stream) {
  int index = stream || !streams[0] ? index_of(stream) : 0;
  int result = index < 0 ? 0 : flush_stream(this_rank, index, index == 0 && this_rank->number == 0);
  return LIBC(fflush)(stream) | result;
}

/* Sends the rank's further output to `file`, or nowhere. */
static int redirect(int stream, FILE *file) {
  output_state *state = &this_rank->outputs[stream];
  flockfile(streams[stream]);
  int result = write_line(stream, state) ? 0 : EOF;
  if (state->reopened) result |= LIBC(fclose)(state->reopened);
  state->reopened = file;
  state->closed = !file;
  funlockfile(streams[stream]);
  return result;
}

REPLACES_LIBC int fclose(FILE *stream) {
  int index = index_of(stream);
  return index < 0 ? LIBC(fclose)(stream) : redirect(index, NULL);
}

/* The endpoints library calls this last when it ends a job. */
REPLACES_LIBC int fcloseall(void) {
  spill_output();
  return LIBC(fcloseall)();
}

REPLACES_LIBC FILE *freopen(const char *path, const char *mode, FILE *stream) {
  int index = index_of(stream);
  if (index < 0) return LIBC(freopen)(path, mode, stream);
  if (!path) return stream;
  flush_stream(this_rank, index, true);
  FILE *file = fopen(path, mode);
  redirect(index, file);
  return file ? stream : NULL;
}

REPLACES_LIBC FILE *freopen64(const char *path, const char *mode, FILE *stream) { return freopen(path, mode, stream); }

/* A buffer in a shared stream would mix the ranks' output. */
REPLACES_LIBC int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
  int index = index_of(stream);
  if (index < 0) return LIBC(setvbuf)(stream, buffer, mode, size);
  FILE *reopened = this_rank->outputs[index].reopened;
  return reopened ? LIBC(setvbuf)(reopened, buffer, mode, size) : 0;
}

REPLACES_LIBC void setbuffer(FILE *stream, char *buffer, size_t size) {
  setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, size);
}

REPLACES_LIBC void setbuf(FILE *stream, char *buffer) { setbuffer(stream, buffer, BUFSIZ); }
REPLACES_LIBC void setlinebuf(FILE *stream) { setvbuf(stream, NULL, _IOLBF, 0); }

/* std::ios_base::sync_with_stdio(), which would give std::cout such a buffer. */
REPLACES_LIBC bool stay_in_sync(bool wanted) __asm__("_ZNSt8ios_base15sync_with_stdioEb");
bool stay_in_sync(bool wanted) {
  (void)wanted;
  return true;
}
