/* The module tierfold._core: its table of functions, its errors and its device handles. */
#include "extension.h"

#ifdef _OPENMP
#include <omp.h>
#endif

bool succeeded(tier_status status) {
  if (status == TIER_OK) return true;
  PyObject *kind = status == TIER_ERROR_ARGUMENT || status == TIER_ERROR_FORMAT ? PyExc_ValueError
                   : status == TIER_ERROR_MEMORY                                ? PyExc_MemoryError
                                                                                : PyExc_RuntimeError;
  PyErr_Format(kind, "%s", tier_last_error());
  return false;
}

int to_device(PyObject *capsule, void *device) {
  return (*(tier_device **)device = PyCapsule_GetPointer(capsule, DEVICE_CAPSULE)) != NULL;
}

/* A handle is never closed, since a captured graph may go on using its scratch. */
static PyObject *open_device(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *name;
  int threads;
  PyObject *address;
  if (!PyArg_ParseTuple(arguments, "siO", &name, &threads, &address)) return NULL;
  void *queue = PyLong_AsVoidPtr(address);
  if (PyErr_Occurred()) return NULL;

  tier_device *device = NULL;
  PyThreadState *thread = PyEval_SaveThread();
  tier_status status = tier_device_open(name, &device);
  PyEval_RestoreThread(thread);
  if (status == TIER_OK && threads) status = tier_device_set_threads(device, threads);
  if (status == TIER_OK && queue) status = tier_device_set_gpu_stream(device, queue);
  PyObject *capsule = succeeded(status) ? PyCapsule_New(device, DEVICE_CAPSULE, NULL) : NULL;
  if (!capsule) tier_device_close(device);
  return capsule;
}

static PyObject *describe_device(PyObject *module, PyObject *capsule) {
  (void)module;
  tier_device *device;
  return to_device(capsule, &device) ? PyUnicode_FromString(tier_device_description(device)) : NULL;
}

static PyObject *end_threads(PyObject *module, PyObject *unused) {
  (void)module, (void)unused;
#ifdef _OPENMP
  omp_pause_resource_all(omp_pause_soft);
#endif
  return Py_NewRef(Py_None);
}

static PyMethodDef functions[] = {
    {"run", (PyCFunction)(void (*)(void))run, METH_VARARGS | METH_KEYWORDS, NULL},
    {"make_shortcut", make_shortcut, METH_VARARGS, NULL},
    {"open_device", open_device, METH_VARARGS, NULL},
    {"describe_device", describe_device, METH_O, NULL},
    {"end_threads", end_threads, METH_NOARGS, NULL},
    {0},
};

PyMODINIT_FUNC PyInit__core(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "tierfold._core", .m_size = -1,
                                   .m_methods = functions};
  PyObject *module = prepare_shortcuts() ? PyModule_Create(&definition) : NULL;
  if (module && (PyModule_AddFunctions(module, stream_functions) != 0 ||
                 PyModule_AddStringConstant(module, "version", tier_version()) != 0))
    Py_CLEAR(module);
  return module;
}
