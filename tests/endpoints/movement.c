/* The collectives that only move data. A model says how many items go from each rank to each, and what they are. */
#include "suite.h"

typedef enum kind { BCAST, GATHER, SCATTER, ALLGATHER, ALLTOALL, KINDS } kind;

enum { GAP = -1, LONG_ITEMS = 40000 };

typedef struct trial {
  const member *me;
  kind kind;
  uint64_t seed;
  int count;
  bool varies;   /* the v form */
  bool by_bytes; /* Alltoallw */
  bool in_place, blocks;
  int root, root_side;
} trial;

/* The blocks of one buffer, with GAP between them and between the items of a spaced type. */
typedef struct blocks {
  int *data;
  size_t bytes;
  int number, step;
  int counts[MOST_RANKS], displs[MOST_RANKS], byte_displs[MOST_RANKS];
  tier_ep_datatype types[MOST_RANKS];
} blocks;

static int name_of(int side, int rank) { return side * MOST_RANKS + rank; }
static int own_name(const trial *it) { return name_of(it->me->side, it->me->rank); }
static int peer_name(const trial *it, int rank) { return name_of(it->me->is_inter ? !it->me->side : 0, rank); }
static bool is_root(const trial *it) { return own_name(it) == name_of(it->root_side, it->root); }
static bool faces_root(const trial *it) { return !it->me->is_inter || it->me->side != it->root_side; }

static int amount(const trial *it, int from, int to) {
  if (it->kind == ALLGATHER) to = 0;
  int key = it->in_place && it->kind == ALLTOALL ? from * to + from + to : from * 2 * MOST_RANKS + to;
  rng r = {mix(it->seed, key, 0, 0)};
  return !it->varies ? it->count : one_in(&r, 4) ? 0 : (int)random_below(&r, 2L * it->count + 1);
}

/* The block for the peer `rank`, or for the root if there is only one. */
static void fill(const trial *it, const blocks *buffer, int block, bool outgoing) {
  int peer = peer_name(it, buffer->number == 1 && it->kind < ALLGATHER && !is_root(it) ? it->root : block);
  if (!it->me->is_inter && it->kind == (outgoing ? GATHER : SCATTER)) peer = it->root;
  int from = outgoing ? own_name(it) : peer, to = outgoing ? peer : own_name(it);
  int first = (int)(mix(it->seed, from, it->kind == BCAST || it->kind == ALLGATHER ? 0 : to, 1) >> 40);
  for (int i = 0; i < buffer->counts[block]; i++)
    buffer->data[(ptrdiff_t)(buffer->displs[block] + i) * buffer->step] = first + i;
}

static blocks make_blocks(const trial *it, bool is_used, bool one_each, bool outgoing, tier_ep_datatype spaced,
                          rng *own) {
  blocks made = {.number = !is_used ? 0 : one_each ? it->me->peers : 1, .step = one_in(own, 4) ? 2 : 1};
  bool backwards = it->varies && one_in(own, 2);
  int end = 0;
  for (int i = 0; i < made.number; i++) {
    int block = backwards ? made.number - 1 - i : i;
    int peer = peer_name(it, one_each ? block : it->root);
    made.counts[block] = outgoing ? amount(it, own_name(it), peer) : amount(it, peer, own_name(it));
    made.displs[block] = end += it->varies && one_each ? (int)random_below(own, 3) : 0;
    made.byte_displs[block] = end * made.step * (int)sizeof(int);
    made.types[block] = made.step == 1 ? TIER_EP_INT : spaced;
    end += made.counts[block];
  }
  if (!is_used) return made; /* whose arguments must be ignored */
  made.bytes = (size_t)(end * made.step + 1) * sizeof(int);
  made.data = memset(allocate(made.bytes), GAP, made.bytes);
  return made;
}

