/* Instantiates the traced kernel from the library's own list of built-ins. */
#include "trace_kernels.h"

#include <stdio.h>

#include <tierfold/warp.h>

#define TIER_TEMPLATE "tierfold/trace_kernel.h"
#include <tierfold/detail/builtin_types.h>

static const struct {
  const char *name;
  const void *kernel;
} kernels[] = {
#define TRACE_TABLE
#define TIER_TEMPLATE "tierfold/trace_kernel.h"
#include <tierfold/detail/builtin_types.h>
};

const void *trace_kernel_for(tier_op op, tier_type type) {
  char name[32];
  snprintf(name, sizeof name, "%s_%s", tier_op_name(op), tier_type_name(type));
  for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
    if (strcmp(name, kernels[i].name) == 0) return kernels[i].kernel;
  return NULL;
}
