/* The structs that DLPack capsules hold, as major version 1 of its specification lays them out. */
#ifndef TIERFOLD_PYTHON_DLPACK_H
#define TIERFOLD_PYTHON_DLPACK_H

#include <stdint.h>

enum { DLPACK_MAJOR = 1, DLPACK_READ_ONLY = 1, DLPACK_COPIED = 2 };

/* The capsule "dltensor" starts with this. */
typedef struct dlpack_tensor {
  void *data;
  int32_t device_type, device_id;
  int32_t rank;
  uint8_t type_code, bits;
  uint16_t lanes;
  const int64_t *shape;
  const int64_t *strides; /* in items; NULL: row-major */
  uint64_t byte_offset;
} dlpack_tensor;

/* The capsule "dltensor_versioned". */
typedef struct dlpack_versioned {
  uint32_t major, minor;
  void *context;
  void (*deleter)(struct dlpack_versioned *);
  uint64_t flags;
  dlpack_tensor tensor;
} dlpack_versioned;

#endif
