/* Chooses the operator of the table that serves a tier_op on a pair of types, or checks a user's. */
#include <math.h>
#include <stdatomic.h>

#include "core/error.h"
#include "core/plan.h"
#include "ops/cast.h"

/* The part of a plan that depends only on the operator and the types. It is worked out once, to keep calls short. */
typedef struct method {
  const tier_definition *definition;
  uint64_t absent[2];
  tier_form form;
  uint8_t id, in_type, out_type;
  _Atomic uint8_t state;
} method;

enum { UNKNOWN, BEING_WRITTEN, KNOWN };

static method methods[TIER_LAST_OP + 1][TIER_LAST_TYPE + 1][TIER_LAST_TYPE + 1];

static const tier_definition exact_definition = {.in_size = 8,
                                                 .item_size = 8,
                                                 .out_size = 8,
                                                 .word_size = 8,
                                                 .only_reduces = true,
                                                 .commutes = true,
                                                 .regroups = true};
static const tier_definition callback_definition = {.in_alignment = 1, .out_alignment = 1, .word_size = 1};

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

static tier_operator_id operator_for(const tier_op_row *row, tier_type in) {
  return tier_is_complex(in) ? row->on_complex : tier_is_float(in) ? row->on_floats : row->on_integers;
}

/* The one type that an op gives for this input, or TIER_NO_TYPE if it has a choice. */
static tier_type only_result(const tier_op_row *row, tier_type in) {
  if (row->result == TIER_GIVES_INDEX || row->result == TIER_GIVES_COUNT) return TIER_I64;
  if (row->result == TIER_GIVES_TRUTH) return TIER_U8;
  if (tier_is_complex(in)) return row->result != TIER_GIVES_NORM ? in : in == TIER_C64 ? TIER_F32 : TIER_F64;
  return row->result == TIER_GIVES_MEAN && !tier_is_float(in) ? TIER_F64 : TIER_NO_TYPE;
}

static tier_status check_types(const tier_op_row *row, tier_type in, tier_type out) {
  if (in == TIER_OPAQUE || out == TIER_OPAQUE)
    return TIER_REFUSE("%s has type opaque, which only a custom operator takes; name its type with tier_typed_vector",
                       in == TIER_OPAQUE ? "in" : "out");
  if (operator_for(row, in) == TIER_ID_NONE)
    return TIER_REFUSE("op %s needs %s, but in has type %s", row->name,
                       row->on_floats == TIER_ID_NONE     ? "integers"
                       : row->on_integers == TIER_ID_NONE ? "floats"
                                                          : "real numbers",
                       tier_type_name(in));

  const tier_type needed = only_result(row, in);
  if (needed)
    return out == needed ? TIER_OK
                         : TIER_REFUSE("out has type %s, but op %s of %s gives %s", tier_type_name(out), row->name,
                                       tier_type_name(in), tier_type_name(needed));
  if (row->result == TIER_GIVES_EXACT)
    return out == TIER_F32 || out == TIER_F64
               ? TIER_OK
               : TIER_REFUSE("out has type %s, but op exact gives f32 or f64", tier_type_name(out));
  if (is_of_kind(in, out)) return TIER_OK;
  return TIER_REFUSE("out has type %s, but needs the type of in, %s, or a wider 32- or 64-bit type of its kind",
                     tier_type_name(out), tier_type_name(in == TIER_BOOL ? TIER_U8 : in));
}

static bool counts(const tier_op_row *row) {
  return row->result == TIER_GIVES_COUNT || row->result == TIER_GIVES_TRUTH;
}

