/* The names and attributes of datatypes. */
#include <stdlib.h>

#include "endpoints/datatypes/type.h"
#include "endpoints/objects/text.h"
#include "endpoints/rank.h"

/* NULL when out of memory. */
static ep_type_notes *predefined_notes(ep_rank *rank) {
  ep_type_notes *notes = rank->type_notes;
  if (notes) return notes;
  ep_type_notes *fresh = calloc(EP_PREDEFINED_TYPES, sizeof *fresh);
  if (!fresh) return NULL;
  for (int i = 1; i < EP_PREDEFINED_TYPES; i++)
    ep_put_text(fresh[i].name, sizeof fresh[i].name, ep_predefined_type_names[i]);
  if (atomic_compare_exchange_strong(&rank->type_notes, &notes, fresh)) return fresh;
  free(fresh);
  return notes;
}

int ep_type_notes_find(tier_ep_datatype handle, ep_type_notes **notes) {
  ep_type *type = NULL;
  EP_TRY(ep_type_look_up(handle, &type));
  if (!type->predefined) {
    *notes = &ep_derived_of(type)->notes;
    return TIER_EP_SUCCESS;
  }
  ep_type_notes *all = predefined_notes(ep_current_rank());
  if (!all) return EP_NO_MEMORY;
  *notes = &all[type - ep_predefined_types];
  return TIER_EP_SUCCESS;
}

int ep_type_notes_clear(ep_rank *rank) {
  ep_type_notes *notes = rank->type_notes;
  for (uintptr_t i = 1; notes && i < EP_PREDEFINED_TYPES; i++)
    EP_TRY(ep_attributes_clear(ep_handle_of_number(i << 4 | EP_DATATYPE), &notes[i].attributes));
  return TIER_EP_SUCCESS;
}

int tier_ep_type_set_name(tier_ep_datatype type, const char *name) {
  ep_type_notes *notes = NULL;
  EP_CHECK(NULL, ep_type_notes_find(type, &notes));
  EP_RETURN(NULL, ep_name_set(notes->name, name));
}

int tier_ep_type_get_name(tier_ep_datatype type, char *name, int *length) {
  ep_type_notes *notes = NULL;
  EP_CHECK(NULL, ep_type_notes_find(type, &notes));
  EP_RETURN(NULL, ep_name_get(notes->name, name, length));
}

int tier_ep_type_set_attr(tier_ep_datatype type, int keyval, void *value) {
  ep_type *held = NULL;
  ep_type_notes *notes = NULL;
  EP_CHECK(NULL, ep_type_held(type, &held));
  EP_CHECK(NULL, ep_type_notes_find(type, &notes));
  EP_RETURN(NULL, ep_attribute_set(EP_ON_TYPE, type, &notes->attributes, keyval, value));
}

int tier_ep_type_get_attr(tier_ep_datatype type, int keyval, void *value_address, int *flag) {
  ep_type_notes *notes = NULL;
  EP_CHECK(NULL, ep_type_notes_find(type, &notes));
  EP_RETURN(NULL, ep_attribute_get(EP_ON_TYPE, &notes->attributes, keyval, value_address, flag));
}

int tier_ep_type_delete_attr(tier_ep_datatype type, int keyval) {
  ep_type_notes *notes = NULL;
  EP_CHECK(NULL, ep_type_notes_find(type, &notes));
  EP_RETURN(NULL, ep_attribute_delete(EP_ON_TYPE, type, &notes->attributes, keyval));
}
