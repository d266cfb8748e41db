/* The calls on f16 and bf16, for warps or for blocks: those on f32, with each result rounded once. */
#ifndef TIERFOLD_DETAIL_HALF_CALLS_H
#define TIERFOLD_DETAIL_HALF_CALLS_H

#include "numbers.h"
#include "template.h"

#define TIER_ROUND_SCAN(T)                                                                                             \
  TIER_DEVICE tier_scan_##T tier_round_scan_##T(tier_scan_f32 scan) {                                                  \
    tier_scan_##T rounded = {tier_round_##T(scan.inclusive), tier_round_##T(scan.exclusive),                           \
                             tier_round_##T(scan.aggregate)};                                                          \
    return rounded;                                                                                                    \
  }
TIER_ROUND_SCAN(f16)
TIER_ROUND_SCAN(bf16)

#define TIER_HALF_SCANS(call, among, op, T)                                                                            \
  TIER_DEVICE tier_scan_##T call##_##op##_##T(among all, tier_##T x) {                                                 \
    return tier_round_scan_##T(call##_##op##_f32(all, tier_widen_##T(x)));                                             \
  }                                                                                                                    \
  TIER_DEVICE tier_scan_##T call##_from_##op##_##T(among all, tier_##T x, tier_##T init) {                             \
    return tier_round_scan_##T(call##_from_##op##_f32(all, tier_widen_##T(x), tier_widen_##T(init)));                  \
  }

#define TIER_HALF_OPERATOR(prefix, among, op, T)                                                                       \
  TIER_DEVICE tier_##T prefix##_reduce_##op##_##T(among all, tier_##T x) {                                             \
    return tier_round_##T(prefix##_reduce_##op##_f32(all, tier_widen_##T(x)));                                         \
  }                                                                                                                    \
  TIER_HALF_SCANS(prefix##_scan, among, op, T)                                                                         \
  TIER_HALF_SCANS(prefix##_scan_reverse, among, op, T)

#define TIER_HALF_CALLS(prefix, among, T)                                                                              \
  TIER_HALF_OPERATOR(prefix, among, sum, T)                                                                            \
  TIER_HALF_OPERATOR(prefix, among, prod, T)                                                                           \
  TIER_HALF_OPERATOR(prefix, among, min, T)                                                                            \
  TIER_HALF_OPERATOR(prefix, among, max, T)                                                                            \
  TIER_HALF_OPERATOR(prefix, among, nanmin, T)                                                                         \
  TIER_HALF_OPERATOR(prefix, among, nanmax, T)

#endif
