/* Creating, feeding and merging streams. */
#include "core/stream.h"

#include <inttypes.h>
#include <stdlib.h>

#include "core/device.h"
#include "core/error.h"
#include "core/float_mode.h"

static bool is_exact(const tier_stream *stream) { return stream->op == TIER_EXACT; }

static size_t slot_bytes(const tier_plan *plan) { return TIER_CARRY_SLOTS * (size_t)plan->item_size; }

static tier_status check_start(tier_op op, int64_t position, const tier_options *options) {
  if (position < 0 || position > TIER_MAX_COUNT)
    return TIER_REFUSE("position is %" PRId64 ", but must be 0 to 2^61", position);
  if (position && options->init) return TIER_REFUSE("options.init is only for a stream whose position is 0");
  if (options->reverse && (op == TIER_ARGMIN || op == TIER_ARGMAX))
    return TIER_REFUSE("options.reverse is not for a stream of op %s: its indices would need the length",
                       tier_op_name(op));
  if (options->reverse && (position || op == TIER_MEAN || op == TIER_EXACT))
    return TIER_REFUSE("options.reverse is only for a stream that can scan, whose position is 0");
  return TIER_OK;
}

tier_status tier_stream_create(tier_op op, tier_type in_type, tier_type out_type, int64_t position,
                               const tier_options *options, tier_stream **stream) {
  if (!stream) return TIER_REFUSE("stream is null");
  TIER_TRY(tier_check_options(&options));
  TIER_TRY(check_start(op, position, options));
  tier_plan plan = {0};
  tier_float_mode mode = tier_enter_float_mode();
  tier_status status = tier_plan_operator(&plan, op, in_type, out_type, options);
  tier_leave_float_mode(mode);
  TIER_TRY(status);

  const size_t alignment = alignof(tier_stream);
  size_t size = (sizeof(tier_stream) + slot_bytes(&plan) + alignment - 1) / alignment * alignment;
  tier_stream *made = aligned_alloc(alignment, size);
  if (!made) return TIER_FAIL(TIER_ERROR_MEMORY, "no memory for a stream");
  memset(made, 0, size);
  made->plan = plan;
  made->op = op;
  made->in_type = in_type;
  made->out_type = out_type;
  if (plan.custom) {
    made->custom = *plan.custom;
    made->plan.custom = &made->custom;
  }
  made->carry = (tier_carry){made->slots, position, position};
  if (plan.job.has_init && is_exact(made)) {
    tier_exact_add(&made->exact, tier_read_bits(plan.init.bytes, 8));
    made->plan.job.has_init = false;
  }
  *stream = made;
  return TIER_OK;
}

void tier_stream_destroy(tier_stream *stream) { free(stream); }

int64_t tier_stream_position(const tier_stream *stream) { return stream ? stream->carry.count : 0; }

int tier_carry_block(const tier_carry *carry, int64_t position, int *slot) {
  int level = tier_block_level(position, carry->count - position);
  *slot = position >> level & 1 ? TIER_LEVELS + level : level;
  return level;
}

static void copy_operator(tier_plan *plan, const tier_plan *own) {
  enum { BUILT_IN_SIZE = 32 }; /* a copy of a constant size is far quicker */
  if (own->custom) {
    plan->init = own->init;
    plan->empty = own->empty;
  } else {
    memcpy(plan->init.bytes, own->init.bytes, BUILT_IN_SIZE);
    memcpy(plan->empty.bytes, own->empty.bytes, BUILT_IN_SIZE);
  }
  plan->id = own->id;
  plan->item_size = own->item_size;
  plan->definition = own->definition;
  plan->custom = own->custom;
  plan->side = own->side;
  plan->job.form = own->job.form;
  plan->job.in = own->job.in;
  plan->job.out = own->job.out;
  plan->job.reverse = own->job.reverse;
  plan->job.has_init = own->job.has_init;
}

/* A chunk may bring another build of the stream's operator, as for another device. */
static tier_status replace_custom(tier_plan *plan, const tier_plan *own, const tier_operator *custom) {
  if (own->custom) {
    TIER_TRY(tier_plan_custom(plan, custom));
    if (plan->item_size == own->item_size && plan->job.in.size == own->job.in.size &&
        plan->job.out.size == own->job.out.size)
      return TIER_OK;
  }
  return TIER_REFUSE("options.custom is not the operator of options.stream");
}

