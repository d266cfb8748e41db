/* The peers that are loops, and the jobs that they contend at. Each may add in any order that it likes.
 * This is compiled once for each instruction set. */
#include <math.h>
#include <omp.h>

#include <tierfold/detail/arithmetic.h>

#include "support/definition.h"
#include "work.h"

#define LOOP static __attribute__((unused))

#define NAME f32
#define ITEM float
#define TOTAL float
#include "sums.h"
#define NAME f64
#define ITEM double
#define TOTAL double
#include "sums.h"
#define NAME bf16
#define ITEM uint16_t
#define TOTAL float
#define WIDEN(x) tier_from_bits_f32((uint32_t)(x) << 16)
#include "sums.h"
#define NAME u32
#define ITEM uint32_t
#define TOTAL uint32_t
#include "sums.h"
#define NAME i32
#define ITEM int32_t
#define TOTAL int64_t
#include "sums.h"
#define NAME u8
#define ITEM uint8_t
#define TOTAL uint32_t
#include "sums.h"
#define NAME u8_u64
#define ITEM uint8_t
#define TOTAL uint64_t
#include "sums.h"
#define NAME f32_f64
#define ITEM float
#define TOTAL double
#include "sums.h"

#define NAME f32
#define ITEM float
#include "maxima.h"
#define NAME f64
#define ITEM double
#include "maxima.h"
#define NAME i32
#define ITEM int32_t
#include "maxima.h"
#define NAME u8
#define ITEM uint8_t
#include "maxima.h"

#include "floats.h"

#define ANY_ORDER(run)                                                                                                 \
  {                                                                                                                    \
    { "vector loop", run }                                                                                             \
  }
#define PLAIN(run)                                                                                                     \
  {                                                                                                                    \
    { "plain loop", run }                                                                                              \
  }
