/* What the files of the extension tierfold._core share. _core.pyi describes its functions. */
#ifndef TIERFOLD_PYTHON_EXTENSION_H
#define TIERFOLD_PYTHON_EXTENSION_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <dlpack/dlpack.h>
#include <tierfold/tierfold.h>

/* The memory of a Python array, on loan. It points into itself, so it must not be copied. */
typedef struct view {
  tier_array array;
  int rank;
  int64_t count;
  int64_t shape[TIER_MAX_RANK], strides[TIER_MAX_RANK];
  Py_buffer buffer;
} view;

/* `source`, which must outlive the view, is a DLPack capsule, has DLPack's C exchange, or exports a buffer.
 * On failure it sets an exception, and there is nothing to close. */
bool view_open(view *loan, PyObject *source, tier_type type, bool writable);
void view_close(view *loan);

/* The same from None, or from a pair of a source and its type. */
bool view_open_pair(view *loan, PyObject *pair, bool writable);

/* Through DLPack's C exchange. On failure they set an exception. */
bool describe_tensor(PyObject *source, DLTensor *tensor);
bool find_current_stream(PyObject *source, DLDevice gpu, void **stream);

/* Pinned memory is the host's. */
static inline bool is_gpu(DLDevice device) { return device.device_type == kDLCUDA || device.device_type == kDLROCM; }

/* Whether the items follow each other in row-major order. */
bool view_is_dense(const view *loan);

/* Raises the library's last error, unless the status is TIER_OK. */
bool succeeded(tier_status status);

/* A handle of the library, which one call at a time may have unless it is its device's shared one. */
typedef struct handle {
  tier_device *device;
  struct handle *next, **idle; /* the list that it goes back to; NULL for a shared one */
} handle;

/* `queue` is None for host arrays, or the address of a GPU stream. On failure it sets an exception.
 * Both need the GIL. */
handle *borrow_handle(PyObject *device, PyObject *queue);
void return_handle(handle *borrowed);

#define STREAM_CAPSULE "tier_stream"

/* Converters for "O&". to_init fills in a tier_options from None, or from a pair of bytes and their type. */
int to_stream(PyObject *capsule, void *stream);
int to_init(PyObject *pair, void *options);

PyObject *run(PyObject *module, PyObject *arguments, PyObject *keywords);
PyObject *partition(PyObject *module, PyObject *arguments);
PyObject *adjoint(PyObject *module, PyObject *arguments);
PyObject *make_shortcut(PyObject *module, PyObject *arguments);
PyObject *introduce_pytorch(PyObject *module, PyObject *parts);
bool prepare_shortcuts(void);
bool prepare_views(void);

extern PyMethodDef apply_functions[], convert_functions[], device_functions[], matmul_functions[], stream_functions[];

#endif
