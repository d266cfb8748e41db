/* Chooses the kernel and the conversions that serve an operator on a pair of types. */
#include <math.h>

#include "core/convert.h"
#include "core/error.h"
#include "core/method.h"
#include "core/plan.h"

tier_method tier_methods[TIER_CUSTOM][TIER_OPAQUE][TIER_OPAQUE];

static bool is_unsigned(tier_type type) { return !tier_is_float(type) && !tier_is_signed(type); }

static bool finds_place(tier_op op) { return op == TIER_ARGMIN || op == TIER_ARGMAX; }

static bool finds_least(tier_op op) { return op == TIER_MIN || op == TIER_NANMIN || op == TIER_ARGMIN; }

/* The 32- or 64-bit type of the same kind. */
static tier_type widened(tier_type type, bool wide) {
  if (tier_is_float(type)) return wide ? TIER_F64 : TIER_F32;
  if (tier_is_signed(type)) return wide ? TIER_I64 : TIER_I32;
  return wide ? TIER_U64 : TIER_U32;
}

static tier_status check_types(tier_op op, tier_type in, tier_type out) {
  bool floats = tier_is_float(in);
  if (!tier_type_size(in) || !tier_type_size(out))
    return TIER_REFUSE("%s has type opaque, which only a custom operator takes; name its type with tier_typed_vector",
                       tier_type_size(in) ? "out" : "in");
  bool needs_integers = op == TIER_AND || op == TIER_OR || op == TIER_XOR;
  bool needs_floats = op == TIER_AFFINE || op == TIER_LOGADDEXP || op == TIER_EXACT;
  if (floats ? needs_integers : needs_floats)
    return TIER_REFUSE("op %s needs %s, but in has type %s", tier_op_name(op), floats ? "integers" : "floats",
                       tier_type_name(in));

  if (finds_place(op) || (op == TIER_MEAN && !floats)) {
    tier_type needed = op == TIER_MEAN ? TIER_F64 : TIER_I64;
    if (out == needed) return TIER_OK;
    return TIER_REFUSE("out has type %s, but op %s of %s gives %s", tier_type_name(out), tier_op_name(op),
                       tier_type_name(in), tier_type_name(needed));
  }
  if (op == TIER_EXACT && tier_type_size(out) < 4)
    return TIER_REFUSE("out has type %s, but op exact gives f32 or f64", tier_type_name(out));
  if (out == in || out == widened(in, true) || out == widened(in, tier_type_size(in) == 8)) return TIER_OK;
  return TIER_REFUSE("out has type %s, but needs the type of in, %s, or a wider 32- or 64-bit type of its kind",
                     tier_type_name(out), tier_type_name(in));
}

/* The 32-bit kernel of an operator, where it has two. */
static tier_kernel_id narrow_kernel(tier_op op, bool floats) {
  switch (op) {
  case TIER_SUM:
  case TIER_NANSUM:
  case TIER_MEAN: return floats ? TIER_KERNEL_sum_f32 : TIER_KERNEL_sum_u32;
  case TIER_PROD: return floats ? TIER_KERNEL_prod_f32 : TIER_KERNEL_prod_u32;
  case TIER_AND:
  case TIER_OR: return TIER_KERNEL_or_u32;
  case TIER_XOR: return TIER_KERNEL_xor_u32;
  case TIER_AFFINE: return TIER_KERNEL_affine_f32;
  case TIER_LOGADDEXP: return TIER_KERNEL_logaddexp_f32;
  default: return TIER_KERNEL_max_i32;
  }
}

/* Sets up keys such that the operator's winner has the largest one. */
static void choose_keys(tier_form *form, tier_op op, bool wide) {
  uint64_t sign = (uint64_t)1 << (wide ? 63 : 31);
  form->flip = (finds_least(op) ? sign | (sign - 1) : 0) ^ (is_unsigned(form->number_type) ? sign : 0);
  form->nan_key = op == TIER_NANMIN || op == TIER_NANMAX ? sign : sign - 1;
  if (tier_is_float(form->number_type)) form->lift = finds_place(op) ? TIER_LIFT_RANK : TIER_LIFT_KEY;
}

