/* What each tier_op is made of. */
#include "ops/table.h"

#define ON(integers, floats) TIER_ID_integer_##integers##32, TIER_ID_float_##floats##32
#define ON_INTEGERS(name) TIER_ID_integer_##name##32, TIER_ID_NONE
#define ON_FLOATS(name) TIER_ID_NONE, TIER_ID_float_##name##32

const tier_op_row tier_op_rows[] = {
    [TIER_SUM] = {"sum", ON(sum, sum), .absent = TIER_ZERO},
    [TIER_PROD] = {"prod", ON(product, product), .absent = TIER_ONE},
    [TIER_MIN] = {"min", ON(max, max), .absent = TIER_WORST, .compares = true, .inverts = true},
    [TIER_MAX] = {"max", ON(max, max), .absent = TIER_WORST, .compares = true},
    [TIER_AND] = {"and", ON_INTEGERS(or), .absent = TIER_ALL_ONES, .inverts = true},
    [TIER_OR] = {"or", ON_INTEGERS(or), .absent = TIER_ZERO},
    [TIER_XOR] = {"xor", ON_INTEGERS(xor), .absent = TIER_ZERO},
    [TIER_NANSUM] = {"nansum", ON(sum, nansum), .absent = TIER_ZERO},
    [TIER_NANMIN] = {"nanmin", ON(max, max), .absent = TIER_NAN, .compares = true, .inverts = true, .skips_nan = true},
    [TIER_NANMAX] = {"nanmax", ON(max, max), .absent = TIER_NAN, .compares = true, .skips_nan = true},
    [TIER_ARGMIN] = {"argmin", ON(argmax, argmax), TIER_GIVES_INDEX, TIER_ALL_ONES, .compares = true, .inverts = true},
    [TIER_ARGMAX] = {"argmax", ON(argmax, argmax), TIER_GIVES_INDEX, TIER_ALL_ONES, .compares = true},
    [TIER_MEAN] = {"mean", TIER_ID_float_sum32, TIER_ID_float_sum32, TIER_GIVES_MEAN, .absent = TIER_NAN},
    [TIER_AFFINE] = {"affine", ON_FLOATS(affine), .absent = TIER_ZERO},
    [TIER_LOGADDEXP] = {"logaddexp", ON_FLOATS(logaddexp), .absent = TIER_WORST},
    [TIER_EXACT] = {"exact", TIER_ID_NONE, TIER_ID_EXACT, TIER_GIVES_EXACT, .absent = TIER_ZERO},
    [TIER_CUSTOM] = {"custom", TIER_ID_CUSTOM, TIER_ID_CUSTOM, .absent = TIER_ZERO}};

#define DECLARE(name) const tier_definition *tier_definition_##name##32(void), *tier_definition_##name##64(void);
#define LIST(name) tier_definition_##name##32, tier_definition_##name##64,
TIER_OPERATORS(DECLARE)

const tier_definition *tier_built_in_definition(tier_operator_id id) {
  static const tier_definition *(*const definitions[])(void) = {TIER_OPERATORS(LIST)};
  return definitions[id]();
}
