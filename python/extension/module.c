/* The module tierfold._core: its table of functions, and its errors. */
#include "extension.h"

static PyObject *overlap_error;

static PyObject *kind_of(tier_status status) {
  switch (status) {
  case TIER_ERROR_ARGUMENT: return tier_last_reason() == TIER_REASON_OVERLAP ? overlap_error : PyExc_ValueError;
  case TIER_ERROR_FORMAT: return PyExc_ValueError;
  case TIER_ERROR_MEMORY: return PyExc_MemoryError;
  default: return PyExc_RuntimeError;
  }
}

bool succeeded(tier_status status) {
  if (status != TIER_OK) PyErr_Format(kind_of(status), "%s", tier_last_error());
  return status == TIER_OK;
}

static PyObject *last_route(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
  return Py_BuildValue("s", tier_last_route());
}

static PyMethodDef functions[] = {
    {"run", (PyCFunction)(void (*)(void))run, METH_VARARGS | METH_KEYWORDS, NULL},
    {"partition", partition, METH_VARARGS, NULL},
    {"adjoint", adjoint, METH_VARARGS, NULL},
    {"make_shortcut", make_shortcut, METH_VARARGS, NULL},
    {"introduce_pytorch", introduce_pytorch, METH_VARARGS, NULL},
    {"last_route", last_route, METH_NOARGS, NULL},
    {0},
};

static bool fill(PyObject *module) {
  overlap_error = PyErr_NewException("tierfold._core.OverlapError", PyExc_ValueError, NULL);
  return PyModule_AddObjectRef(module, "OverlapError", overlap_error) == 0 &&
         PyModule_AddStringConstant(module, "version", tier_version()) == 0 &&
         PyModule_AddFunctions(module, apply_functions) == 0 && PyModule_AddFunctions(module, matmul_functions) == 0 &&
         PyModule_AddFunctions(module, convert_functions) == 0 &&
         PyModule_AddFunctions(module, device_functions) == 0 && PyModule_AddFunctions(module, stream_functions) == 0;
}

PyMODINIT_FUNC PyInit__core(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tierfold._core", .m_size = -1,
                                   .m_methods = functions};
  PyObject *module = prepare_views() && prepare_shortcuts() ? PyModule_Create(&definition) : NULL;
  if (module && !fill(module)) Py_CLEAR(module);
  return module;
}
