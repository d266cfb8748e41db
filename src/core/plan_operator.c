/* Chooses the operator of the table that serves a tier_op on a pair of types, or checks a user's. */
#include <math.h>
#include <stdatomic.h>

#include "core/error.h"
#include "core/plan.h"
#include "ops/cast.h"

/* The part of a plan that depends only on the operator and the types. It is worked out once, to keep calls short. */
typedef struct method {
  const tier_definition *definition;
  uint64_t absent;
  tier_form form;
  uint8_t id, in_type, out_type;
  _Atomic uint8_t state;
} method;

enum { UNKNOWN, BEING_WRITTEN, KNOWN };

static method methods[TIER_CUSTOM][TIER_BOOL + 1][TIER_BOOL + 1];

static const tier_definition exact_definition = {
    .in_size = 8, .item_size = 8, .out_size = 8, .commutes = true, .regroups = true};
static const tier_definition callback_definition = {.in_alignment = 1, .out_alignment = 1};

/* The 32- or 64-bit type of the same kind. */
static tier_type widened(tier_type type, bool wide) {
  if (tier_is_float(type)) return wide ? TIER_F64 : TIER_F32;
  if (tier_is_signed(type)) return wide ? TIER_I64 : TIER_I32;
  return wide ? TIER_U64 : TIER_U32;
}

static tier_type without_sign(tier_type type) { return tier_is_signed(type) ? type - TIER_I8 + TIER_U8 : type; }

static bool is_of_kind(tier_type in, tier_type out) {
  if (in == TIER_BOOL) return is_of_kind(TIER_U8, out) || out == TIER_I32 || out == TIER_I64;
  return out == in || out == widened(in, true) || out == widened(in, tier_size_of(in) == 8);
}

static tier_status check_types(const tier_op_row *row, tier_type in, tier_type out) {
  const bool floats = tier_is_float(in);
  if (in == TIER_OPAQUE || out == TIER_OPAQUE)
    return TIER_REFUSE("%s has type opaque, which only a custom operator takes; name its type with tier_typed_vector",
                       in == TIER_OPAQUE ? "in" : "out");
  if ((floats ? row->on_floats : row->on_integers) == TIER_ID_NONE)
    return TIER_REFUSE("op %s needs %s, but in has type %s", row->name, floats ? "integers" : "floats",
                       tier_type_name(in));

  if (row->result == TIER_GIVES_INDEX || (row->result == TIER_GIVES_MEAN && !floats)) {
    const tier_type needed = row->result == TIER_GIVES_INDEX ? TIER_I64 : TIER_F64;
    if (out == needed) return TIER_OK;
    return TIER_REFUSE("out has type %s, but op %s of %s gives %s", tier_type_name(out), row->name, tier_type_name(in),
                       tier_type_name(needed));
  }
  if (row->result == TIER_GIVES_EXACT)
    return out == TIER_F32 || out == TIER_F64
               ? TIER_OK
               : TIER_REFUSE("out has type %s, but op exact gives f32 or f64", tier_type_name(out));
  if (is_of_kind(in, out)) return TIER_OK;
  return TIER_REFUSE("out has type %s, but needs the type of in, %s, or a wider 32- or 64-bit type of its kind",
                     tier_type_name(out), tier_type_name(in == TIER_BOOL ? TIER_U8 : in));
}

/* `number` is the type that inputs are compared in. */
static tier_form form_of(const tier_op_row *row, tier_type number) {
  const uint64_t sign = (uint64_t)1 << (8 * tier_size_of(number) - 1);
  tier_form form = {.flip = row->inverts ? sign | (sign - 1) : 0, .averages = row->result == TIER_GIVES_MEAN};
  if (!row->compares) return form;
  if (!tier_is_float(number) && !tier_is_signed(number)) form.flip ^= sign;
  form.nan_key = row->skips_nan ? sign : sign - 1;
  return form;
}

/* The result of no items, as an output that is yet to be narrowed to `type`. */
static uint64_t absent_output(const tier_op_row *row, tier_type type) {
  const double worst = row->inverts ? INFINITY : -INFINITY;
  const double values[] = {[TIER_ZERO] = 0, [TIER_ONE] = 1, [TIER_WORST] = worst, [TIER_NAN] = NAN};
  if (tier_is_float(type))
    return tier_cast(TIER_F64, type == TIER_F64 ? TIER_F64 : TIER_F32, tier_bits_f64(values[row->absent]));
  if (row->absent == TIER_ALL_ONES) return UINT64_MAX;
  return tier_saturate(type, row->absent == TIER_NAN ? worst : values[row->absent]);
}