/* Makes an item of a value of the output's type. */
static void lift_value(const tier_plan *plan, uint64_t bits, tier_item *item) {
  const tier_form *form = &plan->job.form;
  bool wide = tier_size_of(form->number_type) == 8;
  tier_write_bits(item->bytes + (wide ? 8 : 4), wide ? 8 : 4, 0); /* an initial map's factor affects no output */
  if (wide)
    tier_write_bits(item->bytes, 8,
                    tier_lift64(form, form->lift, tier_widen64(form->out_type, form->number_type, bits)));
  else
    tier_write_bits(item->bytes, 4,
                    tier_lift32(form, form->lift, tier_widen32(form->out_type, form->number_type, (uint32_t)bits)));
}

/* The result of no items, as bits of the output's type. */
static uint64_t absent_bits(tier_op op, tier_type type) {
  bool least = finds_least(op);
  if (tier_is_float(type)) {
    double value = 0;
    if (op == TIER_PROD) value = 1;
    if (op == TIER_MIN) value = INFINITY;
    if (op == TIER_MAX || op == TIER_LOGADDEXP) value = -INFINITY;
    if (op == TIER_NANMIN || op == TIER_NANMAX) value = tier_nan_f64();
    return type == TIER_F64 ? tier_bits_f64(value) : tier_narrow32(type, tier_bits_f32((float)value));
  }
  uint64_t ones = UINT64_MAX >> (64 - 8 * tier_type_size(type));
  uint64_t largest = tier_is_signed(type) ? ones >> 1 : ones;
  if (least) return largest;
  if (op == TIER_MAX || op == TIER_NANMAX) return ones ^ largest;
  return op == TIER_AND ? ones : op == TIER_PROD;
}

static void choose_method(tier_plan *plan, tier_op op, tier_type in, tier_type out) {
  bool wide = tier_size_of(out) == 8 || op == TIER_EXACT;
  tier_type number = widened(finds_place(op) ? in : out, wide);
  bool floats = tier_is_float(number);
  tier_form *form = &plan->job.form;
  *form = (tier_form){.in_type = in, .number_type = number, .out_type = out, .averages = op == TIER_MEAN};
  form->lift = !floats ? TIER_LIFT_INTEGER : op == TIER_NANSUM ? TIER_LIFT_SKIP_NAN : TIER_LIFT_FLOAT;
  plan->item_size = (wide ? 8 : 4) * (op == TIER_AFFINE || finds_place(op) ? 2 : 1);
  plan->kernel = op == TIER_EXACT  ? TIER_KERNEL_EXACT
                 : finds_place(op) ? TIER_KERNEL_best
                                   : narrow_kernel(op, floats) + wide;
  if (op == TIER_AND) form->flip = UINT64_MAX;
  if (op != TIER_EXACT && narrow_kernel(op, floats) == TIER_KERNEL_max_i32) choose_keys(form, op, wide);

  form->lower = finds_place(op) ? TIER_LIFT_NONE : form->lift;

  bool plain = plan->item_size == (wide ? 8 : 4) && !form->flip && form->lift < TIER_LIFT_KEY;
  form->dense_in = plain && in == number && form->lift != TIER_LIFT_SKIP_NAN;
  form->dense_out = plain && out == number && !form->averages;

  if (finds_place(op))
    memcpy(plan->absent.bytes, &(tier_contender){INT64_MIN, TIER_NO_PLACE}, sizeof(tier_contender));
  else
    lift_value(plan, absent_bits(op, out), &plan->absent);
}

/* Of several threads that have just planned the same method, one writes it down. */
static void remember_method(tier_method *method, const tier_plan *plan) {
  uint8_t unknown = TIER_METHOD_UNKNOWN;
  if (!atomic_compare_exchange_strong(&method->state, &unknown, TIER_METHOD_BEING_WRITTEN)) return;
  memcpy(method->absent, plan->absent.bytes, (size_t)plan->item_size);
  method->form = plan->job.form;
  method->kernel = (uint8_t)plan->kernel;
  method->item_size = (uint8_t)plan->item_size;
  atomic_store_explicit(&method->state, TIER_METHOD_KNOWN, memory_order_release);
}

