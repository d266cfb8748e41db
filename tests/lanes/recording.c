/* Recordings of a user's own kernels, and their drawings. */
#include "harness.h"

typedef struct {
  const char *label;
} note_args;

/* The caller frees the text. */
static char *drawn(const void *kernel, const char *label, tier_lockstep_config config, tier_status expected,
                   tier_drawing drawing, tier_value_formatter *formatter) {
  assert_int_equal(tier_recording_create(&config.recording), TIER_OK);
  for (int i = 0; i < 2; i++) assert_int_equal(tier_lockstep_launch(kernel, &(note_args){label}, &config), expected);
  char *text = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&text, &size);
  assert_int_equal(tier_recording_draw(config.recording, drawing, formatter, stream), TIER_OK);
  assert_int_equal(fclose(stream), 0);
  tier_recording_destroy(config.recording);
  return text;
}

TIER_KERNEL(branches, note_args, args, 4) {
  int lane = tier_lane(), x = -lane - tier_block_index(TIER_X);
  if (lane >= 2) tier_note("late lanes", (int8_t)x);
  tier_note("all", x / 4.0);
  if (lane % 2) x = tier_shuffle(0xa, x, lane ^ 2);
  tier_ballot(0xf, x == -3);
  tier_block_barrier();
  for (int i = 0; i < lane; i++) tier_note("loop", (uint64_t)i);
  tier_note("end", x);
}

TEST(steps_line_up_whatever_the_schedule) {
  for (uint64_t seed = 0; seed < 8; seed++) {
    char *table =
        drawn(TIER_KERNEL_ADDRESS(branches), NULL, (tier_lockstep_config){.grid = {7}, .block = {4}, .seed = seed},
              TIER_OK, TIER_DRAW_TABLE, NULL);
    assert_string_equal(table, "lane            0        1        2        3\n"
                               "late lanes      .        .       -2       -3\n"
                               "all             0    -0.25     -0.5    -0.75\n"
                               "shuffle         .       -3<3      .       -1<1\n"
                               "ballot          0        1        0        0\n"
                               "barrier\n"
                               "loop            .        0        0        0\n"
                               "loop            .        .        1        1\n"
                               "loop            .        .        .        2\n"
                               "end             0       -3       -2       -1\n");
    free(table);
  }
}

typedef struct {
  uint8_t low, high, unused[200];
} range;

TIER_KERNEL(notes_a_struct, note_args, args, 1) {
  range own = {.low = 1, .high = 0xfe};
  tier_note(args->label, own);
}

static void format_range(char *text, tier_type type, const void *value, size_t size) {
  const uint8_t *bytes = value;
  snprintf(text, TIER_VALUE_TEXT_SIZE, "<%d&%d> %s %zu", bytes[0], bytes[1], type == TIER_OPAQUE ? "opaque" : "?",
           size);
}

TEST(labels_and_values_stay_text) {
  const void *kernel = TIER_KERNEL_ADDRESS(notes_a_struct);
  const tier_lockstep_config one_thread = {0};
  char *text = drawn(kernel, "</text>\n\xff \xc3\xa9", one_thread, TIER_OK, TIER_DRAW_SVG, format_range);
  assert_non_null(strstr(text, ">&#60;/text&#62;?? \xc3\xa9</text>"));
  assert_non_null(strstr(text, ">&#60;1&#38;254&#62; opaque 64</text>"));
  free(text);
  text = drawn(kernel, "a\033[2Jb 78 123456789 123456789 123456789 123456\xc3\xa9 and more", one_thread, TIER_OK,
               TIER_DRAW_TABLE, NULL);
  assert_non_null(strstr(text, "\na?[2Jb 78 123456789 123456789 123456789 123456  01fe000000000000\n"));
  free(text);
}

TIER_KERNEL(runs_long_and_fails, note_args, args, 2) {
  for (int i = 0; i < 1000; i++) tier_note("i", i);
  if (tier_lane()) tier_block_barrier();
}

TEST(a_long_run_is_cut_short_and_a_fault_keeps_its_steps) {
  char *table = drawn(TIER_KERNEL_ADDRESS(runs_long_and_fails), NULL, (tier_lockstep_config){.block = {2}},
                      TIER_ERROR_DEVICE, TIER_DRAW_TABLE, NULL);
  assert_non_null(strstr(table, "255  255\n(cut short after 256"));
  free(table);
}

TEST(bad_drawings_are_refused) {
  tier_recording *recording = NULL;
  assert_int_equal(tier_recording_create(NULL), TIER_ERROR_ARGUMENT);
  assert_int_equal(tier_recording_create(&recording), TIER_OK);
  assert_int_equal(tier_recording_draw(NULL, TIER_DRAW_SVG, NULL, stdout), TIER_ERROR_ARGUMENT);
  assert_int_equal(tier_recording_draw(recording, TIER_DRAW_SVG, NULL, NULL), TIER_ERROR_ARGUMENT);
  assert_int_equal(tier_recording_draw(recording, (tier_drawing)3, NULL, stdout), TIER_ERROR_ARGUMENT);
  assert_non_null(strstr(tier_last_error(), "unknown"));
  assert_int_equal(tier_recording_draw(recording, TIER_DRAW_SVG, NULL, stdout), TIER_ERROR_ARGUMENT);
  assert_non_null(strstr(tier_last_error(), "empty"));
  tier_recording_destroy(recording);
  tier_recording_destroy(NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(steps_line_up_whatever_the_schedule),
                                     cmocka_unit_test(labels_and_values_stay_text),
                                     cmocka_unit_test(a_long_run_is_cut_short_and_a_fault_keeps_its_steps),
                                     cmocka_unit_test(bad_drawings_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
