/* The launcher's own interfaces: a GPU handle, a call in progress on it, and the steps of that call. */
#ifndef TIERFOLD_GPU_DEVICE_H
#define TIERFOLD_GPU_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include <tierfold/lockstep.h>

#include "core/device.h"
#include "core/layout.h"
#include "core/wide.h"
#include "gpu/platform.h"

/* One allocation. It is kept when a larger one replaces it, since freeing it would wait for the GPU. */
typedef struct tier_buffer {
  struct tier_buffer *older;
  void *address;
  size_t size;
} tier_buffer;

/* Memory for one call at a time: see scratch.c. */
typedef struct tier_scratch {
  struct tier_scratch *next;
  tier_buffer *control, *totals, *plain, *sorted, *dimensions;
  uint64_t queue_id; /* of its last call */
  void *mark;        /* after that call; NULL if that was captured */
  bool is_taken;     /* by a call in progress */
  bool is_captured;
  atomic_bool is_in_graph;
} tier_scratch;

enum { TIER_FAULT_SLOTS = 64 };

typedef struct tier_gpu {
  tier_device device;
  const tier_platform *platform;
  tier_platform_id id;
  int number, multiprocessors;
  void *_Atomic queue;
  tier_lockstep_config lockstep; /* the executor's queue */
  char description[256];

  pthread_mutex_t mutex; /* for the rest; it is never held while the GPU is waited for */
  uint64_t context;      /* that the rest belongs to */
  tier_scratch *scratches;
  tier_gpu_fault *faults;       /* pinned: where queued calls leave their refusals */
  struct tier_gpu *next_closed; /* of the closed handles that graphs still need */
} tier_gpu;

/* A host array's copy on the GPU. */
typedef struct tier_staged {
  void *address;
  char *data; /* on the host */
  int size, rank;
  bool is_output;
  tier_dimension dimensions[TIER_MAX_RANK + 3]; /* fastest first */
} tier_staged;

enum { TIER_MOST_STAGED = 12 };

typedef struct tier_gpu_call {
  /* An operator's kernels take the values that lie right before `args`, and perhaps some bytes after it. */
  alignas(64) char values[2 * TIER_MAX_ITEM_SIZE];
  tier_gpu_args args;
  char padding[64];
  tier_gpu *gpu;
  tier_visit visit;
  const tier_plan *plan;
  const tier_gpu_kernels *kernels;
  tier_scratch *scratch;                                   /* NULL until it needs some */
  bool follows;                                            /* its next launch, as a tier_launcher means it */
  bool waits;                                              /* for its result before it returns */
  tier_status (*commit)(const struct tier_gpu_call *call); /* NULL, or how it waits */
  int staged_count;
  tier_staged staged[TIER_MOST_STAGED];
  tier_dimension dimensions[TIER_MOST_DIMENSIONS]; /* of the job, once it is reshaped */
} tier_gpu_call;

/* ---- modules.c, lockstep.c ---- */

extern const tier_platform tier_lockstep_platform;
tier_status tier_load_platform(const char *name, const tier_platform **platform);

/* ---- device.c ---- */

/* Makes a call that has no plan: `steps` stage its arrays and launch its kernels, and this does the rest. */
tier_status tier_call_on_gpu(tier_device *device, tier_status (*steps)(tier_gpu_call *call, void *work), void *work);

/* Gives a call the plan's kernels and its job. */
tier_status tier_open_plan(tier_gpu_call *call, const tier_plan *plan);

/* A scan's lines with initial values of their own cannot share a tile, so those shorter than this are walked. */
enum { TIER_SHORTEST_OWN_TILE = 128 };

/* Turns a platform's answer into a status. */
tier_status tier_gpu_check(const tier_gpu *gpu, const char *error);

/* Both copy on the call's queue, and the second waits for it. */
tier_status tier_gpu_copy(const tier_gpu_call *call, void *to, const void *from, size_t size);
tier_status tier_gpu_copy_now(const tier_gpu_call *call, void *to, const void *from, size_t size);

/* ---- scratch.c ---- */

tier_status tier_gpu_allocate(const tier_gpu *gpu, void **address, size_t size, bool zeroed);

/* These give the call room for tickets and so many words of totals; plain bytes, for its kernels and for a partition;
 * its dimensions; and its refusal. */
