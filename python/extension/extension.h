/* What the files of the extension tierfold._core share. _core.pyi describes its functions. */
#ifndef TIERFOLD_PYTHON_EXTENSION_H
#define TIERFOLD_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <tierfold/tierfold.h>

/* The memory of a Python array, on loan. It points into itself, so it must not be copied. */
typedef struct view {
  tier_array array;
  int rank;
  int64_t count;
  int64_t shape[TIER_MAX_RANK], strides[TIER_MAX_RANK];
  Py_buffer buffer;
} view;

/* `source` is a DLPack capsule, which must outlive the view, or exports a buffer.
 * On failure it sets an exception, and there is nothing to close. */
bool view_open(view *loan, PyObject *source, tier_type type, bool writable);
void view_close(view *loan);

/* Whether the items follow each other in row-major order. */
bool view_is_dense(const view *loan);

/* Raises the library's last error, unless the status is TIER_OK. */
bool succeeded(tier_status status);

#define DEVICE_CAPSULE "tier_device"
#define STREAM_CAPSULE "tier_stream"

/* Converters for "O&". */
int to_device(PyObject *capsule, void *device);
int to_stream(PyObject *capsule, void *stream);

PyObject *run(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *make_shortcut(PyObject *module, PyObject *arguments);
bool prepare_shortcuts(void);

extern PyMethodDef stream_functions[];

#endif
