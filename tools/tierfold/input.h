/* The input file or standard input, behind a buffer that lets its format be judged before it is read. */
#ifndef TIERFOLD_COMMAND_INPUT_H
#define TIERFOLD_COMMAND_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "message.h"

enum { INPUT_BUFFER_SIZE = 1 << 20 };

#define NOT_TEXT "a NUL byte: this is neither .npy nor UTF-8 text (UTF-16, compressed or a spreadsheet?)"

/* A copy with `ended` set reads the buffered bytes again and goes no further. */
typedef struct input {
  const char *name; /* for messages */
  int descriptor;
  int64_t size;   /* of a regular file; otherwise -1 */
  int64_t offset; /* of `next` in the file */
  char *buffer;
  size_t capacity;
  const char *next, *end; /* the buffered bytes not yet taken */
  bool ended;             /* nothing follows `end` */
  int64_t line;           /* of the text that input_line() last gave, from 1 */
  bool inside_line;       /* that text was not the end of its line */
} input;

/* "-" is standard input. */
input input_open(const char *path);
void input_close(input *in);

/* Fills the buffer as far as the file allows. */
void input_fill(input *in);

/* Grows the buffer, up to 32 MiB, until it holds a few of the longest rows in it. */
void input_hold_rows(input *in);

/* Whether 16 KiB or less is left, all of it in the buffer. */
bool input_nears_end(input *in);

/* Whether the buffered bytes start with `prefix`, in any letter case. */
bool input_starts_with(const input *in, const char *prefix);

/* Passes over buffered bytes. */
static inline void input_skip(input *in, size_t size) {
  in->next += size;
  in->offset += (int64_t)size;
}

/* Returns the number of bytes copied, which is less than `size` only at the end. */
size_t input_read(input *in, void *data, size_t size);

/* The next line without its LF, CRLF or CR, valid until the next call; NULL at the end.
 * A line longer than the buffer comes in pieces. */
const char *input_line(input *in, size_t *length);

/* fail() and warning(), with the file's name and a line number in front. */
#define fail_at(in, line, format, ...) fail("%s: line %lld: " format, (in)->name, (long long)(line), ##__VA_ARGS__)
#define warning_at(in, line, format, ...)                                                                              \
  warning("%s: line %lld: " format, (in)->name, (long long)(line), ##__VA_ARGS__)

#endif
