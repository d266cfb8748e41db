/* Sees a DLPack tensor or a buffer as a tier_array, with no copy. */
#include "extension.h"

static PyObject *exchange_name;

static bool refuse(const char *message) {
  PyErr_SetString(PyExc_ValueError, message);
  return false;
}

static bool fits(int rank, int64_t item_size, tier_type type) {
  if (rank < 0 || rank > TIER_MAX_RANK) return refuse("an array has more than 32 dimensions");
  return (item_size && (size_t)item_size == tier_type_size(type)) || refuse("an array's items have the wrong size");
}

static bool is_readable(DLPackVersion version) {
  return version.major == DLPACK_MAJOR_VERSION || refuse("an array has a DLPack version other than 1");
}

static bool read_tensor(view *loan, const DLTensor *tensor) {
  int item_size = tensor->dtype.bits * tensor->dtype.lanes / 8;
  if (!fits(tensor->ndim, item_size, loan->array.type)) return false;
  loan->array.data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
  loan->rank = tensor->ndim;
  int shift = __builtin_ctz(item_size);
  for (int d = loan->rank - 1; d >= 0; d--) {
    loan->shape[d] = tensor->shape[d];
    /* CuPy 14.2 divides a negative stride by the item's size as if it had no sign. Going through bytes restores it. */
    loan->strides[d] = tensor->strides ? (int64_t)((uint64_t)tensor->strides[d] << shift) >> shift : loan->count;
    loan->count *= loan->shape[d];
  }
  return true;
}

/* The capsule is borrowed, not consumed, so its own destructor frees the tensor. */
static bool read_capsule(view *loan, PyObject *capsule, bool writable) {
  if (!PyCapsule_IsValid(capsule, "dltensor_versioned")) {
    const DLManagedTensor *managed = PyCapsule_GetPointer(capsule, "dltensor");
    return managed && read_tensor(loan, &managed->dl_tensor);
  }
  const DLManagedTensorVersioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
  if (!is_readable(managed->version)) return false;
  if (writable && managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED))
    return refuse("out is read-only");
  return read_tensor(loan, &managed->dl_tensor);
}

/* DLPack lets a type's table be kept. Holding the type keeps another from having its address. */
static const DLPackExchangeAPI *exchange_of(PyObject *source) {
  static PyObject *last_type;
  static const DLPackExchangeAPI *last;
  if ((PyObject *)Py_TYPE(source) == last_type) return last;
  PyObject *capsule = PyObject_GetAttr((PyObject *)Py_TYPE(source), exchange_name);
  const DLPackExchangeAPI *exchange = capsule ? PyCapsule_GetPointer(capsule, "dlpack_exchange_api") : NULL;
  Py_XDECREF(capsule);
  if (!exchange || !is_readable(exchange->header.version)) return NULL;
  PyObject *old_type = last_type;
  last_type = Py_NewRef((PyObject *)Py_TYPE(source)), last = exchange;
  Py_XDECREF(old_type);
  return exchange;
}

bool describe_tensor(PyObject *source, DLTensor *tensor) {
  const DLPackExchangeAPI *exchange = exchange_of(source);
  return exchange && exchange->dltensor_from_py_object_no_sync(source, tensor) == 0;
}

bool find_current_stream(PyObject *source, DLDevice gpu, void **stream) {
  const DLPackExchangeAPI *exchange = exchange_of(source);
  return exchange && exchange->current_work_stream(gpu.device_type, gpu.device_id, stream) == 0;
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
  } else if (!PyObject_CheckBuffer(source)) {
    DLTensor tensor;
    if (!describe_tensor(source, &tensor) || !read_tensor(loan, &tensor)) return false;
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

bool view_open_pair(view *loan, PyObject *pair, bool writable) {
  if (!pair || pair == Py_None) {
    loan->array = (tier_array){0};
    loan->rank = 0;
    loan->buffer.obj = NULL;
    return true;
  }
  PyObject *source;
  int type;
  return PyArg_ParseTuple(pair, "Oi", &source, &type) && view_open(loan, source, type, writable);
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

bool prepare_views(void) { return (exchange_name = PyUnicode_InternFromString("__dlpack_c_exchange_api__")) != NULL; }
