/* What each tier_op is made of. */
#include "ops/table.h"

#define INTEGER(name) TIER_ID_integer_##name##32
#define FLOAT(name) TIER_ID_float_##name##32
#define COMPLEX(name) TIER_ID_complex_##name##32
#define NONE TIER_ID_NONE

/* The rest of a row that several share. */
#define EXTREME INTEGER(max), FLOAT(max), NONE, .compares = true
#define PLACE INTEGER(argmax), FLOAT(argmax), NONE, TIER_GIVES_INDEX, TIER_ALL_ONES, .compares = true
#define AVERAGE NONE, FLOAT(average), NONE, TIER_GIVES_MEAN, TIER_NAN
#define MOMENTS FLOAT(moments), FLOAT(moments), NONE, TIER_GIVES_MEAN, TIER_NAN
#define NORM(name) NONE, FLOAT(name), COMPLEX(norm), TIER_GIVES_NORM, .absent = TIER_ZERO
#define TRUTH INTEGER(or), INTEGER(or), NONE, TIER_GIVES_TRUTH

const tier_op_row tier_op_rows[] = {
    [TIER_SUM] = {"sum", INTEGER(sum), FLOAT(sum), COMPLEX(sum), .absent = TIER_ZERO},
    [TIER_PROD] = {"prod", INTEGER(product), FLOAT(product), NONE, .absent = TIER_ONE},
    [TIER_MIN] = {"min", EXTREME, .absent = TIER_WORST, .inverts = true},
    [TIER_MAX] = {"max", EXTREME, .absent = TIER_WORST},
    [TIER_AND] = {"and", INTEGER(or), NONE, NONE, .absent = TIER_ALL_ONES, .inverts = true},
    [TIER_OR] = {"or", INTEGER(or), NONE, NONE, .absent = TIER_ZERO},
    [TIER_XOR] = {"xor", INTEGER(xor), NONE, NONE, .absent = TIER_ZERO},
    [TIER_NANSUM] = {"nansum", INTEGER(sum), FLOAT(nansum), NONE, .absent = TIER_ZERO},
    [TIER_NANMIN] = {"nanmin", EXTREME, .absent = TIER_NAN, .inverts = true, .skips_nan = true},
    [TIER_NANMAX] = {"nanmax", EXTREME, .absent = TIER_NAN, .skips_nan = true},
    [TIER_ARGMIN] = {"argmin", PLACE, .inverts = true},
    [TIER_ARGMAX] = {"argmax", PLACE},
    [TIER_MEAN] = {"mean", FLOAT(sum), FLOAT(sum), COMPLEX(sum), TIER_GIVES_MEAN, .absent = TIER_NAN},
    [TIER_AFFINE] = {"affine", NONE, FLOAT(affine), COMPLEX(affine), .absent = TIER_ZERO},
    [TIER_LOGADDEXP] = {"logaddexp", NONE, FLOAT(logaddexp), NONE, .absent = TIER_WORST},
    [TIER_EXACT] = {"exact", NONE, TIER_ID_EXACT, NONE, TIER_GIVES_EXACT, .absent = TIER_ZERO},
    [TIER_CUSTOM] = {"custom", TIER_ID_CUSTOM, TIER_ID_CUSTOM, TIER_ID_CUSTOM, .absent = TIER_ZERO},
    [TIER_DOT] = {"dot", INTEGER(dot), FLOAT(dot), COMPLEX(dot), .absent = TIER_ZERO},
    [TIER_NORM1] = {"norm1", NORM(norm)},
    [TIER_NORM2] = {"norm2", NORM(norm), .squares = true, .roots = true},
    [TIER_NORM_MAX] = {"norm_max", NORM(magnitude), .takes_largest = true},
    [TIER_AVERAGE] = {"average", AVERAGE, .skips_nan = false},
    [TIER_VAR] = {"var", MOMENTS, .roots = false},
    [TIER_STD] = {"std", MOMENTS, .roots = true},
    [TIER_NANMEAN] = {"nanmean", FLOAT(mean), FLOAT(mean), NONE, TIER_GIVES_MEAN, TIER_NAN, .skips_nan = true},
    [TIER_NANAVERAGE] = {"nanaverage", AVERAGE, .skips_nan = true},
    [TIER_NANVAR] = {"nanvar", MOMENTS, .skips_nan = true},
    [TIER_NANSTD] = {"nanstd", MOMENTS, .skips_nan = true, .roots = true},
    [TIER_ANY] = {"any", TRUTH, .absent = TIER_ZERO},
    [TIER_ALL] = {"all", TRUTH, TIER_ONE, .inverts = true},
    [TIER_COUNT_NONZERO] = {"count_nonzero", INTEGER(count), INTEGER(count), NONE, TIER_GIVES_COUNT,
                            .absent = TIER_ZERO}};

#define DECLARE(name) const tier_definition *tier_definition_##name##32(void), *tier_definition_##name##64(void);
#define LIST(name) tier_definition_##name##32, tier_definition_##name##64,
TIER_OPERATORS(DECLARE)

const tier_definition *tier_built_in_definition(tier_operator_id id) {
  static const tier_definition *(*const definitions[])(void) = {TIER_OPERATORS(LIST)};
  return definitions[id]();
}