static void call_collective(const trial *it, const void *from, const blocks *s, void *to, const blocks *r) {
  tier_ep_comm comm = it->me->comm;
  tier_ep_request request;
  int root = faces_root(it) ? it->root : is_root(it) ? TIER_EP_ROOT : TIER_EP_PROC_NULL;
  const blocks *only = is_root(it) ? s : r;
#define EVEN(buffer) (buffer)->counts[0], (buffer)->types[0]
#define UNEVEN(buffer) (buffer)->counts, (buffer)->displs, (buffer)->types[0]
#define MOVE(name, ...) COLLECTIVE(it->blocks, &request, name, __VA_ARGS__, comm)
  switch (it->varies ? KINDS + it->kind + it->by_bytes : it->kind) {
  case BCAST: MOVE(bcast, only->data, EVEN(only), root); break;
  case GATHER: MOVE(gather, from, EVEN(s), to, EVEN(r), root); break;
  case SCATTER: MOVE(scatter, from, EVEN(s), to, EVEN(r), root); break;
  case ALLGATHER: MOVE(allgather, from, EVEN(s), to, EVEN(r)); break;
  case ALLTOALL: MOVE(alltoall, from, EVEN(s), to, EVEN(r)); break;
  case KINDS + GATHER: MOVE(gatherv, from, EVEN(s), to, UNEVEN(r), root); break;
  case KINDS + SCATTER: MOVE(scatterv, from, UNEVEN(s), to, EVEN(r), root); break;
  case KINDS + ALLGATHER: MOVE(allgatherv, from, EVEN(s), to, UNEVEN(r)); break;
  case KINDS + ALLTOALL: MOVE(alltoallv, from, UNEVEN(s), to, UNEVEN(r)); break;
  default: MOVE(alltoallw, from, s->counts, s->byte_displs, s->types, to, r->counts, r->byte_displs, r->types);
  }
}

static trial draw_trial(member *me) {
  rng *r = &me->alike;
  trial it = {.me = me, .kind = random_below(r, KINDS)};
  it.seed = random_bits(r);
  int most = it.kind == BCAST ? 8 * LONG_ITEMS : 4 * LONG_ITEMS / (me->size + me->peers);
  it.count = (int)(one_in(r, 8) ? most - random_below(r, most / 2) : random_length(r, one_in(r, 2) ? 20 : most));
  it.varies = it.kind != BCAST && one_in(r, 2);
  it.by_bytes = it.kind == ALLTOALL && it.varies && one_in(r, 3);
  it.in_place = !me->is_inter && it.kind != BCAST && one_in(r, 3);
  it.blocks = one_in(r, 2);
  it.root_side = me->is_inter && one_in(r, 2);
  it.root = (int)random_below(r, it.root_side == me->side ? me->size : me->peers);
  return it;
}

void random_movement(member *me) {
  trial it = draw_trial(me);
  rng own = own_rng(me);
  doing("movement %d: count %d, varies %d, in place %d, blocks %d, root %d; rank %d of %d and %d, inter %d", it.kind,
        it.count, it.varies, it.in_place, it.blocks, it.root, me->rank, me->size, me->peers, me->is_inter);
  tier_ep_datatype spaced = spaced_type(TIER_EP_INT);
  bool all = it.kind >= ALLGATHER;
  bool sends = all || (it.kind == GATHER ? faces_root(&it) : is_root(&it));
  bool receives = all || (it.kind == GATHER ? is_root(&it) : faces_root(&it) && !(it.kind == BCAST && is_root(&it)));
  bool sends_in_place = it.in_place && (all || (it.kind == GATHER && is_root(&it)));
  bool receives_in_place = it.in_place && it.kind == SCATTER && is_root(&it);
  blocks out =
      make_blocks(&it, sends && !sends_in_place, it.kind == SCATTER || it.kind == ALLTOALL, true, spaced, &own);
  blocks in = make_blocks(&it, receives && !receives_in_place, all || it.kind == GATHER, false, spaced, &own);

  blocks expected = in;
  expected.data = memset(allocate(in.bytes), GAP, in.bytes);
  for (int i = 0; i < out.number; i++) fill(&it, &out, i, true);
  for (int i = 0; i < in.number; i++) {
    fill(&it, &expected, i, false);
    if (sends_in_place && (it.kind == ALLTOALL || i == me->rank)) fill(&it, &in, i, true);
  }
  call_collective(&it, sends_in_place ? TIER_EP_IN_PLACE : out.data, &out,
                  receives_in_place ? TIER_EP_IN_PLACE : in.data, &in);
  if (in.data) CHECK(memcmp(in.data, expected.data, in.bytes) == 0);
  free(out.data);
  free(in.data);
  free(expected.data);
  OK(tier_ep_type_free(&spaced));
}
