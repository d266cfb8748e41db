/* rand(), random(), drand48() and strtok() on the calling rank's state, through libc's reentrant versions. */
#include "../ranks/rank.h"

#include <string.h>

REPLACES_LIBC char *strtok(char *text, const char *separators) {
  return strtok_r(text, separators, &this_rank->tokens);
}

static struct random_data *lock_generator(void) {
  random_state *state = &this_rank->random;
  pthread_mutex_lock(&state->lock);
  if (!state->data.state) initstate_r(1, (char *)state->table, sizeof state->table, &state->data);
  return &state->data;
}

static void unlock_generator(void) { pthread_mutex_unlock(&this_rank->random.lock); }

REPLACES_LIBC long random(void) {
  int32_t value = 0;
  random_r(lock_generator(), &value);
  unlock_generator();
  return value;
}

REPLACES_LIBC void srandom(unsigned seed) {
  srandom_r(seed, lock_generator());
  unlock_generator();
}

REPLACES_LIBC int rand(void) { return (int)random(); }
REPLACES_LIBC void srand(unsigned seed) { srandom(seed); }

/* Both return the table in use until then, whose first word precedes `state`. */
REPLACES_LIBC char *initstate(unsigned seed, char *table, size_t bytes) {
  struct random_data *data = lock_generator();
  char *old = (char *)(data->state - 1);
  int failed = initstate_r(seed, table, bytes, data);
  unlock_generator();
  return failed ? NULL : old;
}

REPLACES_LIBC char *setstate(char *table) {
  struct random_data *data = lock_generator();
  char *old = (char *)(data->state - 1);
  int failed = setstate_r(table, data);
  unlock_generator();
  return failed ? NULL : old;
}

static struct drand48_data *generator48(void) { return &this_rank->random.data48; }

REPLACES_LIBC double erand48(unsigned short state[3]) {
  double value = 0;
  erand48_r(state, generator48(), &value);
  return value;
}

REPLACES_LIBC long nrand48(unsigned short state[3]) {
  long value = 0;
  nrand48_r(state, generator48(), &value);
  return value;
}

REPLACES_LIBC long jrand48(unsigned short state[3]) {
  long value = 0;
  jrand48_r(state, generator48(), &value);
  return value;
}

REPLACES_LIBC double drand48(void) { return erand48(generator48()->__x); }
REPLACES_LIBC long lrand48(void) { return nrand48(generator48()->__x); }
REPLACES_LIBC long mrand48(void) { return jrand48(generator48()->__x); }
REPLACES_LIBC void srand48(long seed) { srand48_r(seed, generator48()); }
REPLACES_LIBC void lcong48(unsigned short parameters[7]) { lcong48_r(parameters, generator48()); }

REPLACES_LIBC unsigned short *seed48(unsigned short seed[3]) {
  seed48_r(seed, generator48());
  return generator48()->__old_x;
}
