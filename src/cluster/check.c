/* Finds a rank's bad arguments before anything is written anywhere, and states what the ranks must agree on. */
#include <inttypes.h>
#include <stdalign.h>
#include <string.h>

#include "cluster/call.h"
#include "core/error.h"

/* Offsets that make no segment: libtierfold checks the whole call, and then has nothing to read or write. */
static tier_status rehearse(const cluster_call *call, bool scan, tier_op op, tier_array in, tier_array out,
                            tier_options options) {
  static const int64_t zero = 0;
  options.axes = 0;
  options.offsets = tier_vector(&zero, 1);
  return (scan ? tier_scan : tier_reduce)(call->team.host, op, in, out, &options);
}

static const char *unwanted_option(const cluster_call *call) {
  const tier_options *options = &call->options;
  if (options->axes && call->verb != CLUSTER_FIELDS) return "axes";
  if (options->segment_length) return "segment_length";
  if (cluster_is_given(&options->offsets)) return "offsets";
  if (cluster_is_given(&options->heads)) return "heads";
  if (cluster_is_given(&options->keys)) return "keys";
  return options->stream ? "stream" : NULL;
}

tier_status cluster_check(cluster_call *call) {
  const char *unwanted = unwanted_option(call);
  if (unwanted) return TIER_REFUSE("options.%s is not for %s", unwanted, cluster_verb_name(call->verb));
  bool scan = call->verb == CLUSTER_SCAN;
  tier_array out = scan ? call->out : tier_typed_vector(call->out.type, NULL, 0);
  TIER_TRY(rehearse(call, scan, call->op, call->in, out, call->options));
  return cluster_view_of("in", &call->in, call->options.custom, &call->piece);
}

tier_status cluster_check_results(const cluster_call *call, int64_t count) {
  const tier_operator *custom = call->options.custom;
  cluster_view out;
  TIER_TRY(cluster_view_of("out", &call->out, custom, &out));
  if (out.count != count)
    return TIER_REFUSE("out has length %" PRId64 ", but this call needs %" PRId64, out.count, count);
  static const alignas(64) unsigned char item[TIER_MAX_ITEM_SIZE];
  tier_array repeated = tier_typed_strided(out.type, item, 1, &count, &(int64_t){0});
  return rehearse(call, true, custom ? TIER_CUSTOM : TIER_MAX, repeated, call->out, (tier_options){.custom = custom});
}

void cluster_state_terms(const cluster_call *call, int64_t size, cluster_parcel *parcel) {
  const tier_options *options = &call->options;
  cluster_note *note = cluster_parcel_start(parcel, &call->team);
  note->verb = call->verb;
  note->op = call->op;
  note->in_type = call->in.type;
  note->out_type = call->out.type;
  note->reverse = options->reverse;
  note->exclusive = options->exclusive;
  note->has_init = options->init != NULL;
  note->size = (int32_t)size;
  /* A custom item may have padding, which is free to differ. */
  if (options->init && !options->custom) memcpy(&note->init, options->init, tier_type_size(call->out.type));
}

tier_status cluster_agree(const cluster_call *call, tier_status checked, cluster_place *place) {
  cluster_parcel parcel;
  cluster_parcel_start(&parcel, &call->team);
  if (checked == TIER_OK) {
    cluster_state_terms(call, call->options.custom ? (int64_t)call->options.custom->item_size : 0, &parcel);
    cluster_note_of(&parcel)->count = (uint64_t)call->piece.count;
  }
  tier_status status = cluster_sweep(&call->team, checked, NULL, CLUSTER_ALL, &parcel, place);
  cluster_parcel_free(&parcel);
  return status;
}
