/* The rows of the CUDA benchmark, and what each aims at. Usage: bench_cuda [SUBSTRING] */
#include "job.h"

namespace {

constexpr int64_t GIB = int64_t{1} << 30, SEGMENTED = 1 << 26, MATRIX = 1 << 28;
constexpr tier_type TYPES[] = {TIER_F32, TIER_F64, TIER_I32, TIER_U8, TIER_F16, TIER_BF16};

/* The aim of every row that has no higher one. */
constexpr target NEAR = {0, 1.25};
constexpr double SEGMENTS_SHARE = 0.6;

int64_t one_gib_of(tier_type type) { return GIB / int64_t(tier_type_size(type)); }

std::string sized(const std::string &name, int64_t count) { return name + ", " + size_name(count); }

void vector_row(const char *figure, const std::string &name, const job &what) {
  bool is_plain = !what.skew && !what.out_type && what.op != TIER_NANSUM;
  bool is_large = is_plain && what.count == one_gib_of(what.type);
  target aim = NEAR;
  if (is_large && !what.scan) aim = {0, 1.02};
  if (is_plain && what.op == TIER_SUM && what.count <= 1 << 20) aim = {1.3, 0};
  double share = !is_large || !what.scan ? 0 : tier_type_size(what.type) < 4 ? 0.75 : 0.88;
  race(figure, sized(name, what.count), what, aim, share);
}

void size_rows(const char *figure, const std::string &name, job what) {
  for (int64_t count : {int64_t{1} << 8, int64_t{1} << 12, int64_t{1} << 16, int64_t{1} << 20, (int64_t{1} << 20) + 3,
                        int64_t{1} << 22, int64_t{1} << 24, one_gib_of(what.type)}) {
    what.count = count;
    vector_row(figure, name, what);
  }
}

void sum_rows(bool scan) {
  const char *figure = scan ? "GPU scan" : "GPU sum";
  for (tier_type type : TYPES) size_rows(figure, tier_type_name(type), {scan, TIER_SUM, type});
  for (int64_t count : {int64_t{1} << 26, (int64_t{1} << 28) + 77, GIB})
    vector_row(figure, "f32", {scan, TIER_SUM, TIER_F32, count});
  for (tier_type type : {TIER_F32, TIER_U8, TIER_BF16}) {
    job unaligned = {scan, TIER_SUM, type};
    unaligned.skew = 1;
    size_rows(figure, std::string("unaligned ") + tier_type_name(type), unaligned);
  }
  size_rows(figure, "i32 to i64", {scan, TIER_SUM, TIER_I32, 0, TIER_I64});
}

void other_operator_rows() {
  for (tier_op op : {TIER_MAX, TIER_ARGMAX})
    for (tier_type type : TYPES)
      size_rows(op == TIER_MAX ? "GPU max" : "GPU argmax", tier_type_name(type), {false, op, type});
  const char *figure = "GPU other operators";
  size_rows(figure, "min", {false, TIER_MIN, TIER_F32});
  size_rows(figure, "nansum", {false, TIER_NANSUM, TIER_F32});
  size_rows(figure, "max scan", {true, TIER_MAX, TIER_F32});
  job exclusive = {true, TIER_SUM, TIER_F32};
  exclusive.exclusive = true;
  size_rows(figure, "exclusive scan", exclusive);
  for (int64_t count : {1 << 12, 1 << 20, 1 << 27})
    race(figure, sized("affine scan", count), {true, TIER_AFFINE, TIER_F32, count}, NEAR);
  race(figure, sized("logaddexp scan", 1 << 26), {true, TIER_LOGADDEXP, TIER_F32, 1 << 26}, NEAR);
  for (tier_type type : {TIER_F32, TIER_F64})
    race("GPU exact sum", sized(tier_type_name(type), one_gib_of(type)), {false, TIER_EXACT, type, one_gib_of(type)},
         {0, 1.5});
}

void segment_row(bool scan, const std::string &name, job what, cut segments, int64_t length) {
  what.scan = scan;
  what.segments = segments;
  what.length = length;
  race(scan ? "GPU segmented scan" : "GPU segmented reduce", name, what, NEAR, SEGMENTS_SHARE);
}

void segment_rows(bool scan) {
  const job sums = {scan, TIER_SUM, TIER_F32, SEGMENTED}, matrix = {scan, TIER_SUM, TIER_F32, MATRIX};
  for (int64_t length : {4, 32, 100, 256, 4096, 10000, 1 << 20, 1 << 24, int{PARETO}})
    segment_row(scan, std::string("offsets ") + size_name(length) + " apart", sums, cut::offsets, length);
  for (int64_t length : {8, 4096, int{PARETO}})
    segment_row(scan, std::string("keys in runs of ") + size_name(length) + " items", sums, cut::keys, length);
  for (int64_t length : {16, 1 << 10, 1 << 14, 1 << 20}) {
    segment_row(scan, std::string("rows of ") + size_name(length) + " items", matrix, cut::fixed, length);
    segment_row(scan, std::string("columns of ") + size_name(length) + " items", matrix, cut::columns, length);
  }
  for (cut along : {cut::fixed, cut::columns}) {
    std::string lines = along == cut::fixed ? "rows" : "columns";
    segment_row(scan, "max of " + lines + " of 16384 items", {scan, TIER_MAX, TIER_F32, MATRIX}, along, 1 << 14);
    segment_row(scan, "bf16 " + lines + " of 16384 items", {scan, TIER_SUM, TIER_BF16, MATRIX}, along, 1 << 14);
  }
}

/* 8 x 1536 sequences of 4096. */
void recurrence_rows() {
  for (tier_type type : {TIER_F32, TIER_BF16})
    for (cut along : {cut::fixed, cut::columns}) {
      job what = {true, TIER_AFFINE, type, int64_t{8} * 1536 * 4096};
      what.segments = along;
      what.length = 4096;
      what.batch = 8;
      const std::string name = std::string(tier_type_name(type)) + (along == cut::fixed ? " rows" : " columns");
      race("GPU recurrence", name, what, {0, type == TIER_F32 ? 1.15 : along == cut::fixed ? 1.25 : 1.65});
    }
}

void stream_rows() {
  job stream = {true, TIER_SUM, TIER_F32, MATRIX};
  for (int64_t chunk : {1 << 26, 70000001}) {
    stream.chunk = chunk;
    race("GPU stream scan", std::string("2^28 in chunks of ") + size_name(chunk) + " items", stream, {});
  }
}

} // namespace

int main(int argc, char **argv) {
  if (!start_races(argc, argv)) return 77;
  for (bool scan : {false, true}) sum_rows(scan);
  other_operator_rows();
  for (bool scan : {false, true}) segment_rows(scan);
  recurrence_rows();
  stream_rows();
  return report_finish();
}
