/* Finds where a shortcut's arrays lie, and makes its results. NumPy's arrays and PyTorch's plain tensors need no Python
 * code for that. Any other array is left to the opener in _shortcut.py. */
#include "operand.h"

#include <stdlib.h>

/* What PyTorch._introduce gives. */
enum {
  TENSOR,
  PARAMETER,
  TORCH_BOOL,
  INTERCEPTORS,
  FORWARD_AD,
  IS_GRAD_ENABLED,
  INCREMENT_VERSION,
  EMPTY_ON_CPU,
  EMPTY_ON_GPU,
  CURRENT_GPU,
  OPEN_GPU,
  PYTORCH_PARTS
};

/* What an opener gives. */
enum { LIBRARY, DTYPE, LOAN, DEVICE, QUEUE };

static PyObject *pytorch[PYTORCH_PARTS], *ndarray, *numpy_empty, *numpy_bool;
static PyObject *dtype_name, *empty_name, *lend_name, *level_name, *requires_grad_name, *is_neg_name, *is_conj_name;

/* Whether an answer, which it releases, is False or 0. */
static bool is_no(PyObject *answer) {
  const bool no = answer && PyObject_Not(answer) == 1;
  Py_XDECREF(answer);
  return no;
}

/* Likewise. An error gives LONG_MAX. */
static long to_long(PyObject *answer) {
  const long value = answer && PyLong_CheckExact(answer) ? PyLong_AsLong(answer) : LONG_MAX;
  Py_XDECREF(answer);
  return value;
}

/* Whether no mode, tracer or transform is waiting to see this thread's operations. */
static bool is_eager(void) {
  for (Py_ssize_t i = PyTuple_Size(pytorch[INTERCEPTORS]); i--;)
    if (!is_no(PyObject_CallNoArgs(PyTuple_GetItem(pytorch[INTERCEPTORS], i)))) return false;
  return to_long(PyObject_GetAttr(pytorch[FORWARD_AD], level_name)) < 0;
}

static bool needs_no_gradient(PyObject *x) {
  return is_no(PyObject_GetAttr(x, requires_grad_name)) ||
         (!PyErr_Occurred() && is_no(PyObject_CallNoArgs(pytorch[IS_GRAD_ENABLED])));
}

/* PyTorch refuses to describe a sparse, nested or batched tensor, but says nothing of a pending negation. */
static bool describe_plain_tensor(PyObject *x, DLTensor *tensor) {
  if (!Py_IS_TYPE(x, (PyTypeObject *)pytorch[TENSOR]) && !Py_IS_TYPE(x, (PyTypeObject *)pytorch[PARAMETER]))
    return false;
  return is_eager() && needs_no_gradient(x) && describe_tensor(x, tensor) &&
         is_no(PyObject_CallMethodObjArgs(x, is_neg_name, NULL)) &&
         (tensor->dtype.code != kDLComplex || is_no(PyObject_CallMethodObjArgs(x, is_conj_name, NULL)));
}

/* EMPTY_ON_GPU serves only the current one. */
static bool find_gpu(operand *found, PyObject *x, DLDevice gpu) {
  void *stream = NULL;
  PyObject *current = is_gpu(gpu) ? PyObject_CallNoArgs(pytorch[CURRENT_GPU]) : NULL;
  if (current && PyLong_AsLong(current) == gpu.device_id && find_current_stream(x, gpu, &stream))
    found->device = PyObject_CallFunctionObjArgs(pytorch[OPEN_GPU], current, NULL);
  found->queue = found->device ? PyLong_FromVoidPtr(stream) : NULL;
  Py_XDECREF(current);
  return found->queue;
}

static bool find_on_host(operand *found, PyObject *cpu) {
  found->device = Py_NewRef(cpu);
  found->queue = Py_NewRef(Py_None);
  return true;
}

static bool find_by_opener(operand *found, PyObject *opener) {
  PyObject *opened = opener == Py_None ? NULL : PyObject_CallFunctionObjArgs(opener, found->array, NULL);
  const bool is_known = opened && opened != Py_None;
  if (is_known) {
    found->library = Py_NewRef(PyTuple_GetItem(opened, LIBRARY));
    found->dtype = Py_NewRef(PyTuple_GetItem(opened, DTYPE));
    found->loan = Py_NewRef(PyTuple_GetItem(opened, LOAN));
    found->device = Py_NewRef(PyTuple_GetItem(opened, DEVICE));
    found->queue = Py_NewRef(PyTuple_GetItem(opened, QUEUE));
  }
  Py_XDECREF(opened);
  return is_known;
}

bool operand_find(operand *found, PyObject *array, PyObject *cpu, PyObject *opener) {
  *found = (operand){.array = array};
  DLTensor tensor;
  if (Py_IS_TYPE(array, (PyTypeObject *)ndarray) && find_on_host(found, cpu)) {
    found->kind = NDARRAY;
  } else if (describe_plain_tensor(array, &tensor) &&
             (tensor.device.device_type == kDLCPU ? find_on_host(found, cpu) : find_gpu(found, array, tensor.device))) {
    found->kind = PLAIN_TENSOR;
  } else {
    found->kind = OTHER_ARRAY;
    return !PyErr_Occurred() && find_by_opener(found, opener);
  }
  found->loan = Py_NewRef(array);
  found->dtype = PyObject_GetAttr(array, dtype_name);
  return found->dtype;
}

void operand_release(operand *found) {
  Py_XDECREF(found->library);
  Py_XDECREF(found->dtype);
  Py_XDECREF(found->loan);
  Py_XDECREF(found->device);
  Py_XDECREF(found->queue);
}

