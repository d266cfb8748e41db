/* Errors and warnings. They quote users' files, so control characters are spelled out. */
#include "message.h"

#include <stdarg.h>
#include <stdbool.h>
#include <unistd.h>

#include "output_file.h"
#include "progress.h"

enum { STATUS_BAD_DATA = 1, STATUS_BAD_USAGE = 2, LONGEST_MESSAGE = 8192 };

const char *put_visible(const char *text, FILE *stream) {
  const unsigned char *bytes = (const unsigned char *)text;
  size_t length = 1;
  while (bytes[0] >= 0xc0 && length < 4 && (bytes[length] & 0xc0) == 0x80) length++;
  /* U+0080 to U+009F are controls too, both in UTF-8 and as lone bytes. */
  bool control =
      bytes[0] < 0x20 || (bytes[0] >= 0x7f && bytes[0] < 0xa0) || (bytes[0] == 0xc2 && length > 1 && bytes[1] < 0xa0);
  for (size_t i = 0; i < length; i++) fprintf(stream, control ? "\\x%02x" : "%c", bytes[i]);
  return text + length;
}

__attribute__((format(printf, 2, 0))) static void report(const char *prefix, const char *format, va_list arguments) {
  char text[LONGEST_MESSAGE];
  vsnprintf(text, sizeof text, format, arguments);
  progress_clear();
  fprintf(stderr, "tierfold: %s", prefix);
  for (const char *next = text; *next;) next = put_visible(next, stderr);
  fputc('\n', stderr);
}

/* _exit, because a device may have work in flight that its exit handlers would wait for. */
static _Noreturn void stop(int status) {
  output_file_discard();
  fflush(stdout);
  _exit(status);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report("", format, arguments);
  va_end(arguments);
  stop(STATUS_BAD_DATA);
}

void fail_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report("", format, arguments);
  va_end(arguments);
  stop(STATUS_BAD_USAGE);
}

void warning(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  report("warning: ", format, arguments);
  va_end(arguments);
}
