/* Thread-specific data for private libraries. Each image creates keys of its own, and libc has only 1024 for the whole
 * process. These have no limit, and none is used twice. */
#include "library.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

typedef void destructor(void *);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static destructor **destructors; /* by key */
static size_t key_count;
static pthread_key_t at_thread_end; /* libc's */

static _Thread_local struct {
  void **values;
  size_t count;
} own __attribute__((tls_model("initial-exec")));

static destructor *destructor_of(size_t key) {
  pthread_mutex_lock(&lock);
  destructor *found = destructors[key];
  pthread_mutex_unlock(&lock);
  return found;
}

/* A destructor may set values again. */
static void end_thread(void *unused) {
  (void)unused;
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; round++) {
    for (size_t key = 0; key < own.count; key++) {
      void *value = own.values[key];
      destructor *run = value ? destructor_of(key) : NULL;
      if (!run) continue;
      own.values[key] = NULL;
      run(value);
    }
  }
  free(own.values);
  own.values = NULL;
  own.count = 0;
}

int create_key(pthread_key_t *key, void (*run)(void *)) {
  pthread_mutex_lock(&lock);
  int error = destructors ? 0 : pthread_key_create(&at_thread_end, end_thread);
  destructor **grown = error ? NULL : realloc(destructors, (key_count + 1) * sizeof *grown);
  if (grown) {
    destructors = grown;
    destructors[key_count] = run;
    *key = key_count++;
  }
  pthread_mutex_unlock(&lock);
  return grown ? 0 : EAGAIN;
}

int delete_key(pthread_key_t key) {
  pthread_mutex_lock(&lock);
  bool exists = key < key_count;
  if (exists) destructors[key] = NULL;
  pthread_mutex_unlock(&lock);
  return exists ? 0 : EINVAL;
}

void *get_specific(pthread_key_t key) { return key < own.count ? own.values[key] : NULL; }

int set_specific(pthread_key_t key, const void *value) {
  if (key >= own.count) {
    pthread_mutex_lock(&lock);
    size_t count = key_count;
    pthread_mutex_unlock(&lock);
    if (key >= count) return EINVAL;
    void **grown = realloc(own.values, count * sizeof *grown);
    if (!grown) return ENOMEM;
    memset(grown + own.count, 0, (count - own.count) * sizeof *grown);
    own.values = grown;
    own.count = count;
    pthread_setspecific(at_thread_end, grown);
  }
  own.values[key] = (void *)value;
  return 0;
}
