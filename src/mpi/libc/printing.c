/* The printf family, under the stream's lock. Before 2.37, glibc hands an unbuffered stream all but the last 8 KiB of a
 * long output without taking it, and could so give one rank a character of another's. */
#undef _FORTIFY_SOURCE /* which would define these names in line */
#include "../ranks/rank.h"

#include <pthread.h>
#include <stdarg.h>

REPLACES_LIBC int __vfprintf_chk(FILE *stream, int level, const char *format, va_list arguments);

static void unlock(void *stream) { funlockfile(stream); }

/* At level 0 it is vfprintf(). */
int __vfprintf_chk(FILE *stream, int level, const char *format, va_list arguments) {
  int written = 0;
  flockfile(stream);
  pthread_cleanup_push(unlock, stream);
  written = LIBC(__vfprintf_chk)(stream, level, format, arguments);
  pthread_cleanup_pop(true);
  return written;
}

REPLACES_LIBC int __vprintf_chk(int level, const char *format, va_list arguments) {
  return __vfprintf_chk(stdout, level, format, arguments);
}

REPLACES_LIBC int vfprintf(FILE *stream, const char *format, va_list arguments) {
  return __vfprintf_chk(stream, 0, format, arguments);
}

/* <stdio.h> may already have defined vprintf() in line. */
REPLACES_LIBC int print_list(const char *format, va_list arguments) __asm__("vprintf");
int print_list(const char *format, va_list arguments) { return __vfprintf_chk(stdout, 0, format, arguments); }

REPLACES_LIBC int printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int written = __vfprintf_chk(stdout, 0, format, arguments);
  va_end(arguments);
  return written;
}

REPLACES_LIBC int fprintf(FILE *stream, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int written = __vfprintf_chk(stream, 0, format, arguments);
  va_end(arguments);
  return written;
}

REPLACES_LIBC int __printf_chk(int level, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int written = __vfprintf_chk(stdout, level, format, arguments);
  va_end(arguments);
  return written;
}

REPLACES_LIBC int __fprintf_chk(FILE *stream, int level, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int written = __vfprintf_chk(stream, level, format, arguments);
  va_end(arguments);
  return written;
}
