/* Checks and times a job. The contenders take turns on one stream, and are timed by events. tierfold's output must
 * have the bits of its CPU back end, which the tests hold to the sequential definition. */
#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "job.h"

namespace {

constexpr size_t ARRAY_BYTES = (size_t{1} << 32) + 4096, MARK_BYTES = (size_t{1} << 30) + 4096;
constexpr size_t CUB_SCRATCH = size_t{1} << 28;

tier_device *device;
cub_context context;
arrays gpu;
int32_t *keys;
char *expected;
cudaEvent_t start, end;

/* Pinned memory on the host, which grows as the rows need. */
struct host_buffer {
  char *bytes;
  size_t size;

  char *with(size_t wanted) {
    if (wanted <= size) return bytes;
    must_cuda(cudaFreeHost(bytes));
    size = std::max(wanted + 4096, 2 * size);
    must_cuda(cudaMallocHost(&bytes, size));
    return bytes;
  }
} host_in, host_out, host_marks;

void copy(void *to, const void *from, size_t bytes) {
  must_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context.stream));
}

void run_ours(tier_device *on, const job &what, const arrays &at) {
  size_t in_size = tier_type_size(what.type), out_size = tier_type_size(what.out_type);
  tier_array in = tier_typed_vector(what.type, at.in, what.count);
  tier_array out = tier_typed_vector(what.out_type, at.out, what.scan ? what.count : at.segments);
  tier_options options = {};
  options.exclusive = what.exclusive;
  const int64_t shape[] = {what.batch, what.length, at.segments / what.batch};
  if (what.op == TIER_AFFINE) options.factors = tier_typed_vector(what.type, at.in + what.count * in_size, what.count);
  if (what.segments == cut::fixed) options.segment_length = what.length;
  if (what.segments == cut::offsets) options.offsets = tier_vector(at.marks, at.segments + 1);
  if (what.segments == cut::keys) options.keys = tier_vector(at.marks, what.count);
  if (what.segments == cut::columns) {
    options.axes = TIER_AXIS(1);
    in = tier_typed_strided(what.type, at.in, 3, shape, nullptr);
    if (what.scan) out = tier_typed_strided(what.out_type, at.out, 3, shape, nullptr);
    if (what.op == TIER_AFFINE)
      options.factors = tier_typed_strided(what.type, options.factors.data, 3, shape, nullptr);
  }
  if (!what.chunk) return must((what.scan ? tier_scan : tier_reduce)(on, what.op, in, out, &options));

  must(tier_stream_create(what.op, what.type, what.out_type, 0, nullptr, &options.stream));
  for (int64_t done = 0; done < what.count; done += what.chunk) {
    int64_t count = std::min(what.chunk, what.count - done);
    must(tier_scan(on, what.op, tier_typed_vector(what.type, at.in + done * in_size, count),
                   tier_typed_vector(what.out_type, at.out + done * out_size, count), &options));
  }
  tier_stream_destroy(options.stream);
}

/* A job's arrays on the GPU, and the bytes that it must read and write. */
struct prepared {
  arrays at;
  int64_t results;
  size_t moved;
};

/* Makes the inputs, and leaves the CPU's results in `expected`. */
prepared prepare(const job &what) {
  size_t in_size = tier_type_size(what.type), out_size = tier_type_size(what.out_type);
  int64_t inputs = what.count * (what.op == TIER_AFFINE ? 2 : 1);
  arrays at = {gpu.in + what.skew * in_size, gpu.out + (what.scan ? what.skew * out_size : 0), gpu.marks, 1};
  arrays host = {host_in.with(inputs * in_size), nullptr, nullptr, 1};
  fill_items(what.type, at.in, inputs, what.op == TIER_EXACT, context.stream);
  copy(host.in, at.in, inputs * in_size);

  size_t mark_bytes = 0;
  if (what.segments == cut::columns) {
    at.segments = what.count / what.length;
  } else if (what.segments != cut::none) { /* CUB takes a fixed length as offsets too */
    int64_t most = what.segments == cut::keys || what.length == PARETO ? what.count : what.count / what.length + 1;
    host.marks = reinterpret_cast<int32_t *>(host_marks.with((most + 1) * sizeof(int32_t)));
    at.segments = make_offsets(host.marks, what.count, what.length);
    copy(gpu.marks, host.marks, (at.segments + 1) * sizeof(int32_t));
    if (what.segments == cut::offsets) mark_bytes = at.segments * sizeof(int32_t);
  }
  if (what.segments == cut::keys) {
    offsets_to_keys(gpu.marks, at.segments, at.marks = keys, what.count, context.stream);
    copy(host.marks, keys, mark_bytes = what.count * sizeof(int32_t));
  }
  must_cuda(cudaStreamSynchronize(context.stream));

  host.segments = at.segments;
  int64_t results = what.scan ? what.count : at.segments;
  host.out = what.scan && in_size == out_size ? host.in : host_out.with(results * out_size);
  run_ours(nullptr, what, host);
  copy(expected, host.out, results * out_size);
  return {at, results, inputs * in_size + mark_bytes + results * out_size};
}

