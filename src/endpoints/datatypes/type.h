/* What the files on datatypes share: the rest of a derived type, and how one is made. */
#ifndef TIERFOLD_ENDPOINTS_DATATYPES_TYPE_H
#define TIERFOLD_ENDPOINTS_DATATYPES_TYPE_H

#include "endpoints/attribute.h"
#include "endpoints/datatype.h"

/* What users attach to a type. For a predefined one, each rank has its own. */
typedef struct ep_type_notes {
  ep_attribute *attributes;
  char name[TIER_EP_MAX_OBJECT_NAME];
} ep_type_notes;

/* The arguments of a constructor, in the order of MPI_Type_get_contents. */
typedef struct {
  int combiner;
  struct {
    const int *at;
    int count;
  } integers[8];
  const tier_ep_aint *addresses;
  const tier_ep_datatype *types;
  int address_count, type_count;
} ep_arguments;

typedef struct {
  ep_type type;
  tier_ep_datatype handle;
  ep_builder builder;

  int combiner;
  int64_t integer_count;
  int address_count, type_count;
  int *integers;
  tier_ep_aint *addresses;
  tier_ep_datatype *types; /* kept, so their handles stay good and their shapes can be borrowed */

  ep_type_notes notes;
  atomic_int held;       /* how many times the user has to free it: MPI_Type_get_contents gives it out again */
  atomic_int references; /* one for each of those, and for each type or operation that uses it */
} ep_derived;

static inline ep_derived *ep_derived_of(const ep_type *type) { return (ep_derived *)type; }

static inline int ep_int_or_undefined(__int128 value) { return value > INT32_MAX ? TIER_EP_UNDEFINED : (int)value; }

extern const char *const ep_predefined_type_names[EP_PREDEFINED_TYPES];

/* For a message. */
const char *ep_type_name(const ep_type *type);

/* The first takes any type that is still in use, so that the function of a pending reduction can ask about it. The
 * second fails for one that the user has freed. */
int ep_type_look_up(tier_ep_datatype handle, ep_type **type);
int ep_type_held(tier_ep_datatype handle, ep_type **type);

/* Takes over the builder, and returns its error if it has one. The types among the arguments have been checked. */
int ep_type_new(ep_builder *builder, ep_shape shape, const ep_arguments *arguments, tier_ep_datatype *newtype);

struct ep_rank;
/* Deletes the attributes that the rank has set on predefined types. */
int ep_type_notes_clear(struct ep_rank *rank);
int ep_type_notes_find(tier_ep_datatype handle, ep_type_notes **notes);

#endif
