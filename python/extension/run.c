/* tier_reduce and tier_scan with all their options, on arrays that the Python code has checked and allocated. */
#include "extension.h"

enum { IN, OUT, OFFSETS, HEADS, KEYS, FACTORS, OUT_KEYS, OUT_COUNT, ARRAYS };

/* An operand is None, or a source and its type. */
static bool open_operand(view *loan, PyObject *operand, bool writable) {
  if (!operand || operand == Py_None) {
    loan->array = (tier_array){0};
    loan->buffer.obj = NULL;
    return true;
  }
  PyObject *source;
  int type;
  return PyArg_ParseTuple(operand, "Oi", &source, &type) && view_open(loan, source, type, writable);
}

static bool call(tier_device *device, bool scan, tier_op op, const view *views, tier_options *options, bool wait) {
  options->offsets = views[OFFSETS].array;
  options->heads = views[HEADS].array;
  options->keys = views[KEYS].array;
  options->factors = views[FACTORS].array;
  options->out_keys = views[OUT_KEYS].array;
  options->out_count = views[OUT_COUNT].array;

  PyThreadState *thread = PyEval_SaveThread();
  tier_status status = (scan ? tier_scan : tier_reduce)(device, op, views[IN].array, views[OUT].array, options);
  if (status == TIER_OK && wait) status = tier_device_wait(device);
  PyEval_RestoreThread(thread);
  return succeeded(status);
}

PyObject *run(PyObject *module, PyObject *arguments, PyObject *keywords) {
  (void)module;
  static char *names[] = {"device",   "scan",      "op",      "x",     "out",  "axes",           "exclusive",
                          "reverse",  "init",      "offsets", "heads", "keys", "segment_length", "factors",
                          "out_keys", "out_count", "stream",  "wait",  NULL};
  tier_device *device;
  int scan, op, exclusive = false, reverse = false, wait = false;
  unsigned long long axes = 0;
  long long segment_length = 0;
  const char *init = NULL;
  Py_ssize_t init_size;
  PyObject *operands[ARRAYS] = {0};
  tier_stream *stream = NULL;
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "O&piOOK|$ppz#OOOLOOOO&p", names, to_device, &device, &scan,
                                   &op, &operands[IN], &operands[OUT], &axes, &exclusive, &reverse, &init, &init_size,
                                   &operands[OFFSETS], &operands[HEADS], &operands[KEYS], &segment_length,
                                   &operands[FACTORS], &operands[OUT_KEYS], &operands[OUT_COUNT], to_stream, &stream,
                                   &wait))
    return NULL;
  tier_options options = {.exclusive = exclusive,
                          .reverse = reverse,
                          .init = init,
                          .axes = axes,
                          .segment_length = segment_length,
                          .stream = stream};

  view views[ARRAYS];
  int opened = 0;
  while (opened < ARRAYS && open_operand(&views[opened], operands[opened], opened == OUT || opened >= OUT_KEYS))
    opened++;
  bool done = opened == ARRAYS && call(device, scan, op, views, &options, wait);
  while (opened) view_close(&views[--opened]);
  return done ? Py_NewRef(Py_None) : NULL;
}