struct times {
  double median, spread;
};

/* After two rounds to warm up. */
std::vector<times> take_turns(const std::vector<contender> &contenders, int rounds) {
  std::vector<std::vector<double>> samples(contenders.size());
  for (int round = -2; round < rounds; round++)
    for (size_t i = 0; i < contenders.size(); i++) {
      float milliseconds = 0;
      must_cuda(cudaEventRecord(start, context.stream));
      contenders[i].run();
      must_cuda(cudaEventRecord(end, context.stream));
      must_cuda(cudaEventSynchronize(end));
      must_cuda(cudaEventElapsedTime(&milliseconds, start, end));
      if (round >= 0) samples[i].push_back(milliseconds * 1e3);
    }
  std::vector<times> found;
  for (auto &own : samples) found.push_back({median(own.data(), rounds), spread(own.data(), rounds)});
  return found;
}

std::vector<contender> peers_of(const job &what, const arrays &at) {
  if (what.chunk) {
    job whole = what;
    whole.chunk = 0;
    return {{"one call", [=] { run_ours(device, whole, at); }}};
  }
  if (what.op == TIER_AFFINE && what.segments != cut::none) {
    const char *factors = at.in + what.count * tier_type_size(what.type);
    return {{"a+b", [=] { add_arrays(what.type, at.in, factors, at.out, what.count, context.stream); }, false}};
  }
  std::vector<contender> peers = toolkit_cub(what, at, context);
#ifdef HAS_NEWEST_CUB
  for (const contender &peer : newest_cub(what, at, context)) peers.push_back(peer);
#endif
  return peers;
}

} // namespace

void must_cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(error));
  exit(EXIT_FAILURE);
}

bool start_races(int argc, char **argv) {
  tier_status status = tier_device_open("cuda", &device);
  if (status == TIER_ERROR_UNAVAILABLE) {
    printf("CUDA beside CUB: skipped: %s\n", tier_last_error());
    return false;
  }
  must(status);
  must_cuda(cudaStreamCreateWithFlags(&context.stream, cudaStreamNonBlocking));
  must(tier_device_set_gpu_stream(device, context.stream));
  for (char **array : {&gpu.in, &gpu.out, &expected}) must_cuda(cudaMalloc(array, ARRAY_BYTES));
  for (int32_t **array : {&gpu.marks, &keys}) must_cuda(cudaMalloc(array, MARK_BYTES));
  must_cuda(cudaMalloc(&context.scratch, context.scratch_bytes = CUB_SCRATCH));
  for (cudaEvent_t *event : {&start, &end}) must_cuda(cudaEventCreate(event));
  report_start(argc, argv, device);
  return true;
}

void race(const char *figure, const std::string &name, job what, target aim, double share) {
  auto wants_memory = [&] { return share && report_wants("%s against memory: %s", figure, name.c_str()); };
  auto wants_peers = [&] { return report_wants("%s: %s", figure, name.c_str()); };
  if (!wants_memory() && !wants_peers()) return;
  if (!what.out_type) what.out_type = what.op == TIER_ARGMAX ? TIER_I64 : what.type;
  const prepared ready = prepare(what);

  std::vector<contender> contenders = peers_of(what, ready.at);
  size_t peers = contenders.size();
  contenders.push_back({"tierfold", [&] { run_ours(device, what, ready.at); }});
  std::vector<bool> right;
  for (const contender &one : contenders) {
    must_cuda(cudaMemsetAsync(ready.at.out, 0xa5, ready.results * tier_type_size(what.out_type), context.stream));
    one.run();
    int64_t terms = right.size() < peers ? what.count : 0;
    right.push_back(!one.gives_results ||
                    same_results(what.out_type, expected, ready.at.out, ready.results, terms, context.stream));
  }

  int rounds = ready.moved < size_t{1} << 26 ? 101 : 11;
  std::vector<times> found = take_turns(contenders, rounds);
  must(tier_device_wait(device));
  /* Against memory each runs apart. Whoever followed a copy would pay for writing its bytes back from L2, and whoever
   * followed a slow peer for waking the host. */
  contender bound = {"a read", [&] { read_bytes(gpu.in, ready.moved, context.stream); }};
  if (what.scan) bound = {"a copy", [&] { copy(gpu.out, gpu.in, ready.moved / 2); }};
  times memory = take_turns({bound}, rounds)[0], ours = found.back();

  for (size_t i = 0; i < peers && wants_peers(); i++)
    report_row(contenders[i].name.c_str(), {ours.median, found[i].median, memory.median, ours.spread, found[i].spread},
               aim, right.back(), right[i]);
  if (!wants_memory()) return;
  ours = take_turns({contenders.back()}, rounds)[0];
  report_row(bound.name.c_str(), {ours.median, memory.median, memory.median, ours.spread, memory.spread}, {share, 0},
             right.back(), true);
}
