/* Sites for C++, where a default argument knows its caller's file and line but cannot paste them together. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include <tierfold/detail/lockstep_calls.h>

typedef struct site {
  const struct site *next;
  const char *file;
  int line;
  char *text;
} site;

enum { BUCKETS = 512 };

/* Lists only grow at their heads, so readers need no lock. */
static _Atomic(const site *) buckets[BUCKETS];

const char *tier_lockstep_site(const char *file, int line) {
  _Atomic(const site *) *bucket = &buckets[(unsigned)line % BUCKETS];
  for (const site *known = *bucket; known; known = known->next)
    if (known->line == line && known->file == file) return known->text;
  site *made = malloc(sizeof *made);
  if (!made || asprintf(&made->text, "%s:%d", file, line) < 0) {
    free(made);
    return file;
  }
  made->file = file;
  made->line = line;
  made->next = *bucket;
  while (!atomic_compare_exchange_weak(bucket, &made->next, made)) continue;
  return made->text;
}
