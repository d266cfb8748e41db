/* The names and sizes of types and operators. */
#include "core/method.h"

static const char *const type_names[] = {NULL,  "i8",  "i16", "i32",  "i64", "u8",  "u16",
                                         "u32", "u64", "f16", "bf16", "f32", "f64", "opaque"};
const unsigned char tier_type_sizes[] = {0, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 8, 0};
static const char *const op_names[] = {NULL,     "sum",  "prod",   "min",       "max",    "and",
                                       "or",     "xor",  "nansum", "nanmin",    "nanmax", "argmin",
                                       "argmax", "mean", "affine", "logaddexp", "exact",  "custom"};

const char *tier_version(void) { return TIER_VERSION; }

const char *tier_type_name(tier_type type) { return (unsigned)type <= TIER_OPAQUE ? type_names[type] : NULL; }

size_t tier_type_size(tier_type type) { return (unsigned)type <= TIER_OPAQUE ? tier_type_sizes[type] : 0; }

const char *tier_op_name(tier_op op) { return (unsigned)op <= TIER_CUSTOM ? op_names[op] : NULL; }