#define BOTH_SCANS(name)                                                                                               \
  {                                                                                                                    \
    {"omp simd scan", simd_scan_##name}, { "plain loop", plain_scan_##name }                                           \
  }

// clang-format off
static const job vectors[] = {
  {"sum", "f32", false, TIER_SUM, TIER_F32, TIER_F32, in_order_f32, .peers = ANY_ORDER(vector_sum_f32)},
  {"scan", "f32", true, TIER_SUM, TIER_F32, TIER_F32, in_order_f32, .peers = BOTH_SCANS(f32)},
  {"sum", "f64", false, TIER_SUM, TIER_F64, TIER_F64, in_order_f64, .peers = ANY_ORDER(vector_sum_f64)},
  {"sum", "bf16 to f32", false, TIER_SUM, TIER_BF16, TIER_F32, in_order_bf16, .peers = ANY_ORDER(vector_sum_bf16)},
  {"sum", "u32", false, TIER_SUM, TIER_U32, TIER_U32, .peers = ANY_ORDER(vector_sum_u32)},
  {"sum", "i32 to i64", false, TIER_SUM, TIER_I32, TIER_I64, .peers = ANY_ORDER(vector_sum_i32)},
  {"sum", "u8 to u32", false, TIER_SUM, TIER_U8, TIER_U32, .peers = ANY_ORDER(vector_sum_u8)},
  {"scan", "f32 exclusive", true, TIER_SUM, TIER_F32, TIER_F32, in_order_f32,
   .peers = {{"omp simd scan", exclusive_scan}}, .exclusive = true},
  {"scan", "f64", true, TIER_SUM, TIER_F64, TIER_F64, in_order_f64, .peers = BOTH_SCANS(f64)},
  {"scan", "bf16 to f32", true, TIER_SUM, TIER_BF16, TIER_F32, in_order_bf16, .peers = BOTH_SCANS(bf16)},
  {"scan", "u32", true, TIER_SUM, TIER_U32, TIER_U32, .peers = BOTH_SCANS(u32)},
  {"scan", "i32 to i64", true, TIER_SUM, TIER_I32, TIER_I64, .peers = BOTH_SCANS(i32)},
  {"scan", "u8 to u32", true, TIER_SUM, TIER_U8, TIER_U32, .peers = BOTH_SCANS(u8)},
  {"scan", "u8 to u64", true, TIER_SUM, TIER_U8, TIER_U64, .peers = BOTH_SCANS(u8_u64)},
  {"scan", "f32 to f64", true, TIER_SUM, TIER_F32, TIER_F64, in_order_f32_f64, .peers = BOTH_SCANS(f32_f64)},
  {"maxima", "max f32", false, TIER_MAX, TIER_F32, TIER_F32, .peers = ANY_ORDER(vector_max_f32)},
  {"maxima", "max f64", false, TIER_MAX, TIER_F64, TIER_F64, .peers = ANY_ORDER(vector_max_f64)},
  {"maxima", "max i32", false, TIER_MAX, TIER_I32, TIER_I32, .peers = ANY_ORDER(vector_max_i32)},
  {"maxima", "max u8", false, TIER_MAX, TIER_U8, TIER_U8, .peers = ANY_ORDER(vector_max_u8)},
  {"maxima", "argmax f32", false, TIER_ARGMAX, TIER_F32, TIER_I64, .peers = ANY_ORDER(vector_argmax_f32)},
  {"maxima", "argmax i32", false, TIER_ARGMAX, TIER_I32, TIER_I64, .peers = ANY_ORDER(vector_argmax_i32)},
  {"other scans", "reverse sum f32", true, TIER_SUM, TIER_F32, TIER_F32, in_order_f32,
   .peers = PLAIN(reverse_scan), .reverse = true},
  {"other scans", "max f32", true, TIER_MAX, TIER_F32, TIER_F32, .peers = PLAIN(max_scan_f32)},
  {"other scans", "argmax f32", true, TIER_ARGMAX, TIER_F32, TIER_I64, .peers = PLAIN(argmax_scan_f32)},
  {"other scans", "affine f32", true, TIER_AFFINE, TIER_F32, TIER_F32, affine_in_order, .peers = PLAIN(affine_scan)},
  {"other scans", "logaddexp f32", true, TIER_LOGADDEXP, TIER_F32, TIER_F32, logaddexp_scan,
   .peers = PLAIN(logaddexp_scan), .is_rough = true},
  {0}};

#define STRING_(text) #text
#define STRING(text) STRING_(text)
#define F32_SUM(scan) NULL, NULL, scan, TIER_SUM, TIER_F32, TIER_F32, in_order_f32

const loops TIER_JOIN(loops_, ISA) = {
  STRING(ISA), vectors,
  .all_core_sum = {F32_SUM(false), .peers = {{"OpenMP", all_core_sum}}},
  .all_core_scan = {F32_SUM(true), .peers = {{"two-pass OpenMP", all_core_scan}}},
  .row_sums = {F32_SUM(false), .peers = {{"vector loop", vector_row_sums}, {"nested loop", plain_row_sums}}},
  .row_scans = {F32_SUM(true), .peers = {{"omp simd scan", simd_row_scans}, {"nested loop", plain_row_scans}}},
  .column_sums = {F32_SUM(false), .peers = ANY_ORDER(column_sums)},
  .column_scans = {F32_SUM(true), .peers = ANY_ORDER(column_scans)},
  .offset_sums = {F32_SUM(false), .peers = {{"nested loop", offset_sums}}},
  .exact_sum = {NULL, NULL, false, TIER_EXACT, TIER_F64, TIER_F64, wide_sum, .peers = PLAIN(plain_sum_f64)},
  .plain_sum = whole_sum, .read = read_items, .copy = copy_items, .all_core_read = all_core_read, .all_core_copy = all_core_copy,
  .sum_f32 = sum_of_f32, .scan_f32 = scan_from_f32};
// clang-format on
