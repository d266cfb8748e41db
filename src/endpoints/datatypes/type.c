/* The life of a derived datatype: made, committed, duplicated, and freed once nothing uses it. */
#include "endpoints/datatypes/type.h"

static bool is_freed(const ep_type *type) { return !type->predefined && !ep_derived_of(type)->held; }

void ep_type_explain(tier_ep_datatype handle) {
  const ep_type *type = ep_type_of(handle);
  if (!handle)
    ep_set_cause("the datatype is the null handle");
  else if (!type)
    ep_set_cause("%p is not a datatype, or has been freed", (void *)handle);
  else
    ep_set_cause("the datatype has %s", is_freed(type) ? "been freed" : "not been committed");
}

int ep_type_look_up(tier_ep_datatype handle, ep_type **type) {
  *type = ep_type_of(handle);
  if (*type) return TIER_EP_SUCCESS;
  ep_type_explain(handle);
  return TIER_EP_ERR_TYPE;
}

int ep_type_held(tier_ep_datatype handle, ep_type **type) {
  EP_TRY(ep_type_look_up(handle, type));
  if (!is_freed(*type)) return TIER_EP_SUCCESS;
  ep_type_explain(handle);
  return TIER_EP_ERR_TYPE;
}

void ep_derived_keep(ep_type *type) {
  atomic_fetch_add_explicit(&ep_derived_of(type)->references, 1, memory_order_relaxed);
}

void ep_derived_drop(ep_type *type) {
  ep_derived *derived = ep_derived_of(type);
  if (--derived->references) return;
  for (int i = 0; i < derived->type_count; i++) ep_type_drop(ep_type_of(derived->types[i]));
  ep_handle_delete(derived->handle);
  ep_builder builder = derived->builder; /* it owns `derived` itself */
  ep_builder_free(&builder);
}

static void record(ep_builder *builder, const ep_arguments *arguments, ep_derived *derived) {
  enum { LISTS = sizeof arguments->integers / sizeof *arguments->integers };
  derived->combiner = arguments->combiner;
  derived->address_count = arguments->address_count;
  derived->addresses = ep_builder_copy(builder, arguments->addresses, arguments->address_count * sizeof(tier_ep_aint));
  derived->type_count = arguments->type_count;
  derived->types = ep_builder_copy(builder, arguments->types, arguments->type_count * sizeof(tier_ep_datatype));
  for (int i = 0; i < LISTS; i++) derived->integer_count += arguments->integers[i].count;
  int *next = derived->integers = ep_builder_allocate(builder, derived->integer_count * sizeof(int));
  for (int i = 0; next && i < LISTS; i++)
    for (int k = 0; k < arguments->integers[i].count; k++) *next++ = arguments->integers[i].at[k];
}

static int define(ep_builder *builder, ep_shape shape, const ep_arguments *arguments, tier_ep_datatype *newtype) {
  EP_TRY(EP_GIVEN(newtype));
  ep_derived *derived = ep_builder_allocate(builder, sizeof *derived);
  if (!derived) return builder->error;
  *derived = (ep_derived){.type = {.size = shape.size, .shape = shape}, .held = 1, .references = 1};
  ep_type *type = &derived->type;
  ep_shape_bounds(builder, &shape, &type->lb, &type->extent);
  type->true_lb = shape.data.low;
  type->true_extent = shape.data.high - shape.data.low;
  type->dense = !shape.size || (ep_is_run(&shape.layout) && type->extent == shape.size);
  record(builder, arguments, derived);
  EP_TRY(builder->error);
  derived->builder = *builder;
  derived->handle = ep_handle_new(EP_DATATYPE, derived);
  if (!derived->handle) return EP_NO_MEMORY;
  for (int i = 0; i < arguments->type_count; i++) ep_type_keep(ep_type_of(arguments->types[i]));
  *newtype = derived->handle;
  return TIER_EP_SUCCESS;
}

int ep_type_new(ep_builder *builder, ep_shape shape, const ep_arguments *arguments, tier_ep_datatype *newtype) {
  int error = define(builder, shape, arguments, newtype);
  if (error) ep_builder_free(builder);
  return error;
}

int tier_ep_type_commit(tier_ep_datatype *type) {
  ep_type *found = NULL;
  EP_CHECK(NULL, EP_GIVEN(type));
  EP_CHECK(NULL, ep_type_held(*type, &found));
  if (!found->committed) found->committed = true;
  return TIER_EP_SUCCESS;
}

static int free_type(tier_ep_datatype *type) {
  ep_type *found = NULL;
  EP_TRY(EP_GIVEN(type));
  EP_TRY(ep_type_held(*type, &found));
  if (found->predefined) return EP_FAIL(TYPE, "%s is predefined, and cannot be freed", ep_type_name(found));
  ep_derived *derived = ep_derived_of(found);
  if (derived->held == 1) EP_TRY(ep_attributes_clear(*type, &derived->notes.attributes));
  if (!--derived->held) found->committed = false;
  ep_derived_drop(found);
  *type = TIER_EP_DATATYPE_NULL;
  return TIER_EP_SUCCESS;
}

int tier_ep_type_free(tier_ep_datatype *type) { EP_RETURN(NULL, free_type(type)); }

static int duplicate_type(tier_ep_datatype oldtype, tier_ep_datatype *newtype) {
  ep_type *old = NULL;
  ep_type_notes *notes = NULL;
  EP_TRY(ep_type_held(oldtype, &old));
  EP_TRY(ep_type_notes_find(oldtype, &notes));
  ep_arguments arguments = {.combiner = TIER_EP_COMBINER_DUP, .types = &oldtype, .type_count = 1};
  EP_TRY(ep_type_new(&(ep_builder){0}, old->shape, &arguments, newtype));
  ep_type *copy = ep_type_of(*newtype);
  copy->committed = old->committed;
  int error = ep_attributes_copy(oldtype, &notes->attributes, &ep_derived_of(copy)->notes.attributes);
  if (error) {
    free_type(newtype);
    *newtype = TIER_EP_DATATYPE_NULL;
  }
  return error;
}

int tier_ep_type_dup(tier_ep_datatype oldtype, tier_ep_datatype *newtype) {
  EP_RETURN(NULL, duplicate_type(oldtype, newtype));
}