static void choose_method(method *chosen, const tier_op_row *row, tier_type in, tier_type out) {
  const bool finds_place = row->result == TIER_GIVES_INDEX, wide = tier_size_of((int)(finds_place ? in : out)) == 8;
  const tier_operator_id id = tier_is_float(in) ? row->on_floats : row->on_integers;
  chosen->id = id == TIER_ID_EXACT ? id : id + wide;
  chosen->definition = id == TIER_ID_EXACT ? &exact_definition : tier_built_in_definition(chosen->id);
  chosen->form = form_of(row, finds_place ? widened(in, true) : widened(out, wide));
  chosen->absent = absent_output(row, out);
  const bool fills_width = !tier_is_float(out) && tier_size_of(in) == (wide ? 8 : 4);
  chosen->in_type = fills_width ? without_sign(in) : in;
  chosen->out_type = without_sign(out);
}

/* Of several threads that have just chosen the same method, one writes it down. */
TIER_OUTLINE tier_status learn_method(method *kept, method *chosen, tier_op op, tier_type in, tier_type out) {
  TIER_TRY(check_types(&tier_op_rows[op], in, out));
  choose_method(chosen, &tier_op_rows[op], in, out);
  uint8_t unknown = UNKNOWN;
  if (!atomic_compare_exchange_strong(&kept->state, &unknown, BEING_WRITTEN)) return TIER_OK;
  memcpy(kept, chosen, offsetof(method, state));
  atomic_store_explicit(&kept->state, KNOWN, memory_order_release);
  return TIER_OK;
}

void tier_plan_init(tier_plan *plan, const void *item) {
  plan->job.has_init = true;
  memcpy(plan->init.bytes, item, (size_t)plan->item_size);
  if (plan->id != TIER_ID_EXACT) tier_finish(plan, plan->init.bytes, 0, plan->empty.bytes);
}

static tier_status plan_built_in_init(tier_plan *plan, const tier_op_row *row, tier_type out,
                                      const tier_options *options) {
  if (row->result == TIER_GIVES_INDEX || row->result == TIER_GIVES_MEAN)
    return TIER_REFUSE("options.init is given, but op %s takes no initial value", row->name);
  const tier_type accumulator = widened(out, plan->definition->in_size == 8);
  const tier_type type = options->init_type ? options->init_type : out;
  if (type != out && (type != accumulator || !tier_is_float(type)))
    return TIER_REFUSE("options.init_type must be the type of out, %s, or for floats that of the accumulator",
                       tier_type_name(out));
  uint64_t given = 0;
  memcpy(&given, options->init, (size_t)tier_size_of(type));
  tier_value input, item;
  tier_write_bits(input.bytes, tier_size_of(accumulator), tier_cast(type, accumulator, given));
  if (plan->id != TIER_ID_EXACT) plan->definition->load(&plan->job.form, input.bytes, item.bytes);
  tier_plan_init(plan, plan->id == TIER_ID_EXACT ? input.bytes : item.bytes);
  return TIER_OK;
}

static tier_status plan_built_in(tier_plan *plan, tier_op op, tier_type in, tier_type out,
                                 const tier_options *options) {
  method *known = &methods[op][in][out], chosen;
  if (atomic_load_explicit(&known->state, memory_order_acquire) != KNOWN) {
    TIER_TRY(learn_method(known, &chosen, op, in, out));
    known = &chosen;
  }
  plan->id = known->id;
  plan->definition = known->definition;
  plan->item_size = known->definition->item_size;
  plan->custom = NULL;
  plan->side = NULL;
  memcpy(plan->empty.bytes, &known->absent, sizeof known->absent);
  tier_job *job = &plan->job;
  job->form = known->form;
  job->in.type = known->in_type;
  job->in.size = tier_size_of(in);
  job->out.type = known->out_type;
  job->out.size = tier_size_of(out);
  return options->init ? plan_built_in_init(plan, &tier_op_rows[op], out, options) : TIER_OK;
}

