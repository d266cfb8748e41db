/* tierfold trace: runs a warp's reduce or scan, or a textbook pattern, on the lockstep executor, and draws the
 * recording. */
#include <string.h>

#include <tierfold/lockstep.h>

#include "commands.h"
#include "message.h"
#include "names.h"
#include "number.h"
#include "output_file.h"
#include "trace_kernels.h"

static const char usage[] =
    "Usage: tierfold trace reduce|scan|halving|branch [OPTIONS] NUMBER...\n"
    "Give each of up to 64 lanes a number, and show their steps:\n"
    "  reduce, scan  tierfold's warp calls\n"
    "  halving       the textbook reduction through shared memory, with a barrier before each step\n"
    "  branch        if (x > limit), where each lane combines its number with the first of its side\n"
    "\n"
    "  --op NAME     sum (the default), prod, min, max; for integers and, or, xor; for floats nanmin, nanmax\n"
    "  --type NAME   i32, u32, i64, u64, f32 or f64 (the default)\n"
    "  --width N     reduce, scan: cut the lanes into groups of N\n"
    "  --exclusive   scan: leave each lane's own number out\n"
    "  --init V      scan: start from V\n"
    "  --limit V     branch: what the numbers are compared with, by default 0\n"
    "  -o FILE       write a picture if FILE ends in .svg, and otherwise the table\n"
    "\n"
    "In the table, 13<1 took a value from lane 1, (13)<1 was received but is not needed, and . is idle.\n"
    "\n"
    "  tierfold trace reduce --op max 5 13 8 2 7 42 23 10 -o trace.svg";

/* The arguments as text, since --type may follow the numbers. */
typedef struct {
  const char *verb, *op, *type, *width, *init, *limit, *output;
  const char *numbers[TRACE_MAX_LANES];
  int count;
  bool exclusive, help;
} words;

/* getopt would take a negative number for options, so they are matched here. Returns how many words it used. */
static int take_option(words *given, const char *word, const char *next) {
  const struct {
    const char *name, **value;
  } options[] = {{"--op", &given->op},        {"--type", &given->type},   {"--width", &given->width},
                 {"--init", &given->init},    {"--limit", &given->limit}, {"-o", &given->output},
                 {"--output", &given->output}};
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    size_t length = strlen(options[i].name);
    if (strncmp(word, options[i].name, length) != 0 || (word[length] && word[length] != '=')) continue;
    if (!word[length] && !next) fail_usage("%s needs a value", word);
    *options[i].value = word[length] ? word + length + 1 : next;
    return word[length] ? 1 : 2;
  }
  if (strcmp(word, "--exclusive") == 0) return given->exclusive = true;
  if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) return given->help = true;
  if (strcmp(word, "--") == 0) return 1;
  if (strncmp(word, "--", 2) == 0) fail_usage("unknown option '%s'; try 'tierfold trace --help'", word);
  return 0;
}

static words sort_words(int argc, char **argv) {
  words given = {.op = "sum", .type = "f64"};
  for (int i = 1; i < argc;) {
    int used = take_option(&given, argv[i], i + 1 < argc ? argv[i + 1] : NULL);
    if (used)
      i += used;
    else if (!given.verb)
      given.verb = argv[i++];
    else if (given.count < TRACE_MAX_LANES)
      given.numbers[given.count++] = argv[i++];
    else
      fail_usage("a wave has at most %d lanes, and there are more numbers than that", TRACE_MAX_LANES);
  }
  return given;
}

static trace_args read_args(const words *given, tier_type type) {
  trace_args args = {.exclusive = given->exclusive, .has_init = given->init != NULL, .width = given->count};
  static const char *const subjects[TRACE_SUBJECTS] = {"reduce", "scan", "halving", "branch"};
  while (args.subject < TRACE_SUBJECTS && (!given->verb || strcmp(given->verb, subjects[args.subject]) != 0))
    args.subject++;
  if (args.subject == TRACE_SUBJECTS)
    fail_usage("trace needs 'reduce', 'scan', 'halving' or 'branch' before the numbers; try 'tierfold trace --help'");
  if (args.subject != TRACE_SCAN && (args.exclusive || args.has_init))
    fail_usage("%s is for 'trace scan' only", args.exclusive ? "--exclusive" : "--init");
  if (args.subject != TRACE_BRANCH && given->limit) fail_usage("--limit is for 'trace branch' only");
  if (args.subject >= TRACE_HALVING && given->width) fail_usage("--width is for 'trace reduce' and 'trace scan' only");
  if (given->count == 0) fail_usage("trace needs at least one number");

  if (given->width && (number_parse(given->width, '.', TIER_I32, &args.width) != NUMBER_OK || args.width < 1 ||
                       args.width > TRACE_MAX_LANES))
    fail_usage("--width '%s' is not a whole number from 1 to %d", given->width, TRACE_MAX_LANES);
  const char *value = given->limit ? given->limit : given->init;
  number_status status = value ? number_parse(value, '.', type, &args.init) : NUMBER_OK;
  if (status != NUMBER_OK)
    fail_usage("--%s '%s' %s", given->limit ? "limit" : "init", value, number_problem(status, type));
  for (int lane = 0; lane < given->count; lane++) {
    status = number_parse(given->numbers[lane], '.', type, &args.values[lane]);
    if (status != NUMBER_OK) fail("lane %d: '%s' %s", lane, given->numbers[lane], number_problem(status, type));
  }
  return args;
}

static void format_exactly(char *text, tier_type type, const void *value, size_t size) {
  (void)size;
  number_format(text, type, value);
}

static void check(tier_status status) {
  if (status != TIER_OK) fail("%s", tier_last_error());
}

int trace_command(int argc, char **argv) {
  words given = sort_words(argc, argv);
  if (given.help) {
    puts(usage);
    return 0;
  }
  tier_type type = type_named("--type", given.type);
  const void *kernel = trace_kernel_for(op_named(given.op), type);
  if (!kernel) fail_usage("a warp has no %s of %s; 'tierfold trace --help' lists what it has", given.op, given.type);
  trace_args args = read_args(&given, type);

  tier_lockstep_config config = {.block = {given.count}, .wave_size = TRACE_MAX_LANES};
  check(tier_recording_create(&config.recording));
  check(tier_lockstep_launch(kernel, &args, &config));
  output_file output = output_file_open(given.output);
  tier_drawing drawing = has_extension(given.output, ".svg") ? TIER_DRAW_SVG : TIER_DRAW_TABLE;
  check(tier_recording_draw(config.recording, drawing, format_exactly, output.stream));
  output_file_commit(&output);
  tier_recording_destroy(config.recording);
  return 0;
}