tier_status tier_reserve_ledger(tier_gpu_call *call, int64_t words);
tier_status tier_reserve_plain(tier_gpu_call *call, size_t size, char **address);
tier_status tier_reserve_sorted(tier_gpu_call *call, size_t size, char **address);
tier_status tier_reserve_dimensions(tier_gpu_call *call);
tier_status tier_reserve_fault(tier_gpu_call *call);

/* Ends the call's use of its scratch, if it has any. `status` is the call's so far, and is passed on. */
tier_status tier_return_scratch(tier_gpu_call *call, tier_status status);

/* Both return and clear a refusal: that of a call that waits, or one of a queue that has been waited for. */
tier_status tier_collect_own_fault(const tier_gpu_call *call);
tier_status tier_collect_queued_fault(tier_gpu *gpu, const tier_visit *visit);

/* Frees what no graph needs, and says whether that was all. */
bool tier_free_scratches(tier_gpu *gpu, const tier_visit *visit);

/* ---- staging.c ---- */

typedef enum tier_role { TIER_INPUT, TIER_OUTPUT, TIER_PARTLY_WRITTEN } tier_role;

/* Copies an array to the GPU if it is on the host, and gives the layout the copy's address and strides. */
tier_status tier_stage_layout(tier_gpu_call *call, tier_layout *layout, tier_role role);

/* Copies the job's host arrays to the GPU, and points the job at the copies. */
tier_status tier_stage_arrays(tier_gpu_call *call);

/* Frees the copies, after bringing the outputs back if `status` is TIER_OK. */
tier_status tier_unstage_arrays(tier_gpu_call *call, tier_status status);

/* ---- shape.c ---- */

/* Lists the dimensions, fastest first, through which an index of that extent steps. Returns how many there are. */
int tier_list_dimensions(const tier_job *job, const tier_steps *steps, int64_t extent, tier_dimension *dimensions);

/* The same for an array's lines. */
int tier_list_lines(const tier_job *job, const tier_view *view, tier_dimension *dimensions);

/* The bits of the strides of some steps, from their dimension `first` on. */
uint64_t tier_stride_bits(const tier_job *job, const tier_steps *steps, int first);

/* Merges the inner index into the outer one; or all three into the items, with the lines as segments. */
void tier_merge_lines(tier_gpu_call *call);
void tier_merge_all(tier_gpu_call *call);

enum { TIER_SECTOR = 32 }; /* bytes that memory gives at the least */

/* How many indices apart the nearest neighbours in memory are, if that is more than 1; else 0. */
int64_t tier_period_of(const tier_job *job, const tier_steps *steps, int64_t extent);

/* Whether there is a second input that is not one constant. */
static inline bool tier_reads_second(const tier_job *job) {
  return job->second.data && !tier_is_constant(&job->second);
}

static inline int tier_ceil_log2(int64_t count) { return count > 1 ? tier_high_bit(count - 1) + 1 : 0; }

static inline int tier_at_least(int value, int least) { return value > least ? value : least; }
static inline int tier_at_most(int value, int most) { return value < most ? value : most; }

/* ---- moves.c ---- */

/* Says which inputs there are, for a kernel that stages none. It can read those of `narrowest` bytes on as chunks. */
void tier_plan_feeding(tier_gpu_args *args, int narrowest);

/* Sets the pitch, and how each array is staged, for the levels that `args` has. */
void tier_plan_staging(tier_gpu_args *args);

/* ---- dimensions.c ---- */

tier_divisor tier_divisor_of(int64_t count);

/* For an index that steps through some dimensions, fastest first, which it merges in place; and for elements of that
 * size. */
tier_narrow_steps tier_narrow_steps_of(tier_dimension *all, int count, int size);

/* Puts the job's dimensions where kernels will find them. */
tier_status tier_send_dimensions(tier_gpu_call *call);

/* ---- folding.c ---- */

/* How the lines of a job's input lie across one another, and across themselves. */
typedef struct tier_folding {
  int64_t length;  /* of the folds whose starts lie side by side; the whole line's if none do */
  int64_t columns; /* how many of those do */
  int64_t period;  /* how many items apart the neighbours within a fold are, if that is few and more than 1; else 0 */
} tier_folding;

tier_folding tier_find_folding(const tier_job *job);

/* From each place in the order of memory to the number of the fold there, among those of all lines. */
tier_narrow_steps tier_order_of_folds(const tier_job *job, int64_t length);

/* ---- route.c ---- */

