/* Pins the layouts that users' programs have compiled in. */
#include <tierfold/endpoints.h>
#include <tierfold/endpoints/bridge.h>
#include <tierfold/kernels/gpu/args.h>
#include <tierfold/lockstep.h>
#include <tierfold/tierfold.h>

#define AT(type, member, offset) static_assert(offsetof(type, member) == (offset), #type "." #member " has moved")
#define SIZE(type, size) static_assert(sizeof(type) == (size), #type " has another size")

/* The public structs, which grow only into their reserved members. */
SIZE(tier_array, 48);
AT(tier_array, type, 16);
AT(tier_array, shape, 24);
AT(tier_array, strides, 32);
SIZE(tier_operator, 64);
AT(tier_operator, context, 16);
AT(tier_operator, kernels, 32);
SIZE(tier_options, 400);
AT(tier_options, reverse, 1);
AT(tier_options, init, 8);
AT(tier_options, axes, 16);
AT(tier_options, offsets, 32);
AT(tier_options, keys, 128);
AT(tier_options, out_count, 224);
AT(tier_options, factors, 272);
AT(tier_options, stream, 328);
SIZE(tier_lockstep_config, 80);
AT(tier_lockstep_config, wave_size, 24);
AT(tier_lockstep_config, recording, 40);

SIZE(tier_ep_status, 32);
AT(tier_ep_status, error, 8);
AT(tier_ep_status, private_bytes, 16);
SIZE(tier_ep_parent, 16);
SIZE(tier_ep_mpi_facts, 64);
AT(tier_ep_mpi_facts, tag_bound, 16);
AT(tier_ep_bridge, send, 48);
AT(tier_ep_bridge, abort, 88);

/* What operator.h compiles in. A change from here on needs a new TIER_KERNEL_ABI. */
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

static_assert(TIER_GPU_THREADS == 128 && TIER_FAN == 32 && TIER_MAX_TILE_LEVEL == 13, "a constant has changed");
SIZE(tier_gpu_fault, 32);
SIZE(tier_gpu_findings, 16);
AT(tier_gpu_control, findings, 128);
AT(tier_gpu_control, faults, 160);
SIZE(tier_tile_mark, 24);
AT(tier_column_pass, upward, 36);
AT(tier_gpu_args, fault, 24);
AT(tier_gpu_args, begin, 48);
AT(tier_gpu_args, tile_level, 72);
AT(tier_gpu_args, carry, 80);
AT(tier_gpu_args, pass, 112);
AT(tier_gpu_args, job, 184);
SIZE(tier_gpu_args, 1920);
