/* How a warp of a reduce goes through the segments of its window, a segment to a lane. Long ones among short ones wait
 * until there are enough of them to keep the lanes busy. */
#ifndef TIERFOLD_KERNELS_GPU_PARTS_AGENDA_H
#define TIERFOLD_KERNELS_GPU_PARTS_AGENDA_H

#include "windows.h"

enum { TIER_LISTED_HEADS = 512 };

/* A lane's segment. Its start counts from that of the window's first. */
typedef struct tier_entry {
  int start, length;
  int number; /* in the window; -1 if the lane has none */
} tier_entry;

/* A warp's shared memory. */
typedef struct tier_agenda_room {
  uint16_t starts[2 * TIER_WARP], lengths[2 * TIER_WARP], numbers[2 * TIER_WARP]; /* of those that wait */
  uint16_t heads[TIER_LISTED_HEADS];
} tier_agenda_room;

typedef struct tier_agenda {
  const tier_segments *segments;
  tier_agenda_room *room;
  int count, taken, waiting;
  int last_end;       /* of those taken */
  uint32_t origin;    /* the low bits of where the first starts */
  uint32_t next_edge; /* which is on its way */
} tier_agenda;

/* Lists the places in the window of the heads from number `first` on. */
TIER_DEVICE void tier_list_heads(const tier_segments *segments, int first, uint16_t *places) {
  int nth = segments->so_far - first;
  const bool has_some = nth > 0 && nth - tier_count_bits(segments->heads) < TIER_LISTED_HEADS;
  tier_meet_warp();
  TIER_GPU_UNROLL
  for (int half = 32; half >= 0; half -= 32) {
    TIER_NO_UNROLL
    for (uint32_t bits = has_some ? (uint32_t)(segments->heads >> half) : 0; bits;) {
      const int place = tier_highest_lane(bits);
      bits ^= 1U << place;
      if ((unsigned)--nth < TIER_LISTED_HEADS) places[nth] = (uint16_t)(64 * tier_lane_in_warp() + half + place);
    }
  }
  tier_meet_warp();
}

/* As tier_edge_of(), for the ends of the 32 segments from number `first`. It is called for each such in turn. */
TIER_DEVICE uint32_t tier_next_edges(const tier_job *job, const tier_segments *segments, int first,
                                     tier_agenda_room *room) {
  const int nth = first + tier_lane_in_warp();
  if (!tier_has_heads(&job->cuts)) return tier_given_edge(job, segments, tier_fewer(nth + 1, segments->count));
  if (!(first & (TIER_LISTED_HEADS - 1))) tier_list_heads(segments, first + 1, room->heads);
  return nth + 1 < segments->count ? (uint32_t)segments->start + room->heads[nth & (TIER_LISTED_HEADS - 1)]
                                   : (uint32_t)segments->end;
}

/* The window's next segments. The whole warp makes this call and the next two. */
TIER_DEVICE tier_entry tier_take_new(const tier_job *job, tier_agenda *agenda) {
  const int lane = tier_lane_in_warp(), number = agenda->taken + lane, end = (int)(agenda->next_edge - agenda->origin);
  const int left_end = tier_from_lane(end, lane - 1), start = lane ? left_end : agenda->last_end;
  const tier_entry none = {0, 0, -1}, own = {start, end - start, number};
  agenda->last_end = tier_from_lane(end, TIER_WARP - 1);
  agenda->taken += TIER_WARP;
  if (agenda->taken < agenda->count)
    agenda->next_edge = tier_next_edges(job, agenda->segments, agenda->taken, agenda->room);
  return number < agenda->count ? own : none;
}

/* Makes the segments of some lanes wait. Fewer than 32 may be waiting before. */
TIER_DEVICE void tier_put_off(tier_agenda *agenda, uint32_t lanes, tier_entry own) {
  const int lane = tier_lane_in_warp(), place = agenda->waiting + tier_count_lanes(lanes & ((1U << lane) - 1));
  if (lanes >> lane & 1) {
    agenda->room->starts[place] = (uint16_t)own.start;
    agenda->room->lengths[place] = (uint16_t)own.length;
    agenda->room->numbers[place] = (uint16_t)own.number;
  }
  agenda->waiting += tier_count_lanes(lanes);
}

TIER_DEVICE tier_entry tier_take_waiting(tier_agenda *agenda) {
  const int count = tier_fewer(agenda->waiting, TIER_WARP), place = agenda->waiting - count + tier_lane_in_warp();
  tier_entry own = {0, 0, -1};
  tier_meet_warp();
  if (tier_lane_in_warp() < count) {
    own.start = agenda->room->starts[place];
    own.length = agenda->room->lengths[place];
    own.number = agenda->room->numbers[place];
  }
  tier_meet_warp();
  agenda->waiting -= count;
  return own;
}

#endif