typedef enum tier_schedule {
  TIER_DO_NOTHING,
  TIER_DO_TILES,
  TIER_DO_WINDOWS,
  TIER_DO_SURVEY, /* and then both of those */
  TIER_DO_CHUNK,  /* tiles, for a stream */
  TIER_DO_DIRECT,
  TIER_DO_FOLDS,
  TIER_DO_LINES,
  TIER_DO_WALK
} tier_schedule;

typedef struct tier_route {
  const char *name;
  tier_schedule schedule;
  bool is_vector; /* a scan of one dense line */
  bool is_flat;   /* the job's lines become segments of one */
  int column_level, strip_level, tile_level, line_level;
  int window_level, window_strip_level;
  int ahead;
  /* For a reduce that stages nothing: */
  bool is_fed, side_by_side;
  int crew_level, part_level;
  tier_folding folding;
} tier_route;

tier_route tier_choose_gpu_route(const tier_gpu_call *call);

/* ---- sizes.c ---- */

/* A window is two parts' worth of f32 at the most. */
enum { TIER_WINDOW_LEVEL = 12 };

/* Each sets a route's levels. Tiles are for `lines` of `length` items, which share one if they may. */
void tier_size_tiles(const tier_gpu_call *call, int64_t lines, int64_t length, bool may_share, tier_route *route);
void tier_size_columns(const tier_gpu_call *call, int64_t columns, bool may_share, tier_route *route);
void tier_size_exact_tiles(int64_t lines, int64_t length, tier_route *route);
void tier_size_windows(const tier_gpu_call *call, int64_t items, int64_t segments, int64_t least, tier_route *route);
void tier_size_survey(const tier_gpu_call *call, tier_route *route);

/* ---- direct_sizes.c ---- */

/* These leave the route as it is, and return false, where no sizes suit. So many `columns` lie side by side. */
bool tier_size_direct(const tier_gpu_call *call, int64_t columns, tier_folding folding, tier_route *route);
bool tier_size_folds(const tier_gpu_call *call, tier_folding folding, tier_route *route);

/* ---- direct.c ---- */

/* Whether the kernels of a reduce that stages nothing can find their way through the job's arrays. */
bool tier_fits_direct(const tier_job *job);

tier_status tier_run_direct(tier_gpu_call *call, const tier_route *route);

/* Leaves the totals of the folds' strips in the call's `totals`. */
tier_status tier_total_folds(tier_gpu_call *call, const tier_route *route);

/* ---- launch.c ---- */

tier_status tier_launch_job(tier_gpu_call *call);

/* Both launch a kernel with the call's arguments: one that serves every operator, and one of the call's own. */
tier_status tier_launch_shared(tier_gpu_call *call, const void *kernel, int64_t blocks);
tier_status tier_launch_own(tier_gpu_call *call, const void *kernel, int64_t blocks, uint32_t threads);

/* As the last, with other arguments. Like the call's, they have room around them. */
tier_status tier_launch_with(tier_gpu_call *call, const void *kernel, int64_t blocks, uint32_t threads, void *args);

tier_status tier_check_blocks(int64_t blocks);

/* Makes room for so many totals of `size` bytes in each column, and for those of their fans. */
tier_status tier_reserve_totals(tier_gpu_call *call, int64_t totals, int column_level, size_t size);

/* Both fill in the windows that `args` has room for, and list the segments that are longer than it allows. */
tier_status tier_survey_heads(tier_gpu_call *call);
tier_status tier_survey_offsets_of(tier_gpu_call *call);

/* ---- walk.c ---- */

tier_status tier_run_walk(tier_gpu_call *call);
tier_status tier_run_lines(tier_gpu_call *call);

/* ---- groups.c ---- */

/* Leaves the job with offsets, and with an order unless its input is sorted already. */
tier_status tier_partition_groups(tier_gpu_call *call);

/* ---- wide_copy.c ---- */

/* Gives the walk the GPU's copy of its stream's state, which is made or brought up to date if need be. */
tier_status tier_place_state(tier_gpu_call *call);
size_t tier_state_size(const tier_wide *wide);

/* ---- chunk.c ---- */

/* Gives the kernel of a stream's chunk its state, and room for what it adds. */
tier_status tier_send_state(tier_gpu_call *call);

/* A call's last step, so that one that fails anywhere leaves its stream as it was. It writes a reduce's result too. */
tier_status tier_commit_state(const tier_gpu_call *call);

#endif
