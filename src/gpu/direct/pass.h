/* How a team of the direct scan goes through its rows. */
#ifndef TIERFOLD_GPU_DIRECT_PASS_H
#define TIERFOLD_GPU_DIRECT_PASS_H

#include "gpu/direct/team.h"

typedef struct tier_pass {
  int top, done;   /* the first row, and the chunks of each row before these */
  int group, rank; /* this lane's: its row and chunk, counted from those */
  int groups, chunks;
} tier_pass;

/* For rows of so many chunks. */
TIER_DEVICE tier_pass tier_first_pass(int chunks) {
  const int level = tier_min_i32(tier_highest_lane(2 * (uint32_t)chunks - 1), TIER_TEAM_LEVEL);
  tier_pass pass = {0, 0, tier_thread() >> level, tier_thread() & ((1 << level) - 1), TIER_TEAM >> level, chunks};
  return pass;
}

TIER_DEVICE void tier_next_pass(tier_pass *pass) {
  pass->done += TIER_TEAM;
  if (pass->done < pass->chunks) return;
  pass->done = 0;
  pass->top += pass->groups;
}

TIER_DEVICE bool tier_is_in_rows(tier_pass pass, int rows) {
  return pass.top + pass.group < rows && pass.done + pass.rank < pass.chunks;
}

TIER_DEVICE int tier_chunk_of(tier_pass pass) { return (pass.top + pass.group) * pass.chunks + pass.done + pass.rank; }

#endif
