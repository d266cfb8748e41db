/* Devices, as capsules. Calls on host arrays share one handle. A call on a GPU's arrays borrows a handle for itself,
 * since it must set the GPU stream, and may wait for errors that must not go to another thread. So there are as many
 * handles as there were calls at once, however many streams and threads come and go. None is ever closed: freeing
 * memory would break another thread's capture of a graph. */
#include "extension.h"

#define DEVICE_CAPSULE "tier_device"

typedef struct device {
  handle shared, *idle;
  char name[];
} device;

static bool open_handle(handle *fresh, const char *name) {
  PyThreadState *thread = PyEval_SaveThread();
  tier_status status = tier_device_open(name, &fresh->device);
  PyEval_RestoreThread(thread);
  return succeeded(status);
}

static handle *take_idle(device *owner) {
  handle *taken = owner->idle;
  if (taken) {
    owner->idle = taken->next;
    return taken;
  }
  taken = PyMem_Calloc(1, sizeof *taken);
  if (!taken) return (void *)PyErr_NoMemory();
  taken->idle = &owner->idle;
  if (open_handle(taken, owner->name)) return taken;
  PyMem_Free(taken);
  return NULL;
}

handle *borrow_handle(PyObject *capsule, PyObject *queue) {
  device *owner = PyCapsule_GetPointer(capsule, DEVICE_CAPSULE);
  if (!owner) return NULL;
  if (queue == Py_None) return &owner->shared;
  void *gpu_stream = PyLong_AsVoidPtr(queue);
  handle *borrowed = PyErr_Occurred() ? NULL : take_idle(owner);
  if (!borrowed || succeeded(tier_device_set_gpu_stream(borrowed->device, gpu_stream))) return borrowed;
  return_handle(borrowed);
  return NULL;
}

void return_handle(handle *borrowed) {
  if (!borrowed->idle) return;
  borrowed->next = *borrowed->idle;
  *borrowed->idle = borrowed;
}

static PyObject *open_device(PyObject *module, PyObject *arguments) {
  (void)module;
  const char *name;
  int threads;
  if (!PyArg_ParseTuple(arguments, "si", &name, &threads)) return NULL;
  size_t name_size = strlen(name) + 1;
  device *made = PyMem_Calloc(1, sizeof *made + name_size);
  if (!made) return PyErr_NoMemory();
  memcpy(made->name, name, name_size);

  bool open = open_handle(&made->shared, name) &&
              (!threads || succeeded(tier_device_set_threads(made->shared.device, threads)));
  PyObject *capsule = open ? PyCapsule_New(made, DEVICE_CAPSULE, NULL) : NULL;
  if (capsule) return capsule;
  tier_device_close(made->shared.device);
  PyMem_Free(made);
  return NULL;
}

static PyObject *describe_device(PyObject *module, PyObject *capsule) {
  (void)module;
  handle *shared = borrow_handle(capsule, Py_None);
  return shared ? PyUnicode_FromString(tier_device_description(shared->device)) : NULL;
}

PyMethodDef device_functions[] = {
    {"open_device", open_device, METH_VARARGS, NULL},
    {"describe_device", describe_device, METH_O, NULL},
    {0},
};
