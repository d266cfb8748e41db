/* A row of the GPU benchmark, as tierfold and its peers are given it. */
#ifndef TIERFOLD_BENCH_GPU_JOB_H
#define TIERFOLD_BENCH_GPU_JOB_H

#include <functional>
#include <string>
#include <vector>

#include <cuda_runtime.h>

#include "report.h"

enum class cut { none, fixed, offsets, keys, columns };

struct job {
  bool scan;
  tier_op op;
  tier_type type;
  int64_t count;
  tier_type out_type = TIER_NO_TYPE; /* by default `type`, or i64 for argmax */
  int skew = 0;                      /* items from an aligned address to the start of each array */
  bool exclusive = false;
  cut segments = cut::none;
  int64_t length = 0; /* of a segment or a column, or PARETO */
  int64_t batch = 1;  /* matrices whose columns are the segments */
  int64_t chunk = 0;  /* if not 0, tierfold takes the items as a stream */
};

/* Where a job's arrays are. The factors of an affine scan follow its items. */
struct arrays {
  char *in, *out;
  int32_t *marks; /* offsets or keys */
  int64_t segments;
};

struct contender {
  std::string name;
  std::function<void()> run;
  bool gives_results = true; /* the same as tierfold's, up to rounding */
};

struct cub_context {
  void *scratch;
  size_t scratch_bytes;
  cudaStream_t stream;
};

/* The ways in which a release of CUB can do a job. cub.cu is compiled once for each. */
std::vector<contender> toolkit_cub(const job &what, const arrays &at, const cub_context &context);
std::vector<contender> newest_cub(const job &what, const arrays &at, const cub_context &context);

/* ---- race.cu ---- */

void must_cuda(cudaError_t error);

/* Returns false, after saying why, if there is no GPU. */
bool start_races(int argc, char **argv);

/* Checks and times a job, and reports it as "FIGURE: NAME" beside each CUB. With a `share`, it also reports it as
 * "FIGURE against memory: NAME", aiming at that share of the speed at which its bytes can be read or copied. */
void race(const char *figure, const std::string &name, job what, target aim, double share = 0);

/* ---- data.cu ---- */

/* Values in [-1, 1), or small integers; for an exact sum, spread over 20 decades. */
void fill_items(tier_type type, void *items, int64_t count, bool spread, cudaStream_t stream);
void offsets_to_keys(const int32_t *offsets, int64_t segments, int32_t *keys, int64_t count, cudaStream_t stream);
void add_arrays(tier_type type, const void *a, const void *b, void *sum, int64_t count, cudaStream_t stream);
void read_bytes(const void *bytes, size_t size, cudaStream_t stream);

/* Whether two arrays have the same bits, or with `terms`, are as near as sums of so many values in two orders. */
bool same_results(tier_type type, const void *a, const void *b, int64_t count, int64_t terms, cudaStream_t stream);

#endif
