/* What the kernel headers need of the C library, for NVRTC, which has none. The types are those of libcu++. */
#ifndef TIERFOLD_DETAIL_NVRTC_H
#define TIERFOLD_DETAIL_NVRTC_H

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef short int16_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
typedef long long int64_t;
typedef unsigned long long uint64_t;

#ifndef INT32_MAX
#define INT32_MAX 0x7fffffff
#define INT32_MIN (-INT32_MAX - 1)
#define UINT32_MAX 0xffffffffU
#define INT64_MAX 0x7fffffffffffffffLL
#define INT64_MIN (-INT64_MAX - 1)
#define UINT64_MAX 0xffffffffffffffffULL
#endif

#define __asm__ asm
#define __builtin_memcpy memcpy
#define __builtin_memset memset

#endif
