/* Copies any range of packed bytes between two layouts. It keeps no state: a range finds its start by division and
 * bisection, and from there on whole repetitions are copied without either. */
#include "endpoints/datatype.h"
#include "endpoints/datatypes/runs.h"

enum {
  BATCH_BYTES = 2048,  /* of structs that are copied field by field: more saves calls, fewer stay in the cache */
  FEW_RUNS = 4,        /* an inner loop this short costs more to start than to run */
  BOUNCE_BYTES = 8192, /* between two irregular layouts: more saves seeking, fewer stay in the cache */
  DIRECT_BYTES = 256   /* a stretch in which both layouts are regular pays for finding it from this length on */
};

static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

static void move_strided(ep_direction way, char *spread, int64_t stride, char *packed, int64_t packed_stride,
                         int64_t size, int64_t count) {
  if (way == EP_PACK)
    ep_copy_strided(packed, packed_stride, spread, stride, size, count);
  else
    ep_copy_strided(spread, stride, packed, packed_stride, size, count);
}

static void move_repetitions(ep_direction way, const ep_piece *piece, char *first, char *packed, int64_t count);

/* The whole parts [part, end) of the repetition at `origin`. */
static void move_parts(ep_direction way, const ep_piece *piece, const ep_piece *part, const ep_piece *end, char *origin,
                       char *packed) {
  int64_t index = part - piece->parts;
  if (piece->sizes)
    ep_move_uneven(way, origin, piece->offsets + index, packed, piece->sizes + index, end - part);
  else if (piece->offsets)
    ep_move_listed(way, origin, piece->offsets + index, packed, part->size, end - part);
  else
    for (; part < end; packed += part->count * part->size, part++)
      move_repetitions(way, part, ep_offset(origin, part->offset), packed, part->count);
}

/* Whether it is quicker to take each run through many repetitions than each repetition through its runs. */
static bool is_tall(const ep_piece *piece, int64_t count) {
  if (piece->size > BATCH_BYTES / 4 || count <= piece->part_count) return false;
  for (const ep_piece *part = piece->parts; part < piece->parts + piece->part_count; part++)
    if (part->parts || part->count > FEW_RUNS) return false;
  return true;
}

static void move_repetitions(ep_direction way, const ep_piece *piece, char *first, char *packed, int64_t count) {
  int64_t size = piece->size, stride = piece->stride;
  if (!piece->parts) {
    move_strided(way, first, stride, packed, size, size, count);
    return;
  }
  const ep_piece *end = piece->parts + piece->part_count;
  if (!is_tall(piece, count)) {
    for (int64_t i = 0; i < count; i++)
      move_parts(way, piece, piece->parts, end, ep_offset(first, i * stride), packed + i * size);
    return;
  }
  int64_t batch = count * size <= BATCH_BYTES ? count : BATCH_BYTES / size;
  for (int64_t i = 0; i < count; i += batch)
    for (const ep_piece *part = piece->parts; part < end; part++)
      for (int64_t k = 0; k < part->count; k++)
        move_strided(way, ep_offset(first, i * stride + part->offset + k * part->stride), stride,
                     packed + i * size + part->start + k * part->size, size, part->size, least(batch, count - i));
}

/* The part that holds this packed byte of a repetition. */
static const ep_piece *part_at(const ep_piece *piece, int64_t byte) {
  const ep_piece *part = piece->parts;
  for (int left = piece->part_count; left > 1; left -= left / 2)
    if (part[left / 2].start <= byte) part += left / 2;
  return part;
}

static void move_range(ep_direction way, const ep_piece *piece, char *origin, char *packed, int64_t skip,
                       int64_t bytes);

/* A range within the repetition at `origin`. */
static void move_within(ep_direction way, const ep_piece *piece, char *origin, char *packed, int64_t skip,
                        int64_t bytes) {
  if (!piece->parts) {
    move_strided(way, ep_offset(origin, skip), 0, packed, 0, bytes, 1);
    return;
  }
  const ep_piece *head = part_at(piece, skip), *tail = part_at(piece, skip + bytes - 1);
  int64_t head_bytes = head == tail ? bytes : head[1].start - skip;
  move_range(way, head, origin, packed, skip - head->start, head_bytes);
  if (head == tail) return;
  move_parts(way, piece, head + 1, tail, origin, packed + head_bytes);
  move_range(way, tail, origin, packed + (tail->start - skip), 0, skip + bytes - tail->start);
}

