/* Sees a DLPack capsule or a buffer as a tier_array, with no copy. */
#include "extension.h"

#include "dlpack.h"

static bool refuse(const char *message) {
  PyErr_SetString(PyExc_ValueError, message);
  return false;
}

static bool fits(int rank, int64_t item_size, tier_type type) {
  if (rank < 0 || rank > TIER_MAX_RANK) return refuse("an array has more than 32 dimensions");
  return (item_size && (size_t)item_size == tier_type_size(type)) || refuse("an array's items have the wrong size");
}

/* The capsule is borrowed, not consumed, so its own destructor frees the tensor. */
static const dlpack_tensor *tensor_in(PyObject *capsule, bool writable) {
  if (!PyCapsule_IsValid(capsule, "dltensor_versioned")) return PyCapsule_GetPointer(capsule, "dltensor");
  const dlpack_versioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
  if (managed->major != DLPACK_MAJOR)
    refuse("an array has a DLPack version other than 1");
  else if (writable && managed->flags & (DLPACK_READ_ONLY | DLPACK_COPIED))
    refuse("out is read-only");
  else
    return &managed->tensor;
  return NULL;
}

static bool read_capsule(view *loan, PyObject *capsule, bool writable) {
  const dlpack_tensor *tensor = tensor_in(capsule, writable);
  if (!tensor || !fits(tensor->rank, tensor->bits * tensor->lanes / 8, loan->array.type)) return false;
  loan->array.data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
  loan->rank = tensor->rank;
  int shift = __builtin_ctz(tensor->bits * tensor->lanes / 8);
  for (int d = loan->rank - 1; d >= 0; d--) {
    loan->shape[d] = tensor->shape[d];
    /* CuPy 14.2 divides a negative stride by the item's size as if it had no sign. Going through bytes restores it. */
    loan->strides[d] = tensor->strides ? (int64_t)((uint64_t)tensor->strides[d] << shift) >> shift : loan->count;
    loan->count *= loan->shape[d];
  }
  return true;
}

static bool read_buffer(view *loan) {
  const Py_buffer *buffer = &loan->buffer;
  if (!fits(buffer->ndim, buffer->itemsize, loan->array.type)) return false;
  int shift = __builtin_ctzll((uint64_t)buffer->itemsize);
  loan->array.data = buffer->buf;
  loan->rank = buffer->ndim;
  loan->count = buffer->len >> shift;
  for (int d = 0; d < loan->rank; d++) {
    loan->shape[d] = buffer->shape[d];
    loan->strides[d] = buffer->strides[d] >> shift;
    if (loan->count && loan->shape[d] > 1 && buffer->strides[d] & (buffer->itemsize - 1))
      return refuse("an array's strides are not whole items");
  }
  return true;
}

bool view_open(view *loan, PyObject *source, tier_type type, bool writable) {
  loan->array.type = type;
  loan->count = 1;
  loan->buffer.obj = NULL;
  if (PyCapsule_CheckExact(source)) {
    if (!read_capsule(loan, source, writable)) return false;
  } else {
    /* Asking for no format lets NumPy lend bfloat16, which has none. */
    if (PyObject_GetBuffer(source, &loan->buffer, writable ? PyBUF_STRIDED : PyBUF_STRIDED_RO) != 0) return false;
    if (!read_buffer(loan)) {
      view_close(loan);
      return false;
    }
  }
  /* The library plans a plain vector soonest. */
  loan->array = loan->rank <= 1 && view_is_dense(loan)
                    ? tier_typed_vector(type, loan->array.data, loan->count)
                    : tier_typed_strided(type, loan->array.data, loan->rank, loan->shape, loan->strides);
  return true;
}

void view_close(view *loan) {
  if (loan->buffer.obj) PyBuffer_Release(&loan->buffer);
}

bool view_is_dense(const view *loan) {
  int64_t step = 1;
  for (int d = loan->rank - 1; d >= 0; step *= loan->shape[d--])
    if (loan->shape[d] > 1 && loan->strides[d] != step) return false;
  return true;
}
