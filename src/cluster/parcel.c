/* Parcels' memory, and how their notes turn into one verdict. */
#include "cluster/parcel.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/error.h"

const char *cluster_verb_name(cluster_verb verb) {
  return verb == CLUSTER_REDUCE ? "tier_cluster_reduce"
         : verb == CLUSTER_SCAN ? "tier_cluster_scan"
                                : "tier_cluster_reduce_fields";
}

cluster_note *cluster_parcel_start(cluster_parcel *parcel, const cluster_team *team) {
  parcel->size = 0;
  parcel->heap = NULL;
  parcel->note = (cluster_note){.rank = team->rank};
  return &parcel->note;
}

tier_status cluster_parcel_resize(cluster_parcel *parcel, size_t size) {
  if (size > parcel->size && (parcel->heap || size > CLUSTER_SHORT_BODY)) {
    cluster_note *grown = realloc(parcel->heap, sizeof *grown + size);
    if (!grown) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory for a message of %zu bytes", size);
    if (!parcel->heap) memcpy(grown, cluster_note_of(parcel), sizeof *grown + parcel->size);
    parcel->heap = grown;
  }
  parcel->size = size;
  return TIER_OK;
}

tier_status cluster_parcel_set_body(cluster_parcel *parcel, const void *bytes, size_t size) {
  TIER_TRY(cluster_parcel_resize(parcel, size));
  memcpy(cluster_body_of(parcel), bytes, size);
  return TIER_OK;
}

void cluster_parcel_free(cluster_parcel *parcel) {
  parcel->size = 0;
  free(parcel->heap);
  parcel->heap = NULL;
}

__attribute__((format(printf, 3, 4))) static void report(cluster_parcel *parcel, tier_status status, const char *format,
                                                         ...) {
  cluster_parcel_free(parcel);
  parcel->note = (cluster_note){.status = status};
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf((char *)parcel->short_body, sizeof parcel->short_body, format, arguments);
  va_end(arguments);
  parcel->size = strlen((char *)parcel->short_body) + 1;
}

void cluster_parcel_fail(cluster_parcel *parcel, int rank, tier_status status) {
  if (status != TIER_OK) report(parcel, status, "rank %d: %s", rank, tier_last_error());
}

enum { TERM_BYTES = 64 };

/* Says what `note` has, in the first term where `other` has something else. */
static bool describe_difference(const cluster_note *note, const cluster_note *other, char text[TERM_BYTES]) {
  if (note->verb != other->verb) return snprintf(text, TERM_BYTES, "calls %s", cluster_verb_name(note->verb));
  if (note->op != other->op) return snprintf(text, TERM_BYTES, "has op %s", tier_op_name(note->op));
  if (note->in_type != other->in_type || note->out_type != other->out_type)
    return snprintf(text, TERM_BYTES, "goes from type %s to %s", tier_type_name(note->in_type),
                    tier_type_name(note->out_type));
  if (note->reverse != other->reverse)
    return snprintf(text, TERM_BYTES, "%s options.reverse", note->reverse ? "has" : "lacks");
  if (note->exclusive != other->exclusive)
    return snprintf(text, TERM_BYTES, "%s options.exclusive", note->exclusive ? "has" : "lacks");
  if (note->has_init != other->has_init)
    return snprintf(text, TERM_BYTES, "%s options.init", note->has_init ? "has" : "lacks");
  if (note->init != other->init) return snprintf(text, TERM_BYTES, "has options.init with bits %#" PRIx64, note->init);
  return note->size != other->size &&
         snprintf(text, TERM_BYTES, note->op == TIER_CUSTOM ? "has items of %d bytes" : "has %d fields", note->size);
}

void cluster_join_notes(cluster_parcel *into, const cluster_parcel *other, bool other_is_left) {
  const uint64_t most_items = (uint64_t)1 << 61;
  cluster_note *own = cluster_note_of(into);
  const cluster_note *theirs = cluster_note_of(other);
  if (theirs->status && (other_is_left || !own->status)) {
    report(into, theirs->status, "%s", (const char *)cluster_body_of(other));
    return;
  }
  if (own->status) return;

  const cluster_note left = other_is_left ? *theirs : *own, right = other_is_left ? *own : *theirs;
  char left_has[TERM_BYTES], right_has[TERM_BYTES];
  own->rank = left.rank;
  own->count = left.count + right.count;
  if (describe_difference(&left, &right, left_has) && describe_difference(&right, &left, right_has))
    report(into, TIER_ERROR_ARGUMENT, "rank %d %s, but rank %d %s", right.rank, right_has, left.rank, left_has);
  else if (own->count > most_items)
    report(into, TIER_ERROR_ARGUMENT, "the pieces from rank %d on have more than 2^61 items", left.rank);
}