tier_status tier_plan_custom(tier_plan *plan, const tier_operator *custom) {
  if (!custom) return TIER_REFUSE("op is custom, but options.custom is null");
  if (custom->reserved[0] | custom->reserved[1] | custom->reserved[2])
    return TIER_REFUSE("options.custom->reserved is not zero: it is uninitialised, or meant for a later release");
  const size_t size = custom->item_size;
  if (size < 1 || size > TIER_MAX_ITEM_SIZE)
    return TIER_REFUSE("options.custom->item_size is %zu, but must be 1 to %d", size, TIER_MAX_ITEM_SIZE);
  const tier_user_kernels *kernels = custom->kernels;
  if (!kernels && !custom->combine) return TIER_REFUSE("options.custom->combine is null");
  if (kernels && kernels->release != TIER_RELEASE)
    return TIER_REFUSE("options.custom was compiled with the headers of another release: rebuild it with those of %s",
                       TIER_VERSION);
  plan->id = TIER_ID_CUSTOM;
  plan->custom = custom;
  plan->side = kernels ? kernels->sides[plan->job.reverse] : NULL;
  plan->definition = kernels ? plan->side->definition() : &callback_definition;
  if (kernels && (size_t)plan->definition->item_size != size)
    return TIER_REFUSE("options.custom->item_size is %zu, but its kernels were compiled for %d", size,
                       plan->definition->item_size);
  plan->item_size = (int)size;
  plan->job.form = (tier_form){0};
  plan->job.in.type = plan->job.out.type = TIER_OPAQUE;
  plan->job.in.size = kernels ? plan->definition->in_size : (int)size;
  plan->job.out.size = kernels ? plan->definition->out_size : (int)size;
  return TIER_OK;
}

static tier_status check_custom_type(const char *name, tier_type type, int size) {
  if (type == TIER_OPAQUE || tier_size_of(type) == size) return TIER_OK;
  return TIER_REFUSE("%s has type %s, but options.custom has an item_size of %d there", name, tier_type_name(type),
                     size);
}

static tier_status plan_custom_call(tier_plan *plan, tier_type in, tier_type out, const tier_options *options) {
  TIER_TRY(tier_plan_custom(plan, options->custom));
  if (!plan->side && out != in)
    return TIER_REFUSE("out has type %s, but a callback needs the type of in, %s", tier_type_name(out),
                       tier_type_name(in));
  TIER_TRY(check_custom_type("in", in, plan->job.in.size));
  TIER_TRY(check_custom_type("out", out, plan->job.out.size));
  if (options->init_type) return TIER_REFUSE("options.init_type is not for a custom operator, whose init is an item");
  if (options->init)
    tier_plan_init(plan, options->init);
  else if (options->custom->absent)
    memcpy(plan->empty.bytes, options->custom->absent, (size_t)plan->job.out.size);
  else
    memset(plan->empty.bytes, 0, (size_t)plan->job.out.size);
  return TIER_OK;
}

tier_status tier_plan_operator(tier_plan *plan, tier_op op, tier_type in_type, tier_type out_type,
                               const tier_options *options) {
  if (op < TIER_SUM || op > TIER_CUSTOM) return TIER_REFUSE("op is %d, which is no operator", (int)op);
  if (in_type < TIER_I8 || in_type > TIER_BOOL) return TIER_REFUSE("in.type is %d, which is no type", (int)in_type);
  if (out_type < TIER_I8 || out_type > TIER_BOOL) return TIER_REFUSE("out.type is %d, which is no type", (int)out_type);
  plan->carry = NULL;
  plan->exact = NULL;
  plan->adjoining = 0;
  plan->job.position = 0;
  plan->job.reverse = options->reverse;
  plan->job.has_init = false;
  if (op == TIER_CUSTOM) return plan_custom_call(plan, in_type, out_type, options);
  if (options->custom) return TIER_REFUSE("options.custom is given, but op is %s, not custom", tier_op_name(op));
  return plan_built_in(plan, op, in_type, out_type, options);
}

tier_status tier_check_options(const tier_options **options) {
  static const tier_options no_options;
  if (!*options) {
    *options = &no_options;
    return TIER_OK;
  }
  uint64_t any = (*options)->reserved_word;
  for (size_t i = 0; i < sizeof no_options.reserved / sizeof any; i++) any |= (*options)->reserved[i];
  return any ? TIER_REFUSE("options.reserved is not zero: it is uninitialised, or meant for a later release") : TIER_OK;
}
