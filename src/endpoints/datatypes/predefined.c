/* The predefined datatypes. Nothing writes to them, so all ranks read them at no cost to each other. */
#include "endpoints/datatypes/predefined.h"

#include "endpoints/datatypes/type.h"

/* A pair is laid out as struct { type value; int index; }. */
#define INDEX_AT(type) ((sizeof(type) + sizeof(int) - 1) / sizeof(int) * sizeof(int))
#define PAIR_SIZE(type) (sizeof(type) + sizeof(int))
#define PAIR_END(type) (INDEX_AT(type) + sizeof(int))
#define HAS_GAP(type) (sizeof(type) < sizeof(int))

/* Only the pair with a short has a gap inside. */
static const ep_piece short_and_int[] = {
    {.count = 1, .size = sizeof(short)},
    {.offset = INDEX_AT(short), .count = 1, .size = sizeof(int), .start = sizeof(short)}};

#define SCALAR(number, name, type, family)                                                                             \
  [number] = {.size = sizeof(type),                                                                                    \
              .extent = sizeof(type),                                                                                  \
              .true_extent = sizeof(type),                                                                             \
              .dense = true,                                                                                           \
              .predefined = true,                                                                                      \
              .committed = true,                                                                                       \
              .shape = {.layout = {.count = 1, .size = sizeof(type)},                                                  \
                        .size = sizeof(type),                                                                          \
                        .elements = 1,                                                                                 \
                        .data = {0, sizeof(type), true},                                                               \
                        .alignment = _Alignof(type),                                                                   \
                        .basic = (number)}},

#define PAIR(number, name, type, family)                                                                               \
  [number] = {.size = PAIR_SIZE(type),                                                                                 \
              .extent = 2 * INDEX_AT(type),                                                                            \
              .true_extent = PAIR_END(type),                                                                           \
              .dense = sizeof(type) == sizeof(int),                                                                    \
              .predefined = true,                                                                                      \
              .committed = true,                                                                                       \
              .shape = {.layout = {.count = 1,                                                                         \
                                   .size = PAIR_SIZE(type),                                                            \
                                   .parts = HAS_GAP(type) ? short_and_int : NULL,                                      \
                                   .part_count = HAS_GAP(type) ? 2 : 0},                                               \
                        .size = PAIR_SIZE(type),                                                                       \
                        .elements = 2,                                                                                 \
                        .data = {0, PAIR_END(type), true},                                                             \
                        .alignment = INDEX_AT(type),                                                                   \
                        .basic = (number)}},

ep_type ep_predefined_types[EP_PREDEFINED_TYPES] = {
    [EP_LB_NUMBER] = {.dense = true, .predefined = true, .committed = true, .shape.lb_markers.any = true},
    [EP_UB_NUMBER] = {.dense = true, .predefined = true, .committed = true, .shape.ub_markers.any = true},
    EP_EACH_PREDEFINED_TYPE(SCALAR, PAIR)};

#define NAME(number, name, type, family) [number] = (name),

const char *const ep_predefined_type_names[EP_PREDEFINED_TYPES] = {
    [EP_LB_NUMBER] = "MPI_LB", [EP_UB_NUMBER] = "MPI_UB", EP_EACH_PREDEFINED_TYPE(NAME, NAME)};

const char *ep_type_name(const ep_type *type) {
  return type->predefined ? ep_predefined_type_names[type - ep_predefined_types] : "a derived datatype";
}

static int match_size(int typeclass, int size, tier_ep_datatype *type) {
  static const tier_ep_datatype classes[][5] = {
      [TIER_EP_TYPECLASS_REAL] = {TIER_EP_FLOAT, TIER_EP_DOUBLE, TIER_EP_LONG_DOUBLE},
      [TIER_EP_TYPECLASS_INTEGER] = {TIER_EP_SIGNED_CHAR, TIER_EP_SHORT, TIER_EP_INT, TIER_EP_LONG},
      [TIER_EP_TYPECLASS_COMPLEX] = {TIER_EP_C_FLOAT_COMPLEX, TIER_EP_C_DOUBLE_COMPLEX, TIER_EP_C_LONG_DOUBLE_COMPLEX}};
  EP_TRY(EP_GIVEN(type));
  if (typeclass < TIER_EP_TYPECLASS_REAL || typeclass > TIER_EP_TYPECLASS_COMPLEX)
    return EP_FAIL(ARG, "%d is not a class of types", typeclass);
  for (const tier_ep_datatype *candidate = classes[typeclass]; *candidate; candidate++) {
    if (ep_type_of(*candidate)->size != size) continue;
    *type = *candidate;
    return TIER_EP_SUCCESS;
  }
  return EP_FAIL(ARG, "no type of this class has %d bytes", size);
}

int tier_ep_type_match_size(int typeclass, int size, tier_ep_datatype *type) {
  EP_RETURN(NULL, match_size(typeclass, size, type));
}
