/* Pins what users' programs have compiled in from kernels/{table,job,carry}.h. A change here needs a new
 * TIER_KERNEL_ABI. */
#include <tierfold/kernels/job.h>
#include <tierfold/kernels/table.h>

#define AT(type, member, offset) static_assert(offsetof(type, member) == (offset), #type "." #member " has moved")
#define SIZE(type, size) static_assert(sizeof(type) == (size), #type " has another size")

static_assert(TIER_KERNEL_ABI == 1, "these layouts are those of ABI 1");
static_assert(TIER_CARRY_SLOTS == 127 && TIER_CUT_KEYS == 5 && TIER_ON_HIP == 2, "a constant has changed");

SIZE(tier_carry, 32);
AT(tier_carry, count, 16);
AT(tier_carry, has_init, 24);

AT(tier_batch, init, 16);
AT(tier_batch, absent, 24);
AT(tier_cpu_kernel, scan, 16);
SIZE(tier_cpu_kernel, 40);
AT(tier_gpu_kernel, launch, 8);
AT(tier_custom_kernels, cpu, 8);
AT(tier_custom_kernels, gpu, 24);

SIZE(tier_view, 528);
AT(tier_form, dense_out, 1);
AT(tier_segments, count, 24);
AT(tier_segments, out_count, 64);
AT(tier_job, has_init, 11);
AT(tier_job, form, 16);
AT(tier_job, segments, 48);
AT(tier_job, in, 120);
AT(tier_job, out, 648);
SIZE(tier_job, 1712);
