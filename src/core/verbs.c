/* tier_reduce and tier_scan: check, plan, and hand over to the device's back end. */
#include "core/device.h"
#include "core/error.h"
#include "core/float_mode.h"
#include "core/method.h"
#include "core/stream.h"

static tier_status check_verb(bool scan, tier_op op, const tier_options *options) {
  if (scan && (op == TIER_MEAN || op == TIER_EXACT)) return TIER_REFUSE("op %s is only for reduce", tier_op_name(op));
  if (!scan && (options->exclusive || options->reverse))
    return TIER_REFUSE("options.%s is only for scan", options->exclusive ? "exclusive" : "reverse");
  return TIER_OK;
}

/* A reduce may only feed its stream. */
static bool is_left_out(bool scan, const tier_array *out) { return !scan && out->type == TIER_NO_TYPE && !out->data; }

TIER_OUTLINE tier_status run(tier_device *device, bool scan, tier_op op, const tier_array *in, const tier_array *out,
                             const tier_options *options) {
  TIER_TRY(tier_check_options(&options));
  TIER_TRY(check_verb(scan, op, options));
  tier_plan plan;
  plan.job.scan = scan;
  plan.job.exclusive = options->exclusive;
  if (options->stream) {
    if (is_left_out(scan, out)) out = NULL;
    TIER_TRY(tier_plan_stream(&plan, op, in, out, options));
  } else {
    TIER_TRY(tier_plan_operator(&plan, op, in->type, out->type, options));
  }
  TIER_TRY(tier_plan_arrays(&plan, in, out, options, device->backend->fewest_columns));
  return options->stream ? tier_feed_stream(options->stream, device, &plan) : device->backend->run(device, &plan);
}

static bool feed_at_once(bool scan, tier_op op, const tier_array *in, const tier_array *out,
                         const tier_options *options) {
  tier_stream *stream = options->stream;
  const tier_method *method = tier_known_method(op, in->type, stream->out_type);
  if (!method || op != stream->op || in->type != stream->in_type || stream->plan.job.reverse || options->init)
    return false;
  const bool suits = is_left_out(scan, out) ? tier_plain_bytes(in) != 0
                                            : out->type == stream->out_type && !stream->carry.start &&
                                                  tier_are_plain_vectors(scan, in, out);
  return suits && in->length <= TIER_MAX_COUNT - stream->carry.count &&
         tier_cpu_continue_at_once(method, &stream->carry, in->data, out->data, in->length, scan, options->exclusive);
}

static bool start_at_once(const tier_method *method, bool scan, const tier_array *in, const tier_array *out,
                          const tier_options *options) {
  if (!method->form.dense_out) return false;
  uint64_t slots[TIER_CARRY_SLOTS];
  if (method->item_size == 8)
    memcpy(slots, options->init, 8);
  else
    memcpy(slots, options->init, 4);
  return tier_cpu_continue_at_once(method, &(tier_carry){.slots = slots, .has_init = true}, in->data, out->data,
                                   in->length, scan, options->exclusive);
}

TIER_INLINE const tier_method *method_of_vectors(bool scan, tier_op op, const tier_array *in, const tier_array *out) {
  const tier_method *method = tier_known_method(op, in->type, out->type);
  return method && tier_are_plain_vectors(scan, in, out) ? method : NULL;
}

TIER_INLINE bool run_plainly(const tier_method *method, bool scan, const tier_array *in, const tier_array *out,
                             bool exclusive) {
  return scan ? tier_cpu_scan_at_once(method, in->data, out->data, in->length, exclusive)
              : tier_cpu_reduce_at_once(method, in->data, out->data, in->length);
}

TIER_OUTLINE bool run_with_options(bool scan, tier_op op, const tier_array *in, const tier_array *out,
                                   const tier_options *options) {
  if (((options->exclusive || options->reverse) && !scan) || (options->reverse && (options->init || options->stream)) ||
      options->custom || !tier_has_plain_options(options) || tier_uses_reserved(options))
    return false;
  if (options->stream) return feed_at_once(scan, op, in, out, options);
  const tier_method *method = method_of_vectors(scan, op, in, out);
  if (!method) return false;
  if (options->init) return start_at_once(method, scan, in, out, options);
  if (options->reverse) return tier_cpu_scan_back_at_once(method, in->data, out->data, in->length, options->exclusive);
  return run_plainly(method, scan, in, out, options->exclusive);
}

/* Planning would take longer than a short call on the CPU does. This and its helpers return false, with nothing done,
 * for any call that they do not know, right or wrong. */
TIER_INLINE bool run_at_once(const tier_device *device, bool scan, tier_op op, const tier_array *in,
                             const tier_array *out, const tier_options *options) {
  if (device && device->backend != &tier_cpu_backend) return false;
  if (options) return run_with_options(scan, op, in, out, options);
  const tier_method *method = method_of_vectors(scan, op, in, out);
  return method && run_plainly(method, scan, in, out, false);
}

TIER_INLINE tier_status run_in_default_mode(tier_device *device, bool scan, tier_op op, const tier_array *in,
                                            const tier_array *out, const tier_options *options) {
  tier_float_mode mode = tier_enter_float_mode();
  tier_status status = run_at_once(device, scan, op, in, out, options)
                           ? TIER_OK
                           : run(device ? device : tier_default_device, scan, op, in, out, options);
  tier_leave_float_mode(mode);
  return status;
}

tier_status tier_reduce(tier_device *device, tier_op op, tier_array in, tier_array out, const tier_options *options) {
  return run_in_default_mode(device, false, op, &in, &out, options);
}

tier_status tier_scan(tier_device *device, tier_op op, tier_array in, tier_array out, const tier_options *options) {
  return run_in_default_mode(device, true, op, &in, &out, options);
}
