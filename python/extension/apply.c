/* tier_apply, on arrays that the Python code has allocated. It takes tensors as they are, since a model makes many
 * small calls. _functions.py describes the arguments. */
#include "extension.h"

#include <tierfold/functions.h>

enum { DEVICE, QUEUE, FUNCTION, INPUTS, OUTPUTS, AXES, EPSILON, IGNORE_INDEX, ARGUMENTS };
enum { MOST_ARRAYS = 8 };

typedef struct open_arrays {
  int count;
  view views[MOST_ARRAYS];
  tier_array arrays[MOST_ARRAYS];
  DLDevice home; /* of the first tensor */
} open_arrays;

static tier_type type_of(DLDataType dtype) {
  if (dtype.lanes != 1) return TIER_NO_TYPE;
  if (dtype.code == kDLInt && dtype.bits == 64) return TIER_I64;
  if (dtype.code == kDLBfloat && dtype.bits == 16) return TIER_BF16;
  if (dtype.code != kDLFloat) return TIER_NO_TYPE;
  return dtype.bits == 16 ? TIER_F16 : dtype.bits == 32 ? TIER_F32 : dtype.bits == 64 ? TIER_F64 : TIER_NO_TYPE;
}

static bool are_together(DLDevice a, DLDevice b) {
  return is_gpu(a) == is_gpu(b) && (!is_gpu(a) || a.device_id == b.device_id);
}

static bool open_tensor(open_arrays *all, PyObject *source, bool writable) {
  DLTensor tensor;
  if (!describe_tensor(source, &tensor)) return false;
  if (!all->home.device_type) all->home = tensor.device;
  if (!type_of(tensor.dtype))
    return PyErr_Format(PyExc_TypeError, "a tensor must have floats of 16 to 64 bits, or for a target int64");
  if (!are_together(all->home, tensor.device))
    return PyErr_Format(PyExc_ValueError, "the tensors are on different devices");
  return view_open(&all->views[all->count], source, type_of(tensor.dtype), writable);
}

static bool open_list(open_arrays *all, PyObject *tuple, bool writable) {
  if (!PyTuple_Check(tuple) || PyTuple_Size(tuple) > MOST_ARRAYS - all->count)
    return PyErr_Format(PyExc_TypeError, "inputs and outputs must be tuples, of at most %d arrays in all", MOST_ARRAYS);
  for (Py_ssize_t i = 0; i < PyTuple_Size(tuple); i++) {
    PyObject *each = PyTuple_GetItem(tuple, i);
    view *loan = &all->views[all->count];
    const bool is_pair = each == Py_None || PyTuple_CheckExact(each);
    if (!(is_pair ? view_open_pair(loan, each, writable) : open_tensor(all, each, writable))) return false;
    all->arrays[all->count++] = loan->array;
  }
  return true;
}

static bool read_options(PyObject *const *arguments, tier_apply_options *options) {
  options->axes = PyLong_AsUnsignedLongLong(arguments[AXES]);
  if (!PyErr_Occurred()) options->epsilon = PyFloat_AsDouble(arguments[EPSILON]);
  options->has_ignore_index = arguments[IGNORE_INDEX] != Py_None;
  if (options->has_ignore_index && !PyErr_Occurred())
    options->ignore_index = PyLong_AsLongLong(arguments[IGNORE_INDEX]);
  return !PyErr_Occurred();
}

static bool call(PyObject *const *arguments, const open_arrays *all, int input_count) {
  tier_apply_options options = {0};
  const long function = PyLong_AsLong(arguments[FUNCTION]);
  if (PyErr_Occurred() || !read_options(arguments, &options)) return false;
  handle *borrowed = borrow_handle(arguments[DEVICE], arguments[QUEUE]);
  if (!borrowed) return false;
  PyThreadState *thread = PyEval_SaveThread();
  const tier_status status = tier_apply(borrowed->device, (tier_function)function, all->arrays, input_count,
                                        all->arrays + input_count, all->count - input_count, &options);
  PyEval_RestoreThread(thread);
  return_handle(borrowed);
  return succeeded(status);
}

static PyObject *apply(PyObject *module, PyObject *const *arguments, Py_ssize_t count) {
  (void)module;
  if (count != ARGUMENTS) return PyErr_Format(PyExc_TypeError, "apply takes %d arguments", ARGUMENTS);
  open_arrays all;
  all.count = 0;
  all.home = (DLDevice){0};
  bool done = open_list(&all, arguments[INPUTS], false);
  const int input_count = all.count;
  done = done && open_list(&all, arguments[OUTPUTS], true) && call(arguments, &all, input_count);
  while (all.count) view_close(&all.views[--all.count]);
  return done ? Py_NewRef(Py_None) : NULL;
}

static PyObject *function_name(PyObject *module, PyObject *number) {
  (void)module;
  const long function = PyLong_AsLong(number);
  return PyErr_Occurred() ? NULL : Py_BuildValue("z", tier_function_name((tier_function)function));
}

PyMethodDef apply_functions[] = {
    {"apply", (PyCFunction)(void (*)(void))apply, METH_FASTCALL, NULL},
    {"function_name", function_name, METH_O, NULL},
    {0},
};
