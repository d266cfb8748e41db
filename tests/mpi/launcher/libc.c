/* Holds the replacements for libc's getopt() and random numbers to the originals. */
#include <dlfcn.h>
#include <getopt.h>
#include <gnu/lib-names.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void *original(const char *name, const void *replacement) {
  void *found = dlsym(dlopen(LIBC_SO, RTLD_NOW), name);
  assert_true(found && found != replacement);
  return found;
}
#define ORIGINAL(name) ((__typeof__(name) *)original(#name, name))

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* All that a program sees of one parse, messages included. The caller frees it. */
static char *transcript(__typeof__(getopt_long) *parse, int count, char *const *words, const char *letters,
                        bool with_longs) {
  int flag = 0;
  const struct option longs[] = {{"all", no_argument, NULL, 'a'},        {"alike", no_argument, NULL, 'a'},
                                 {"bind", required_argument, NULL, 'b'}, {"binding", optional_argument, NULL, 'B'},
                                 {"flag", no_argument, &flag, 7},        {0}};
  char *argv[10] = {0}, *text = NULL;
  size_t length = 0;
  FILE *real_stderr = stderr;
  memcpy(argv, words, count * sizeof *argv);
  stderr = open_memstream(&text, &length);
  optind = 0;
  for (int option = 0, index = -1; option != -1;) {
    option = parse(count, argv, letters, with_longs ? longs : NULL, &index);
    int culprit = option == '?' || option == ':' ? optopt : 0;
    fprintf(stderr, "%d %d %d %d %d %s\n", option, optind, culprit, index, flag, optarg ? optarg : "none");
  }
  for (int i = 0; i < count; i++) fprintf(stderr, "%s ", argv[i]);
  fclose(stderr);
  stderr = real_stderr;
  /* glibc goes on to list the options that an ambiguous one might be. */
  for (char *list; (list = strstr(text, "; possibilities"));)
    memmove(list, strchr(list, '\n'), strlen(strchr(list, '\n')) + 1);
  return text;
}

static void options_parse_as_in_libc(void **state) {
  (void)state;
  static char *const vocabulary[] = {
      "-a",        "-b",     "-c",      "-ab",  "-abx", "-cx",     "-x",     "-ax",   "-",          "--",
      "one",       "two",    "--all",   "--al", "--a",  "--all=1", "--bind", "--bin", "--b=3",      "-bind",
      "--binding", "--flag", "--wrong", "-f",   "-al",  "--bind=", "-:",     "",      "--binding=4"};
  static const char *const specifications[] = {"ab:c::", "+ab:c::", "-ab:c::", ":ab:c::", "+:ab:", ""};
  unsigned seed = 1;
  for (int trial = 0; trial < 20000; trial++) {
    char *words[9] = {"program"};
    int count = 1 + rand_r(&seed) % 8, kind = rand_r(&seed) % 3;
    for (int i = 1; i < count; i++) words[i] = vocabulary[rand_r(&seed) % COUNT(vocabulary)];
    const char *letters = specifications[rand_r(&seed) % COUNT(specifications)];
    opterr = trial % 8 != 0;
    char *ours = transcript(kind == 2 ? getopt_long_only : getopt_long, count, words, letters, kind > 0);
    char *theirs =
        transcript(kind == 2 ? ORIGINAL(getopt_long_only) : ORIGINAL(getopt_long), count, words, letters, kind > 0);
    assert_string_equal(ours, theirs);
    free(ours);
    free(theirs);
  }
}

static void compare_draws(void) {
  unsigned short ours[3] = {1, 2, 3}, theirs[3] = {1, 2, 3};
  for (int i = 0; i < 50; i++) {
    assert_int_equal(rand(), ORIGINAL(rand)());
    assert_int_equal(random(), ORIGINAL(random)());
    assert_int_equal(lrand48(), ORIGINAL(lrand48)());
    assert_int_equal(mrand48(), ORIGINAL(mrand48)());
    assert_true(drand48() == ORIGINAL(drand48)());
    assert_true(erand48(ours) == ORIGINAL(erand48)(theirs));
  }
}

static void random_numbers_are_those_of_libc(void **state) {
  (void)state;
  static int32_t tables[2][16];
  unsigned short parameters[7] = {1, 2, 3, 4, 5, 6, 7};
  compare_draws();
  srand(42), ORIGINAL(srand)(42);
  srand48(43), ORIGINAL(srand48)(43);
  compare_draws();
  char *our_old = initstate(3, (char *)tables[0], sizeof tables[0]);
  char *their_old = ORIGINAL(initstate)(3, (char *)tables[1], sizeof tables[1]);
  assert_memory_equal(seed48(parameters), ORIGINAL(seed48)(parameters), 3 * sizeof(short));
  compare_draws();
  assert_ptr_equal(setstate(our_old), tables[0]);
  ORIGINAL(setstate)(their_old);
  lcong48(parameters), ORIGINAL(lcong48)(parameters);
  compare_draws();
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(options_parse_as_in_libc),
                                     cmocka_unit_test(random_numbers_are_those_of_libc)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