/* `packed` has the `bytes` that follow the first `skip` of the piece. */
static void move_range(ep_direction way, const ep_piece *piece, char *origin, char *packed, int64_t skip,
                       int64_t bytes) {
  int64_t size = piece->size, stride = piece->stride;
  char *at = ep_offset(origin, piece->offset + skip / size * stride);
  skip %= size;
  if (skip) {
    int64_t head = least(bytes, size - skip);
    move_within(way, piece, at, packed, skip, head);
    at = ep_offset(at, stride);
    packed += head;
    bytes -= head;
  }
  int64_t whole = bytes / size, tail = bytes % size;
  if (whole) move_repetitions(way, piece, at, packed, whole);
  if (tail) move_within(way, piece, ep_offset(at, whole * stride), packed + whole * size, 0, tail);
}

/* The layout of all the items in a buffer that has a type. */
static ep_piece layout_of(const ep_buffer *buffer) {
  const ep_type *type = buffer->type;
  int64_t count = buffer->size <= type->size ? 1 : (buffer->size - 1) / type->size + 1;
  ep_piece layout = type->shape.layout;
  return ep_piece_repeat(&layout, count, type->extent) ? layout
                                                       : ep_piece_nest(&type->shape.layout, count, type->extent);
}

/* Runs of one size at even distances. */
typedef struct {
  char *first;
  int64_t size, count, stride;
} stretch;

/* The one that starts at this packed byte. From inside a run, it is the rest of that run. */
static stretch stretch_at(const ep_piece *piece, char *origin, int64_t byte) {
  int64_t index = byte / piece->size, skip = byte % piece->size;
  char *at = ep_offset(origin, piece->offset + index * piece->stride);
  if (piece->parts) {
    const ep_piece *part = part_at(piece, skip);
    return stretch_at(part, at, skip - part->start);
  }
  return (stretch){ep_offset(at, skip), piece->size - skip, skip ? 1 : piece->count - index, piece->stride};
}

/* The same bytes, or the first of them, as runs of `size`, which is no more than they have now. */
static stretch cut(stretch runs, int64_t size) {
  return runs.size == size ? runs : (stretch){runs.first, size, runs.size / size, size};
}

/* Copies straight across where both layouts are regular, and else through a small buffer. */
static void copy_between(const ep_buffer *to, const ep_buffer *from, int64_t offset, int64_t end) {
  ep_piece to_layout = layout_of(to), from_layout = layout_of(from);
  char bounce[BOUNCE_BYTES];
  bool bounced = true; /* a range may start, and a bounce may end, inside a run whose successors are regular */
  while (offset < end) {
    stretch target = stretch_at(&to_layout, to->base, offset), source = stretch_at(&from_layout, from->base, offset);
    int64_t size = least(least(target.size, source.size), end - offset);
    target = cut(target, size);
    source = cut(source, size);
    int64_t count = least(least(target.count, source.count), (end - offset) / size), bytes = count * size;
    bounced = !bounced && bytes < DIRECT_BYTES;
    if (bounced) {
      bytes = least(BOUNCE_BYTES, end - offset);
      move_range(EP_PACK, &from_layout, from->base, bounce, offset, bytes);
      move_range(EP_UNPACK, &to_layout, to->base, bounce, offset, bytes);
    } else {
      ep_copy_strided(target.first, target.stride, source.first, source.stride, size, count);
    }
    offset += bytes;
  }
}

void ep_copy_typed(const ep_buffer *to, const ep_buffer *from, int64_t offset, int64_t bytes) {
  if (to->type && from->type) {
    copy_between(to, from, offset, offset + bytes);
    return;
  }
  const ep_buffer *spread = to->type ? to : from, *packed = to->type ? from : to;
  ep_piece layout = layout_of(spread);
  move_range(to->type ? EP_UNPACK : EP_PACK, &layout, spread->base, ep_offset(packed->base, offset), offset, bytes);
}
