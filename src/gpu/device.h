/* The launcher's own interfaces: a GPU handle, a call in progress on it, and the steps of that call. */
#ifndef TIERFOLD_GPU_DEVICE_H
#define TIERFOLD_GPU_DEVICE_H

#include <pthread.h>

#include <tierfold/lockstep.h>

#include "core/device.h"
#include "gpu/platform.h"

/* One allocation. It outlives its use, since a captured graph may still point to it. */
typedef struct tier_buffer {
  struct tier_buffer *older;
  void *address;
  size_t size;
} tier_buffer;

/* Calls on one queue run in order and can share scratch; calls on different queues cannot. */
typedef struct tier_scratch {
  struct tier_scratch *next;
  void *queue;
  tier_buffer *control, *totals, *plain;
} tier_scratch;

typedef struct tier_gpu {
  tier_device device;
  const tier_platform *platform;
  tier_platform_id id;
  int number;
  void *queue;
  tier_lockstep_config lockstep; /* the executor's queue */
  pthread_mutex_t mutex;         /* keeps the launches of one call together */
  tier_scratch *scratches;
  void *ending; /* pinned, for a long scan of a stream's chunk; each such call waits, so one is enough */
  char description[256];
} tier_gpu;

/* A host array's copy on the GPU. */
typedef struct tier_staged {
  void *address;
  tier_view host;
  int64_t count;
  bool is_output;
} tier_staged;

typedef struct tier_gpu_call {
  union {
    struct {
      tier_gpu_args common;
      unsigned char items[2 * TIER_MAX_ITEM_SIZE];
    };
    tier_exact_args exact;
  } args;
  tier_gpu *gpu;
  const tier_plan *plan;
  tier_scratch *scratch;
  void *state; /* a stream's new one on the GPU, or the handle's `ending` */
  bool waits;  /* for its result before it returns */
  int staged_count;
  tier_staged staged[6];
} tier_gpu_call;

/* ---- modules.c, lockstep.c ---- */

extern const tier_platform tier_lockstep_platform;
tier_status tier_load_platform(const char *name, const tier_platform **platform);

/* ---- device.c ---- */

/* Turns a platform's answer into a status. */
tier_status tier_gpu_check(const tier_gpu *gpu, const char *error);

/* Both copy on the handle's queue, and the second waits for it. */
tier_status tier_gpu_copy(const tier_gpu *gpu, void *to, const void *from, size_t size);
tier_status tier_gpu_copy_now(const tier_gpu *gpu, void *to, const void *from, size_t size);

/* ---- scratch.c ---- */

tier_status tier_gpu_allocate(const tier_gpu *gpu, void **address, size_t size, bool zeroed);

/* The scratch of the handle's queue, with its control block. */
tier_status tier_find_scratch(tier_gpu *gpu, tier_scratch **scratch);

/* Makes *buffer at least `size` bytes: a power of two of them if it starts as zeros. */
tier_status tier_reserve(const tier_gpu *gpu, tier_buffer **buffer, size_t size, bool zeroed);
void tier_free_scratches(tier_gpu *gpu);

/* Waits for the queue, and returns and clears the refusal that a kernel left in fault `which`. */
tier_status tier_collect_fault(const tier_gpu *gpu, const tier_scratch *scratch, int which);

/* ---- staging.c ---- */

/* Copies the job's host arrays to the GPU, and points the job at the copies. */
tier_status tier_stage_arrays(tier_gpu_call *call);

/* Frees the copies, after bringing the outputs back if `status` is TIER_OK. */
tier_status tier_unstage_arrays(tier_gpu_call *call, tier_status status);

/* ---- launch.c ---- */

typedef struct tier_quick_launch {
  const void *kernel;
  int64_t blocks;
  int threads;
  tier_long_args args; /* all but their ledger; most kernels take only the common ones */
} tier_quick_launch;

tier_status tier_launch_job(tier_gpu_call *call);

/* Runs the operator's tile kernel on the items [begin, end). */
tier_status tier_launch_range(tier_gpu_call *call, const tier_gpu_kernel *own, int64_t begin, int64_t end);
tier_status tier_launch_quick(tier_gpu_call *call, const tier_gpu_kernel *own, tier_quick_launch *quick);

/* ---- launch_chunk.c ---- */

tier_status tier_launch_chunk(tier_gpu_call *call, const tier_gpu_kernel *own);

/* A call's last step, so that one that fails anywhere leaves its stream as it was. */
tier_status tier_commit_state(const tier_gpu_call *call);

/* ---- launch_direct.c ---- */

/* Both return the direct kernel that can take the job, after setting the call's arguments for it, or NULL. The second
 * is for a pass over the caller's columns. */
const void *tier_plan_direct(tier_gpu_call *call);
const void *tier_plan_direct_columns(tier_gpu_call *call);

/* ---- launch_quick.c ---- */

/* Says whether a quick kernel that takes these types can read the input, and sets the type as which it does. */
bool tier_choose_quick_type(tier_form *form, uint32_t types);

/* Says whether a quick kernel can take the job. */
bool tier_plan_quick(const tier_gpu_call *call, tier_quick_launch *launch);

/* Plans a long scan of the job as if it were no stream's, if its arrays are items already. */
bool tier_plan_long_scan(const tier_gpu_call *call, tier_quick_launch *launch);

#endif