bool operand_is_beside(const operand *a, const operand *b) {
  return a->kind == b->kind && a->library == b->library && a->device == b->device;
}

bool operand_is_bool(const operand *found) { return found->dtype == numpy_bool || found->dtype == pytorch[TORCH_BOOL]; }

bool operand_note_write(const operand *found) {
  if (found->kind != PLAIN_TENSOR) return true;
  PyObject *answer = PyObject_CallFunction(pytorch[INCREMENT_VERSION], "[O]", found->array);
  Py_XDECREF(answer);
  return answer;
}

static PyObject *tuple_of(const int64_t *numbers, int count) {
  PyObject *tuple = PyTuple_New(count);
  for (int i = 0; tuple && i < count; i++) {
    PyObject *each = PyLong_FromLongLong(numbers[i]);
    if (!each || PyTuple_SetItem(tuple, i, each) != 0) Py_CLEAR(tuple);
  }
  return tuple;
}

/* Not by DLPack's allocator: a tensor from that cannot be resized, and record_stream on it does nothing. */
static PyObject *empty_tensor(bool on_gpu, int rank, const int64_t *shape, PyObject *sizes, PyObject *dtype) {
  int64_t strides[TIER_MAX_RANK];
  for (int d = rank - 1; d >= 0; d--) strides[d] = d == rank - 1 ? 1 : strides[d + 1] * shape[d + 1];
  PyObject *steps = tuple_of(strides, rank), *empty = pytorch[on_gpu ? EMPTY_ON_GPU : EMPTY_ON_CPU];
  PyObject *tensor = steps ? PyObject_CallFunctionObjArgs(empty, sizes, steps, dtype, NULL) : NULL;
  Py_XDECREF(steps);
  return tensor;
}

/* Whether strides fall from axis to axis; or say nothing, as where an array is broadcast. */
static bool suggest_row_major(int rank, const int64_t *shape, const int64_t *strides) {
  bool fall = true;
  for (int64_t d = 0, before = INT64_MAX; d < rank && rank > 1; d++) {
    if (shape[d] == 1) continue;
    if (!strides[d]) return true;
    fall &= llabs(strides[d]) <= before;
    before = llabs(strides[d]);
  }
  return fall;
}

/* Its axes lie in the order of the given strides, as those of NumPy's own results do. */
static PyObject *empty_ndarray(int rank, const int64_t *shape, const int64_t *like, PyObject *sizes, PyObject *dtype) {
  if (suggest_row_major(rank, shape, like)) return PyObject_CallFunctionObjArgs(numpy_empty, sizes, dtype, NULL);
  const long size = to_long(PyObject_GetAttrString(dtype, "itemsize"));
  int64_t strides[TIER_MAX_RANK];
  for (int d = 0; d < rank; d++) {
    strides[d] = size;
    for (int other = 0; other < rank; other++)
      if (llabs(like[other]) < llabs(like[d]) + (other > d)) strides[d] *= shape[other];
  }
  PyObject *steps = size == LONG_MAX ? NULL : tuple_of(strides, rank);
  PyObject *array = steps ? PyObject_CallFunction(ndarray, "OOOiO", sizes, dtype, Py_None, 0, steps) : NULL;
  Py_XDECREF(steps);
  return array;
}

PyObject *operand_empty(const operand *like, int rank, const int64_t *shape, const int64_t *strides, PyObject *item,
                        PyObject *dtype) {
  PyObject *sizes = tuple_of(shape, rank), *array = NULL;
  if (!sizes) return NULL;
  switch (like->kind) {
  case NDARRAY: array = empty_ndarray(rank, shape, strides, sizes, dtype); break;
  case PLAIN_TENSOR: array = empty_tensor(like->queue != Py_None, rank, shape, sizes, dtype); break;
  case OTHER_ARRAY: array = PyObject_CallMethodObjArgs(like->library, empty_name, like->array, sizes, item, NULL);
  }
  Py_DECREF(sizes);
  return array;
}

PyObject *operand_lend(const operand *like, PyObject *array) {
  return like->library ? PyObject_CallMethodObjArgs(like->library, lend_name, array, NULL) : Py_NewRef(array);
}

PyObject *introduce_pytorch(PyObject *module, PyObject *parts) {
  (void)module;
  if (PyTuple_Size(parts) != PYTORCH_PARTS) return PyErr_Format(PyExc_TypeError, "wrong number of arguments");
  for (int i = 0; i < PYTORCH_PARTS; i++)
    if (!pytorch[i]) pytorch[i] = Py_NewRef(PyTuple_GetItem(parts, i));
  Py_RETURN_NONE;
}

static bool intern(PyObject **name, const char *text) { return (*name = PyUnicode_InternFromString(text)) != NULL; }

bool prepare_operands(PyObject *numpy) {
  ndarray = PyObject_GetAttrString(numpy, "ndarray");
  numpy_empty = ndarray ? PyObject_GetAttrString(numpy, "empty") : NULL;
  numpy_bool = numpy_empty ? PyObject_CallMethod(numpy, "dtype", "s", "bool") : NULL;
  return numpy_bool && intern(&dtype_name, "dtype") && intern(&empty_name, "empty") && intern(&lend_name, "lend") &&
         intern(&level_name, "_current_level") && intern(&requires_grad_name, "requires_grad") &&
         intern(&is_neg_name, "is_neg") && intern(&is_conj_name, "is_conj");
}
