/* One number of any tier_type, to and from text. Values may lie at any alignment. */
#ifndef TIERFOLD_COMMAND_NUMBER_H
#define TIERFOLD_COMMAND_NUMBER_H

#include <tierfold/tierfold.h>

enum { NUMBER_TEXT_SIZE = 32 };

/* Writes the shortest decimal that reads back to the same bits, with a NUL, and returns its length. */
size_t number_format(char text[NUMBER_TEXT_SIZE], tier_type type, const void *value);

typedef enum number_status { NUMBER_OK, NUMBER_MALFORMED, NUMBER_OUT_OF_RANGE, NUMBER_NOT_WHOLE } number_status;

/* Reads all of `text`, rounding once. `decimal_mark` is '.' or ','. Sets *value only on success. */
number_status number_parse(const char *text, char decimal_mark, tier_type type, void *value);

/* The end of a sentence about text that was refused, such as "is outside the range of u8". Valid until the next call.
 */
const char *number_problem(number_status status, tier_type type);

/* The nearest double. */
double number_to_double(tier_type type, const void *value);

static inline bool type_is_float(tier_type type) { return type >= TIER_F16; }
static inline bool type_is_signed_integer(tier_type type) { return type <= TIER_I64; }

#endif
