/* The input of the states in format1_states.h. */
#include "support/numbers.h"

enum { FORMAT1_SEEN = 11, FORMAT1_START = 5 };

static void format1_item(tier_type type, int64_t index, void *item) {
  if (is_float(type))
    store_real(type, item, (double)(index * 7 % 11) / 3 - 1.7);
  else
    store_bits(type, item, (uint64_t)(index * 7 % 11 * 2 - 9));
}