/* `number` is the type that inputs are compared or counted in. */
static tier_form form_of(const tier_op_row *row, tier_type number) {
  const uint64_t sign = (uint64_t)1 << (8 * tier_size_of(number) - 1);
  tier_form form = {.flip = row->inverts ? sign | (sign - 1) : 0,
                    .kept = row->skips_nan ? tier_infinity_bits(number) : sign - 1,
                    .averages = row->result == TIER_GIVES_MEAN,
                    .skips_nan = row->skips_nan,
                    .squares = row->squares,
                    .roots = row->roots,
                    .takes_largest = row->takes_largest,
                    .tests = row->result == TIER_GIVES_TRUTH};
  if (form.tests) form.flip = row->inverts;
  if (!tier_is_float(number)) form.kept |= sign;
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

static void choose_complex_method(method *chosen, const tier_op_row *row, tier_type in) {
  const tier_type part = in == TIER_C64 ? TIER_F32 : TIER_F64;
  const uint64_t absent = absent_output(row, part);
  chosen->id = row->on_complex + (in == TIER_C128);
  chosen->form = form_of(row, part);
  chosen->absent[0] = chosen->absent[1] = in == TIER_C64 ? absent << 32 | absent : absent;
  chosen->in_type = chosen->out_type = TIER_OPAQUE;
}

static void choose_real_method(method *chosen, const tier_op_row *row, tier_type in, tier_type out) {
  const bool finds_place = row->result == TIER_GIVES_INDEX;
  const bool wide = tier_size_of((int)(finds_place || counts(row) ? in : out)) == 8;
  const tier_operator_id id = operator_for(row, in);
  chosen->id = id == TIER_ID_EXACT ? id : id + wide;
  chosen->form = form_of(row, counts(row) ? in : finds_place ? widened(in, true) : widened(out, wide));
  chosen->absent[0] = chosen->absent[1] = absent_output(row, out);
  const bool fills_width = !tier_is_float(out) && tier_size_of(in) == (wide ? 8 : 4);
  chosen->in_type = fills_width ? without_sign(in) : in;
  if (counts(row)) chosen->in_type = TIER_U8 + tier_low_bit(tier_size_of(in));
  chosen->out_type = without_sign(out);
}

static void choose_method(method *chosen, const tier_op_row *row, tier_type in, tier_type out) {
  if (tier_is_complex(in))
    choose_complex_method(chosen, row, in);
  else
    choose_real_method(chosen, row, in, out);
  chosen->definition = chosen->id == TIER_ID_EXACT ? &exact_definition : tier_built_in_definition(chosen->id);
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

static tier_status check_init(const tier_plan *plan, const tier_op_row *row, bool are_many, tier_type type,
                              tier_type out) {
  if ((row->result != TIER_GIVES_KIND && row->result != TIER_GIVES_EXACT) || row == &tier_op_rows[TIER_DOT])
    return TIER_REFUSE("options.%s is given, but op %s takes no initial value", are_many ? "inits" : "init", row->name);
  if (type == out || (tier_is_float(out) && type == widened(out, plan->definition->in_size == 8))) return TIER_OK;
  return TIER_REFUSE("options.%s must be the type of out, %s, or for floats that of the accumulator",
                     are_many ? "inits->type" : "init_type", tier_type_name(out));
}

static tier_status plan_built_in_init(tier_plan *plan, const tier_op_row *row, tier_type out,
                                      const tier_options *options) {
  const tier_type type = options->init_type ? options->init_type : out;
  TIER_TRY(check_init(plan, row, false, type, out));
  tier_value item;
  tier_item_of_init(plan, type, options->init, item.bytes);
  tier_plan_init(plan, item.bytes);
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
  memcpy(plan->empty.bytes, known->absent, sizeof known->absent);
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
  if (op < TIER_SUM || op > (tier_op)TIER_LAST_OP) return TIER_REFUSE("op is %d, which is no operator", (int)op);
  if (in_type < TIER_I8 || in_type > (tier_type)TIER_LAST_TYPE)
    return TIER_REFUSE("in.type is %d, which is no type", (int)in_type);
  if (out_type < TIER_I8 || out_type > (tier_type)TIER_LAST_TYPE)
    return TIER_REFUSE("out.type is %d, which is no type", (int)out_type);
  plan->carry = NULL;
  plan->exact = NULL;
  plan->wide = NULL;
  plan->adjoining = 0;
  plan->job.position = 0;
  plan->job.reverse = options->reverse;
  plan->job.has_init = false;
  if (op == TIER_CUSTOM) return plan_custom_call(plan, in_type, out_type, options);
  if (options->custom) return TIER_REFUSE("options.custom is given, but op is %s, not custom", tier_op_name(op));
  return plan_built_in(plan, op, in_type, out_type, options);
}

/* A masked input becomes the result of no items, which adds nothing. In a mean it becomes a NaN that is passed over. */
static void plan_filler(tier_plan *plan, tier_op op, tier_type out) {
  const tier_op_row *row = &tier_op_rows[op];
  const int size = plan->definition->in_size, part = tier_is_opaque(plan) ? size / 2 : size;
  tier_filler *filler = &plan->filler;
  *filler = (tier_filler){.is_nan = row->result == TIER_GIVES_MEAN};
  tier_form form = plan->job.form;
  if (filler->is_nan) form.kept = 0;
  if (!tier_is_opaque(plan)) tier_write_bits(filler->input, size, absent_output(row, out));
  if (filler->is_nan) tier_write_bits(filler->input, size, UINT64_MAX);
  if (op == TIER_AFFINE) tier_write_bits(filler->second, part, part == 8 ? tier_bits_f64(1) : tier_bits_f32(1));
  if (plan->definition->takes_places)
    memcpy(filler->item, (int64_t[]){INT64_MIN, INT64_MAX}, 2 * sizeof(int64_t));
  else if (plan->id != TIER_ID_EXACT)
    plan->definition->load(&form, filler->input, filler->second, filler->item);
}

static tier_status plan_mask(tier_plan *plan, tier_op op, tier_type in, tier_type out, const tier_options *options) {
  if (plan->job.verb != TIER_VERB_REDUCE) return TIER_REFUSE("options.where is only for reduce");
  if (plan->custom) return TIER_REFUSE("options.where is not for a custom operator, whose own load can mask");
  if (op == TIER_MEAN) { /* which then has to count */
    if (options->stream || tier_is_complex(in))
      return TIER_REFUSE("options.where is not for op mean %s: divide a sum by a count",
                         options->stream ? "in a stream" : "of complex numbers");
    TIER_TRY(plan_built_in(plan, TIER_NANMEAN, in, out, options));
    plan->job.form = form_of(&tier_op_rows[op], widened(out, out == TIER_F64));
  }
  plan_filler(plan, op, out);
  return TIER_OK;
}

static tier_status plan_inits(tier_plan *plan, tier_op op, tier_type out, const tier_options *options) {
  const tier_type type = options->inits->type;
  tier_view *inits = &plan->job.inits;
  if (options->init) return TIER_REFUSE("options may give only one of init and inits");
  if (plan->custom)
    TIER_TRY(check_custom_type("options.inits", type, plan->item_size));
  else
    TIER_TRY(check_init(plan, &tier_op_rows[op], true, type, out));
  inits->size = plan->custom ? plan->item_size : tier_size_of(type);
  inits->type = (int32_t)(tier_is_opaque(plan) ? TIER_OPAQUE : inits->size >= 4 ? without_sign(type) : type);
  return TIER_OK;
}

tier_status tier_plan_extras(tier_plan *plan, tier_op op, tier_type in_type, tier_type out_type,
                             const tier_options *options) {
  if (options->where) TIER_TRY(plan_mask(plan, op, in_type, out_type, options));
  if (options->inits) TIER_TRY(plan_inits(plan, op, out_type, options));
  if (options->ddof != 0 && tier_op_rows[op].on_floats != TIER_ID_float_moments32)
    return TIER_REFUSE("options.ddof is only for a variance or a standard deviation, not for op %s", tier_op_name(op));
  if (isnan(options->ddof)) return TIER_REFUSE("options.ddof is NaN");
  plan->job.form.ddof = options->ddof;
  return TIER_OK;
}

tier_status tier_check_options(const tier_options **options) {
  static const tier_options no_options;
  if (!*options) {
    *options = &no_options;
    return TIER_OK;
  }
  uint64_t any = 0;
  for (size_t i = 0; i < sizeof no_options.reserved / sizeof any; i++) any |= (*options)->reserved[i];
  return any ? TIER_REFUSE("options.reserved is not zero: it is uninitialised, or meant for a later release") : TIER_OK;
}
