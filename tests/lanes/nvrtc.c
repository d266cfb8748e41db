/* The kernel headers compile under NVRTC, which has no C library. Compiling needs no GPU. */
#include <nvrtc.h>

#include "harness.h"

static void compile(const char *source) {
  nvrtcProgram program;
  const char *options[] = {"-I" INCLUDE_FOLDER, "-arch=compute_80", "--std=c++14"};
  assert_int_equal(nvrtcCreateProgram(&program, source, "kernel.cu", 0, NULL, NULL), NVRTC_SUCCESS);
  nvrtcResult result = nvrtcCompileProgram(program, COUNT_OF(options), options);
  size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  char *log = ALLOCATE(char, size + 1);
  nvrtcGetProgramLog(program, log);
  if (result != NVRTC_SUCCESS || strstr(log, "warning")) fail_msg("%.900s", log);
  free(log);
  nvrtcDestroyProgram(&program);
}

TEST(the_c_calls) {
  compile("#include <tierfold/block.h>\n"
          "#define TIER_NAME pairs\n"
          "#define TIER_TYPE float2\n"
          "#define TIER_COMBINE(a, b) make_float2(a.x + b.x, a.y + b.y)\n"
          "#include <tierfold/collectives.h>\n"
          "extern \"C\" __global__ void k(float *x, float2 *y, long long *n) {\n"
          "  x[0] = tier_block_reduce_range_sum_f32(tier_this_block(), x, *n);\n"
          "  y[1] = tier_warp_scan_pairs(tier_warp_group(32), *y).exclusive;\n"
          "  tier_atomic_max_i64(n, tier_warp_reduce_max_i32(tier_wave(), (int)*n));\n"
          "}\n");
}

TEST(the_classes) {
  compile("#include <tierfold/collectives.hpp>\n"
          "extern \"C\" __global__ void k(float *x) {\n"
          "  tierfold::BlockScan<float, 64>().InclusiveSum(x[threadIdx.x], x[threadIdx.x]);\n"
          "  x[0] = tierfold::WarpReduce<float>().ReduceMap([=](long long i) { return x[i] * x[i]; }, 1000);\n"
          "}\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(the_c_calls), cmocka_unit_test(the_classes)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
