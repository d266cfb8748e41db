/* getopt() and its long forms, as the GNU C library's manual describes them, on the calling rank's state.
 * libc has no reentrant version to call. */
#include "../ranks/rank.h"

#include <getopt.h>
#include <stdarg.h>
#include <string.h>

enum { NOT_LONG = -2 };

typedef struct parser {
  int argc;
  char **argv;
  const char *letters;
  const struct option *longs;
  int *long_index;
  bool long_only, strict_posix;
  int *next; /* optind */
  char **argument;
  option_state *state;
} parser;

/* A colon at the start of the letters asks for silence, and for ':' where an argument is missing. */
__attribute__((format(printf, 4, 5))) static int refuse(const parser *p, int culprit, bool argument_missing,
                                                        const char *format, ...) {
  p->state->culprit = culprit;
  if (p->letters[0] == ':') return argument_missing ? ':' : '?';
  if (*this_rank->variables.opterr) {
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "%s: ", p->argv[0]);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
  }
  return '?';
}

static bool is_operand(const char *word) { return word[0] != '-' || word[1] == '\0'; }

/* Moves the options that were read since the skipped operands in front of those. */
static void move_skipped(const parser *p) {
  option_state *state = p->state;
  for (; state->end_skipped < *p->next; state->end_skipped++, state->first_skipped++) {
    char *option = p->argv[state->end_skipped], **first = p->argv + state->first_skipped;
    if (state->first_skipped == state->end_skipped) continue; /* an argv that needs no change may be constant */
    memmove(first + 1, first, (state->end_skipped - state->first_skipped) * sizeof *first);
    *first = option;
  }
}

/* Whether there is a further word to read. If not, optind is left at the first operand. */
static bool advance(const parser *p) {
  option_state *state = p->state;
  if (state->end_skipped > *p->next) state->end_skipped = *p->next; /* the program has set optind back */
  if (state->first_skipped > *p->next) state->first_skipped = *p->next;
  if (*p->next > p->argc) return false;
  if (state->mode == PERMUTE) {
    move_skipped(p);
    while (*p->next < p->argc && is_operand(p->argv[*p->next])) state->end_skipped = ++*p->next;
  }
  if (*p->next < p->argc && strcmp(p->argv[*p->next], "--") == 0) {
    ++*p->next;
    move_skipped(p);
    state->end_skipped = *p->next = p->argc;
  }
  if (*p->next < p->argc) return true;
  if (state->first_skipped != state->end_skipped) *p->next = state->first_skipped;
  return false;
}

static bool act_alike(const struct option *a, const struct option *b) {
  return a->has_arg == b->has_arg && a->flag == b->flag && a->val == b->val;
}

/* The option with this name, or else the first that starts with it. */
static const struct option *find_long(const parser *p, const char *name, size_t length, bool *ambiguous) {
  const struct option *found = NULL;
  for (const struct option *option = p->longs; option->name; option++) {
    if (strncmp(option->name, name, length) != 0) continue;
    if (option->name[length] == '\0') return *ambiguous = false, option;
    if (!found)
      found = option;
    else if (p->long_only || !act_alike(found, option))
      *ambiguous = true;
  }
  return found;
}

static int read_long(const parser *p, char *word) {
  int dashes = word[1] == '-' ? 2 : 1;
  char *name = word + dashes, *end = name + strcspn(name, "=");
  bool ambiguous = false;
  const struct option *option = find_long(p, name, end - name, &ambiguous);
  if (!option && dashes == 1 && strchr(p->letters, *name)) return NOT_LONG;
  ++*p->next;
  if (!option) return refuse(p, 0, false, "unrecognized option '%s'\n", word);
  if (ambiguous) return refuse(p, 0, false, "option '%s' is ambiguous\n", word);
  if (*end == '=') {
    if (option->has_arg == no_argument)
      return refuse(p, option->val, false, "option '%.*s%s' doesn't allow an argument\n", dashes, word, option->name);
    *p->argument = end + 1;
  } else if (option->has_arg == required_argument) {
    if (*p->next == p->argc)
      return refuse(p, option->val, true, "option '%.*s%s' requires an argument\n", dashes, word, option->name);
    *p->argument = p->argv[(*p->next)++];
  }
  if (p->long_index) *p->long_index = (int)(option - p->longs);
  if (!option->flag) return option->val;
  *option->flag = option->val;
  return 0;
}

static int read_short(const parser *p) {
  char letter = *p->state->rest++, *rest = p->state->rest;
  const char *known = letter == ':' || letter == ';' ? NULL : strchr(p->letters, letter);
  if (*rest == '\0') ++*p->next;
  if (!known) return refuse(p, letter, false, "invalid option -- '%c'\n", letter);
  if (known[1] != ':') return letter;
  p->state->rest = NULL;
  if (*rest != '\0') {
    *p->argument = rest;
    ++*p->next;
  } else if (known[2] != ':') {
    if (*p->next == p->argc) return refuse(p, letter, true, "option requires an argument -- '%c'\n", letter);
    *p->argument = p->argv[(*p->next)++];
  }
  return letter;
}

static int read_option(const parser *p) {
  if (p->state->rest && *p->state->rest) return read_short(p);
  if (!advance(p)) return -1;
  char *word = p->argv[*p->next];
  if (is_operand(word)) {
    if (p->state->mode == STOP_AT_OPERAND) return -1;
    *p->argument = p->argv[(*p->next)++];
    return 1;
  }
  if (p->longs && (word[1] == '-' || (p->long_only && (word[2] || !strchr(p->letters, word[1]))))) {
    int result = read_long(p, word);
    if (result != NOT_LONG) return result;
  }
  p->state->rest = word + 1;
  return read_short(p);
}

static int parse(parser p) {
  const libc_variables *variables = &this_rank->variables;
  option_state *state = p.state = &this_rank->options;
  p.next = variables->optind;
  p.argument = variables->optarg;
  *p.argument = NULL;
  if (p.argc < 1) return -1;
  if (*p.next == 0 || state->mode == NOT_STARTED) {
    if (*p.next == 0) *p.next = 1;
    bool stops = p.letters[0] == '+' || p.strict_posix || getenv("POSIXLY_CORRECT");
    state->mode = p.letters[0] == '-' ? RETURN_OPERANDS : stops ? STOP_AT_OPERAND : PERMUTE;
    state->first_skipped = state->end_skipped = *p.next;
    state->rest = NULL;
  }
  if (p.letters[0] == '-' || p.letters[0] == '+') p.letters++;
  int result = read_option(&p);
  *variables->optopt = state->culprit;
  return result;
}

REPLACES_LIBC int getopt(int argc, char *const argv[], const char *letters) {
  return parse((parser){argc, (char **)argv, letters, .longs = NULL});
}

/* What <unistd.h> makes of getopt() in a program that asks for POSIX alone. */
REPLACES_LIBC int __posix_getopt(int argc, char *const argv[], const char *letters) {
  return parse((parser){argc, (char **)argv, letters, .strict_posix = true});
}

REPLACES_LIBC int getopt_long(int argc, char *const argv[], const char *letters, const struct option *longs,
                              int *index) {
  return parse((parser){argc, (char **)argv, letters, longs, index, .long_only = false});
}

REPLACES_LIBC int getopt_long_only(int argc, char *const argv[], const char *letters, const struct option *longs,
                                   int *index) {
  return parse((parser){argc, (char **)argv, letters, longs, index, .long_only = true});
}
