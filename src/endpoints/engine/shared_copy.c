/* Two threads take pieces of a copy from its two ends, until they meet. An endpoint always starts at the same end
 * against the same partner, so a buffer that is used again is still in the cache that had it. */
#include "endpoints/engine/shared_copy.h"

#include "endpoints/engine/wake.h"

enum {
  SMALLEST_PIECE = 16384, /* taking a piece moves a cache line between cores */
  MOST_PIECES = 16,       /* more even out the two shares */
  WORTH_A_WAKE = 1 << 20  /* a shorter copy is over before a sleeper could join it */
};

typedef struct ep_shared_copy {
  ep_buffer to, from;
  int64_t bytes, piece;
  int pieces;
  bool helper_goes_backwards;
  atomic_int taken;
  atomic_bool helper_has_left;
} ep_shared_copy;

static void copy_pieces(ep_shared_copy *copy, bool backwards) {
  for (int mine = 0; copy->taken++ < copy->pieces; mine++) {
    int64_t offset = (backwards ? copy->pieces - 1 - mine : mine) * copy->piece, rest = copy->bytes - offset;
    ep_copy(copy->to, copy->from, offset, rest < copy->piece ? rest : copy->piece);
  }
}

void ep_share_copy(ep_buffer to, ep_buffer from, int64_t bytes, const ep_endpoint *self, ep_endpoint *other) {
  int64_t piece = (bytes / MOST_PIECES / SMALLEST_PIECE + 1) * SMALLEST_PIECE;
  ep_shared_copy copy = {to, from, bytes, piece, (int)((bytes + piece - 1) / piece), self < other, 0, false};
  ep_shared_copy *expected = NULL;
  if (copy.pieces < 2 || self == other || ep_cores_are_short() ||
      !atomic_compare_exchange_strong(&other->copy_to_share, &expected, &copy)) {
    ep_copy(to, from, 0, bytes);
    return;
  }
  if (bytes >= WORTH_A_WAKE) ep_notify(other);
  copy_pieces(&copy, !copy.helper_goes_backwards);
  expected = &copy;
  if (atomic_compare_exchange_strong(&other->copy_to_share, &expected, NULL)) return;
  for (unsigned turns = 0; !copy.helper_has_left;) ep_relax(&turns);
}

bool ep_help_copy(ep_endpoint *endpoint) {
  if (!atomic_load_explicit(&endpoint->copy_to_share, memory_order_relaxed)) return false;
  ep_shared_copy *copy = atomic_exchange(&endpoint->copy_to_share, NULL);
  if (!copy) return false;
  copy_pieces(copy, copy->helper_goes_backwards);
  copy->helper_has_left = true;
  return true;
}