tier_status tier_plan_stream(tier_plan *plan, tier_op op, const tier_array *in, const tier_array *out,
                             const tier_options *options) {
  tier_stream *stream = options->stream;
  const tier_plan *own = &stream->plan;
  if (op != stream->op || in->type != stream->in_type || (out && out->type != stream->out_type))
    return TIER_REFUSE("%s does not match options.stream, which has op %s from type %s to %s",
                       op != stream->op              ? "op"
                       : in->type != stream->in_type ? "the type of in"
                                                     : "the type of out",
                       tier_op_name(stream->op), tier_type_name(stream->in_type), tier_type_name(stream->out_type));
  if (options->init) return TIER_REFUSE("options.init goes to tier_stream_create, not to each chunk");
  if (options->reverse && !own->job.reverse)
    return TIER_REFUSE("options.reverse is given, but options.stream was not created with it");
  if (plan->job.verb != TIER_VERB_SCAN && own->job.reverse)
    return TIER_REFUSE("options.stream is reverse, which is only for scan");
  if (out && stream->carry.start && !is_exact(stream))
    return TIER_REFUSE("out is given, but options.stream starts at position %" PRId64
                       ": it has no results until it is merged into one that starts at 0",
                       stream->carry.start);

  copy_operator(plan, own);
  if (options->custom) TIER_TRY(replace_custom(plan, own, options->custom));
  plan->job.position = stream->carry.count;
  plan->carry = is_exact(stream) ? NULL : &stream->carry;
  plan->exact = is_exact(stream) ? &stream->exact : NULL;
  plan->adjoining = out && (uintptr_t)out->data == stream->output_end ? own->adjoining : 0;
  return TIER_OK;
}

static tier_status check_room(const tier_stream *stream, int64_t more) {
  if (more <= TIER_MAX_COUNT - stream->carry.count) return TIER_OK;
  return TIER_REFUSE("the stream would overflow its limit of 2^61 items");
}

tier_status tier_feed_stream(tier_stream *stream, tier_device *device, const tier_plan *plan) {
  TIER_TRY(check_room(stream, plan->job.items));
  TIER_TRY(device->backend->run(device, plan));
  stream->carry.count = plan->job.position + plan->job.items;
  stream->plan.adjoining = plan->adjoining + plan->job.items;
  stream->output_end = (uintptr_t)plan->job.out.data + (uintptr_t)plan->job.items * (uintptr_t)plan->job.out.size;
  return TIER_OK;
}

static void push_blocks(const tier_plan *plan, tier_carry *carry, const tier_stream *from) {
  tier_float_mode mode = tier_enter_float_mode();
  while (carry->count < from->carry.count) {
    int slot;
    int level = tier_carry_block(&from->carry, carry->count, &slot);
    tier_push(plan, carry, level, tier_stream_slot(from, slot));
  }
  tier_leave_float_mode(mode);
}

static void take_init(tier_stream *stream, const tier_stream *from) {
  stream->plan.job.has_init = true;
  stream->plan.init = from->plan.init;
  stream->plan.empty = from->plan.empty;
}

static void prepend(tier_stream *stream, const tier_stream *before) {
  alignas(64) unsigned char slots[slot_bytes(&stream->plan)];
  memcpy(slots, before->slots, sizeof slots);
  tier_carry carry = before->carry;
  carry.slots = slots;
  push_blocks(&stream->plan, &carry, stream);
  memcpy(stream->slots, slots, sizeof slots);
  stream->carry = carry;
  stream->carry.slots = stream->slots;
  if (before->plan.job.has_init) take_init(stream, before);
}

tier_status tier_stream_merge(tier_stream *stream, const tier_stream *other) {
  if (!stream || !other) return TIER_REFUSE("%s is null", stream ? "other" : "stream");
  if (stream == other) return TIER_REFUSE("stream and other are the same stream");
  if (stream->op != other->op || stream->in_type != other->in_type || stream->out_type != other->out_type ||
      stream->plan.item_size != other->plan.item_size || stream->plan.job.reverse != other->plan.job.reverse)
    return TIER_REFUSE("stream and other differ in their op, their types or their direction");
  tier_carry *own = &stream->carry;
  const tier_carry *theirs = &other->carry;

  if (is_exact(stream)) {
    int64_t start = own->start < theirs->start ? own->start : theirs->start;
    TIER_TRY(check_room(stream, start - own->start + theirs->count - theirs->start));
    tier_exact_merge(&stream->exact, &other->exact);
    own->count += start - own->start + theirs->count - theirs->start;
    own->start = start;
  } else if (theirs->start == own->count && !other->plan.job.has_init) {
    push_blocks(&stream->plan, own, other);
  } else if (own->start == theirs->count && !stream->plan.job.has_init) {
    prepend(stream, other);
  } else if (theirs->start == own->count || own->start == theirs->count) {
    return TIER_REFUSE("the later of stream and other has an initial value");
  } else {
    return TIER_REFUSE("stream holds positions [%" PRId64 ", %" PRId64 ") and other [%" PRId64 ", %" PRId64
                       "): they are not neighbours",
                       own->start, own->count, theirs->start, theirs->count);
  }
  return TIER_OK;
}
