// half and bfloat16, vectors, and the intrinsics whose results are exact.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "show.cuh"

// Of either sign, from below the least half to above the largest.
__device__ float real(unsigned seed) {
  return __uint_as_float((mix(seed) & 0x807fffff) | (100 + mix(seed) % 45) << 23);
}

__global__ void halves() {
  float x = real(threadIdx.x), y = (int)mix(threadIdx.x + 999) * 0x1p-29F;
  half a = __float2half(x), b = y, c = __int2half_rn(threadIdx.x * 9 + 1);
  NOTE(a);
  NOTE(__half2float(a));
  NOTE(make_half2(__float2half_rd(x), __float2half_ru(x)));
  NOTE(__float2half_rz(x));
  NOTE(__double2half(1 + 0x1p-11 + (threadIdx.x - 9.0) * 0x1p-40));
  NOTE(make_half2(a + b, b * c));
  NOTE(make_half2(-b / c, __hfma(b, b, c)));
  NOTE(make_half2(__hmax(a, b), __habs(a)));
  NOTE((a < b) + 2 * __hge(a, c) + 4 * __hisinf(a) + 100 * __half2int_rn(b));
  half2 pair = __floats2half2_rn(y, 3 * y);
  NOTE(__hfma2(pair, __half2half2(b), __lowhigh2highlow(pair)));
  NOTE(__half22float2(__shfl_xor_sync(~0U, pair - __hneg2(pair), 1)));
}

__device__ __nv_bfloat162 counted;

__global__ void bfloats() {
  float x = real(threadIdx.x), y = real(threadIdx.x + 999);
  __nv_bfloat16 a = x, b = __float2bfloat16(y);
  NOTE(__bfloat16_as_ushort(a));
  NOTE(__halves2bfloat162(a * b, a - b));
  NOTE(__bfloat1622float2(__hmul2(__floats2bfloat162_rn(x, y), __bfloat162bfloat162(b))));
  NOTE((float)(a += b));
  if (threadIdx.x < 50) atomicAdd(&counted, __floats2bfloat162_rn(1, 2));
  __syncthreads();
  NOTE(counted);
}

__global__ void bits() {
  unsigned x = mix(threadIdx.x) >> threadIdx.x % 32, y = mix(x);
  unsigned long long wide = (unsigned long long)x * y;
  NOTE(__popc(x) + 100 * __clz(x) + 10000 * __ffs(x));
  NOTE(__popcll(wide) + 100 * __clzll(wide) + 10000 * __ffsll(wide));
  NOTE(__brev(x) + __brevll(wide));
  NOTE(__byte_perm(x, y, y & 0x7777));
  NOTE(__funnelshift_l(x, y, y % 50) ^ __funnelshift_rc(x, y, x % 50));
  NOTE(__funnelshift_r(x, y, y % 50) ^ __funnelshift_lc(x, y, x % 50));
  NOTE(__fns(y, x % 32, (int)(y % 7) - 3));
  NOTE(__mul24(x, y) ^ __umul24(y, y));
  NOTE(__mulhi(x, y) + __umulhi(y, y) + __umul64hi(wide, ~wide) + __mul64hi(wide, ~wide));
  NOTE(__sad(x, y, 3) + __usad(x, y, 4) + __rhadd(x, y) + __uhadd(x, y));
  NOTE(__dp4a((int)x, (int)y, 5) + __dp4a(x, y, 6U));
}

__global__ void floats() {
  float x = real(threadIdx.x), y = (threadIdx.x - 99.0F) / 4;
  NOTE(__float2int_rn(y) + 1000 * __float2int_rd(y));
  NOTE(make_uint2(__float2uint_ru(y), __float2int_rz(x * 1e6F)));
  NOTE(__fmaf_rn(x, y, __fsqrt_rn(fabsf(x))));
  NOTE(__saturatef(x) + __frcp_rn(x));
  NOTE(make_float2(min(x, y), max(x, NAN)));
  NOTE(min(threadIdx.x, -1) + max(3L, (long)y));
  NOTE(__hiloint2double(__double2loint(x), __double2hiint(x)));
  NOTE(fabsf(__expf(y / 9) * __fdividef(1, expf(y / 9)) - 1) < 1e-4F && fabsf(rsqrtf(4) - 0.5F) < 1e-6F);
  NOTE(sinpif(threadIdx.x + 0.5F) + cospif(threadIdx.x));
  NOTE(sizeof(float3) + 100 * alignof(float4) + 10000 * alignof(short2) + 100000 * alignof(uchar4) + alignof(double2));
}

int main() {
  RUN(halves, 1, 512);
  RUN(bfloats, 1, 512);
  RUN(bits, 1, 512);
  RUN(floats, 1, 512);
}
