/* The commonest calls on NumPy arrays, with no Python code on the way. A shortcut gives up at anything else, right or
 * wrong, before it has written anything, so that every refusal comes from the general path in _fold.py. */
#include "extension.h"

/* Below this many items, handing over the GIL could take far longer than the work. */
enum { FEWEST_ITEMS_TO_RELEASE_GIL = 1024 };

enum { X, AXIS, DTYPE, OUT, KEEPDIMS, ARGUMENTS };

/* The items of the tuple that a shortcut is bound to. */
enum { DEVICE, SCAN, OP, PLANNER, GENERAL };

static PyObject *ndarray, *asarray, *empty, *dtype_name, *empty_tuple;

typedef struct quick_call {
  bool scan;
  tier_type out_type;
  PyObject *out_dtype;
  view in, out;
  uint64_t axes;
  int rank; /* of the result */
  int64_t shape[TIER_MAX_RANK];
} quick_call;

static bool find_shape(quick_call *call, PyObject *axis, PyObject *keepdims) {
  const view *in = &call->in;
  if (!in->count || !PyBool_Check(keepdims)) return false;
  uint64_t along = UINT64_MAX;
  if (axis != Py_None) {
    long number = PyLong_CheckExact(axis) ? PyLong_AsLong(axis) : LONG_MAX;
    if (PyErr_Occurred() || number < -in->rank || number >= in->rank) return false;
    along = TIER_AXIS(number < 0 ? number + in->rank : number);
  }
  call->axes = axis != Py_None && in->rank > 1 ? along : 0;

  call->rank = 0;
  if (call->scan && !call->axes) {
    call->shape[call->rank++] = in->count;
    return true;
  }
  for (int d = 0; d < in->rank; d++) {
    bool folded = !call->scan && along >> d & 1;
    if (!folded || keepdims == Py_True) call->shape[call->rank++] = folded ? 1 : in->shape[d];
  }
  /* The general path lays a scan's result out as its input is. */
  return !call->scan || view_is_dense(in);
}

static PyObject *allocate(const quick_call *call) {
  PyObject *shape = PyTuple_New(call->rank);
  for (int d = 0; shape && d < call->rank; d++) {
    PyObject *extent = PyLong_FromLongLong(call->shape[d]);
    if (!extent || PyTuple_SetItem(shape, d, extent) != 0) Py_CLEAR(shape);
  }
  PyObject *array = shape ? PyObject_CallFunctionObjArgs(empty, shape, call->out_dtype, NULL) : NULL;
  Py_XDECREF(shape);
  return array;
}

static bool is_ndarray(PyObject *object) { return Py_IS_TYPE(object, (PyTypeObject *)ndarray); }

static PyObject *accept(const quick_call *call, PyObject *out) {
  PyObject *dtype = is_ndarray(out) ? PyObject_GetAttr(out, dtype_name) : NULL;
  bool suits = dtype == call->out_dtype;
  Py_XDECREF(dtype);
  return suits ? Py_NewRef(out) : NULL;
}

static bool fill(quick_call *call, PyObject *bound, PyObject *result) {
  if (!view_open(&call->out, result, call->out_type, true)) return false;
  bool done = call->out.rank == call->rank && !memcmp(call->out.shape, call->shape, call->rank * sizeof(int64_t));
  if (done) {
    tier_device *device = PyCapsule_GetPointer(PyTuple_GetItem(bound, DEVICE), DEVICE_CAPSULE);
    tier_op op = (tier_op)PyLong_AsLong(PyTuple_GetItem(bound, OP));
    const tier_options *options = call->axes ? &(tier_options){.axes = call->axes} : NULL;
    PyThreadState *thread = call->in.count >= FEWEST_ITEMS_TO_RELEASE_GIL ? PyEval_SaveThread() : NULL;
    done = (call->scan ? tier_scan : tier_reduce)(device, op, call->in.array, call->out.array, options) == TIER_OK;
    if (thread) PyEval_RestoreThread(thread);
  }
  view_close(&call->out);
  return done;
}

/* `types` is the planner's answer: the input's type, the result's, and the result's dtype. */
static PyObject *fold(PyObject *bound, PyObject *x, PyObject *const *arguments, PyObject *types) {
  quick_call call;
  call.scan = PyTuple_GetItem(bound, SCAN) == Py_True;
  call.out_type = (tier_type)PyLong_AsLong(PyTuple_GetItem(types, 1));
  call.out_dtype = PyTuple_GetItem(types, 2);
  if (!view_open(&call.in, x, (tier_type)PyLong_AsLong(PyTuple_GetItem(types, 0)), false)) return NULL;

  PyObject *out = arguments[OUT], *result = NULL;
  if (find_shape(&call, arguments[AXIS], arguments[KEEPDIMS]))
    result = out == Py_None ? allocate(&call) : accept(&call, out);
  if (result && !fill(&call, bound, result)) Py_CLEAR(result);
  view_close(&call.in);
  if (!result || call.rank || out != Py_None) return result;
  PyObject *scalar = PyObject_GetItem(result, empty_tuple);
  Py_DECREF(result);
  return scalar;
}

static PyObject *attempt(PyObject *bound, PyObject *const *arguments) {
  PyObject *given = arguments[X];
  PyObject *x = is_ndarray(given)          ? Py_NewRef(given)
                : PyList_CheckExact(given) ? PyObject_CallFunctionObjArgs(asarray, given, NULL)
                                           : NULL;
  PyObject *dtype = x ? PyObject_GetAttr(x, dtype_name) : NULL;
  PyObject *planner = PyTuple_GetItem(bound, PLANNER);
  PyObject *types = dtype ? PyObject_CallFunctionObjArgs(planner, dtype, arguments[DTYPE], NULL) : NULL;
  PyObject *result = types && types != Py_None ? fold(bound, x, arguments, types) : NULL;
  Py_XDECREF(types);
  Py_XDECREF(dtype);
  Py_XDECREF(x);
  return result;
}

static PyObject *shortcut(PyObject *bound, PyObject *const *arguments, Py_ssize_t count) {
  if (count != ARGUMENTS) return PyErr_Format(PyExc_TypeError, "a shortcut takes %d arguments", ARGUMENTS);
  PyObject *result = attempt(bound, arguments);
  if (result || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))) return result;
  PyErr_Clear();
  return PyObject_CallFunctionObjArgs(PyTuple_GetItem(bound, GENERAL), arguments[X], arguments[AXIS], arguments[DTYPE],
                                      arguments[OUT], arguments[KEEPDIMS], NULL);
}

PyObject *make_shortcut(PyObject *module, PyObject *arguments) {
  (void)module;
  static PyMethodDef definition = {"shortcut", (PyCFunction)(void (*)(void))shortcut, METH_FASTCALL, NULL};
  tier_device *device;
  int scan, op;
  PyObject *planner, *general;
  if (!PyArg_ParseTuple(arguments, "O&piOO", to_device, &device, &scan, &op, &planner, &general)) return NULL;
  return PyCFunction_New(&definition, arguments);
}

bool prepare_shortcuts(void) {
  PyObject *numpy = PyImport_ImportModule("numpy");
  if (!numpy) return false;
  ndarray = PyObject_GetAttrString(numpy, "ndarray");
  asarray = ndarray ? PyObject_GetAttrString(numpy, "asarray") : NULL;
  empty = asarray ? PyObject_GetAttrString(numpy, "empty") : NULL;
  Py_DECREF(numpy);
  dtype_name = empty ? PyUnicode_InternFromString("dtype") : NULL;
  empty_tuple = PyTuple_New(0);
  return dtype_name && empty_tuple;
}
