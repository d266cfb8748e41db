/* tier_convert, for arrays and for Python's numbers. Every change of type goes through it, so that the bits depend
 * neither on the array library nor on the thread's float mode. */
#include "extension.h"

static bool call(PyObject *device, PyObject *queue, const view *in, const view *out) {
  handle *borrowed = borrow_handle(device, queue);
  if (!borrowed) return false;
  PyThreadState *thread = PyEval_SaveThread();
  tier_status status = tier_convert(borrowed->device, &in->array, &out->array);
  PyEval_RestoreThread(thread);
  return_handle(borrowed);
  return succeeded(status);
}

static PyObject *convert(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *device, *queue, *source, *target;
  view in, out;
  if (!PyArg_ParseTuple(arguments, "OOOO", &device, &queue, &source, &target) || !view_open_pair(&in, source, false))
    return NULL;
  bool done = view_open_pair(&out, target, true);
  if (done) {
    done = call(device, queue, &in, &out);
    view_close(&out);
  }
  view_close(&in);
  return done ? Py_NewRef(Py_None) : NULL;
}

typedef union number {
  long long i64;
  unsigned long long u64;
  double f64;
} number;

/* The first type that holds an integer, or else f64. On failure it leaves an exception set. */
static tier_type read_number(PyObject *value, number *found) {
  if (PyLong_Check(value)) {
    int overflow;
    found->i64 = PyLong_AsLongLongAndOverflow(value, &overflow);
    if (!overflow) return TIER_I64;
    found->u64 = PyLong_AsUnsignedLongLong(value);
    if (!PyErr_Occurred()) return TIER_U64;
    PyErr_Clear();
  }
  found->f64 = PyFloat_AsDouble(value);
  return TIER_F64;
}

static PyObject *encode(PyObject *module, PyObject *arguments) {
  (void)module;
  PyObject *value;
  int type;
  if (!PyArg_ParseTuple(arguments, "Oi", &value, &type)) return NULL;
  number given, item;
  tier_array in = tier_typed_vector(read_number(value, &given), &given, 1), out = tier_typed_vector(type, &item, 1);
  if (PyErr_Occurred() || !succeeded(tier_convert(NULL, &in, &out))) return NULL;
  return PyBytes_FromStringAndSize((const char *)&item, (Py_ssize_t)tier_type_size(type));
}

PyMethodDef convert_functions[] = {
    {"convert", convert, METH_VARARGS, NULL},
    {"encode", encode, METH_VARARGS, NULL},
    {0},
};