static tier_status plan_built_in(tier_plan *plan, tier_op op, tier_type in, tier_type out, const void *init) {
  const tier_method *known = tier_known_method(op, in, out);
  if (known) {
    memcpy(plan->absent.bytes, known->absent, sizeof known->absent);
    plan->job.form = known->form;
    plan->kernel = known->kernel;
    plan->item_size = known->item_size;
  } else {
    TIER_TRY(check_types(op, in, out));
    choose_method(plan, op, in, out);
    remember_method(&tier_methods[op][in][out], plan);
  }
  if (!init) return TIER_OK;
  if (finds_place(op) || op == TIER_MEAN)
    return TIER_REFUSE("options.init is given, but op %s takes no initial value", tier_op_name(op));
  uint64_t bits = 0;
  memcpy(&bits, init, tier_type_size(out));
  lift_value(plan, tier_read_bits(&bits, tier_size_of(out)), &plan->init);
  return TIER_OK;
}

static tier_status plan_custom(tier_plan *plan, tier_type in, tier_type out, const tier_options *options) {
  const tier_operator *custom = options->custom;
  if (!custom) return TIER_REFUSE("op is custom, but options.custom is null");
  if (custom->reserved[0] | custom->reserved[1] | custom->reserved[2])
    return TIER_REFUSE("options.custom->reserved is not zero: it is uninitialised, or meant for a later release");
  size_t size = custom->item_size;
  if (size < 1 || size > TIER_MAX_ITEM_SIZE)
    return TIER_REFUSE("options.custom->item_size is %zu, but must be 1 to %d", size, TIER_MAX_ITEM_SIZE);
  const tier_custom_kernels *kernels = custom->kernels;
  if (!kernels && !custom->combine) return TIER_REFUSE("options.custom->combine is null");
  if (kernels && kernels->abi != TIER_KERNEL_ABI)
    return TIER_REFUSE("options.custom was compiled with the headers of a later release");
  if (out != in)
    return TIER_REFUSE("out has type %s, but a custom operator needs the type of in, %s", tier_type_name(out),
                       tier_type_name(in));
  if (in != TIER_OPAQUE && tier_type_size(in) != size)
    return TIER_REFUSE("in has type %s, but options.custom->item_size is %zu", tier_type_name(in), size);

  plan->job.form = (tier_form){
      .in_type = TIER_OPAQUE, .number_type = TIER_OPAQUE, .out_type = TIER_OPAQUE, .dense_in = true, .dense_out = true};
  plan->kernel = TIER_KERNEL_CUSTOM;
  plan->item_size = (int)size;
  if (custom->absent)
    memcpy(plan->absent.bytes, custom->absent, size);
  else
    memset(plan->absent.bytes, 0, size);
  if (options->init) memcpy(plan->init.bytes, options->init, size);
  return TIER_OK;
}

tier_status tier_plan_operator(tier_plan *plan, tier_op op, tier_type in_type, tier_type out_type,
                               const tier_options *options) {
  if (!tier_op_name(op)) return TIER_REFUSE("op is %d, which is no operator", (int)op);
  if (!tier_type_name(in_type)) return TIER_REFUSE("in.type is %d, which is no type", (int)in_type);
  if (!tier_type_name(out_type)) return TIER_REFUSE("out.type is %d, which is no type", (int)out_type);
  plan->custom = options->custom;
  plan->carry = NULL;
  plan->exact = NULL;
  plan->adjoining = 0;
  plan->job.first = 0;
  plan->job.reverse = options->reverse;
  plan->job.has_init = options->init != NULL;
  if (op == TIER_CUSTOM) return plan_custom(plan, in_type, out_type, options);
  if (options->custom) return TIER_REFUSE("options.custom is given, but op is %s, not custom", tier_op_name(op));
  return plan_built_in(plan, op, in_type, out_type, options->init);
}

tier_status tier_check_options(const tier_options **options) {
  static const tier_options no_options;
  if (!*options) {
    *options = &no_options;
    return TIER_OK;
  }
  if (!tier_uses_reserved(*options)) return TIER_OK;
  return TIER_REFUSE("options.reserved is not zero: it is uninitialised, or meant for a later release");
}
