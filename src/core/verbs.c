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

TIER_OUTLINE tier_status run(tier_device *device, bool scan, tier_op op, const tier_array *in, const tier_array *out,
                             const tier_options *options) {
  TIER_TRY(tier_check_options(&options));
  TIER_TRY(check_verb(scan, op, options));
  tier_plan plan;
  plan.job.scan = scan;
  plan.job.exclusive = options->exclusive;
  if (options->stream) {
    if (!scan && out->type == TIER_NO_TYPE && !out->data) out = NULL;
    TIER_TRY(tier_plan_stream(&plan, op, in, out, options));
  } else {
    TIER_TRY(tier_plan_operator(&plan, op, in->type, out->type, options));
  }
  TIER_TRY(tier_plan_arrays(&plan, in, out, options, device->backend->fewest_columns));
  return options->stream ? tier_feed_stream(options->stream, device, &plan) : device->backend->run(device, &plan);
}

/* Planning would take longer than a short call on the CPU does. */
TIER_INLINE bool run_at_once(const tier_device *device, bool scan, tier_op op, const tier_array *in,
                             const tier_array *out, const tier_options *options) {
  if (device && device->backend != tier_default_device->backend) return false;
  if (options && (options->reverse || (options->exclusive && !scan) || options->init || options->custom ||
                  options->stream || !tier_has_plain_options(options) || tier_uses_reserved(options)))
    return false;
  const tier_method *method = tier_known_method(op, in->type, out->type);
  if (!method || !tier_are_plain_vectors(scan, in, out)) return false;
  return scan ? tier_cpu_scan_at_once(method, in->data, out->data, in->length, options && options->exclusive)
              : tier_cpu_reduce_at_once(method, in->data, out->data, in->length);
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
