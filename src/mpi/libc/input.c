/* The functions that read standard input without naming it. They read the calling rank's `stdin`. */
#include "../ranks/rank.h"

#include <stdarg.h>

/* <stdio.h> gives scanf() a symbol for each C standard, and getchar() an inline definition. */
REPLACES_LIBC int scan_list(const char *format, va_list arguments) __asm__("vscanf");
REPLACES_LIBC int scan(const char *format, ...) __asm__("scanf");
REPLACES_LIBC int next_character(void) __asm__("getchar");

int scan_list(const char *format, va_list arguments) {
  return vfscanf(*this_rank->variables.input, format, arguments); /* NOLINT(cert-err34-c) */
}

int scan(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int count = scan_list(format, arguments);
  va_end(arguments);
  return count;
}

int next_character(void) { return getc(*this_rank->variables.input); }

REPLACES_LIBC __typeof__(scan) scan_c99 __asm__("__isoc99_scanf") __attribute__((alias("scanf")));
REPLACES_LIBC __typeof__(scan) scan_c23 __asm__("__isoc23_scanf") __attribute__((alias("scanf")));
REPLACES_LIBC __typeof__(scan_list) scan_list_c99 __asm__("__isoc99_vscanf") __attribute__((alias("vscanf")));
REPLACES_LIBC __typeof__(scan_list) scan_list_c23 __asm__("__isoc23_vscanf") __attribute__((alias("vscanf")));
