/* The destination of -o. A regular file is replaced only when it is complete: an error or a signal
 * leaves the old one. One output is open at a time, and every failure ends the run with a message. */
#ifndef TIERFOLD_COMMAND_OUTPUT_FILE_H
#define TIERFOLD_COMMAND_OUTPUT_FILE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct output_file {
  FILE *stream;
  const char *name; /* for messages */
  char *target;     /* the file to replace; NULL when writing straight to a device, a pipe or standard output */
} output_file;

/* NULL and "-" mean standard output. */
output_file output_file_open(const char *path);

/* Ends the run if a write to the stream has failed. */
void output_file_check(const output_file *file);

/* Flushes and closes the stream, and puts the file in its place once it is on the disk. */
void output_file_commit(output_file *file);

/* Removes the unfinished file, if there is one. Safe in a signal handler. */
void output_file_discard(void);

/* Whether two descriptors are open on one regular file. */
bool is_same_file(int descriptor, int other);

/* Whether `path` ends in `extension`, in any letter case. NULL does not. */
bool has_extension(const char *path, const char *extension);

#endif
