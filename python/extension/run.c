/* tier_reduce and tier_scan with all their options, on arrays that the Python code has checked and allocated. */
#include "extension.h"

enum { IN, OUT, OFFSETS, HEADS, KEYS, FACTORS, OUT_KEYS, OUT_COUNT, ARRAYS };

int to_init(PyObject *pair, void *address) {
  if (pair == Py_None) return true;
  tier_options *options = address;
  const char *bytes;
  Py_ssize_t size;
  int type;
  if (!PyArg_ParseTuple(pair, "y#i", &bytes, &size, &type)) return false;
  options->init = bytes;
  options->init_type = type;
  return true;
}

/* An array of no dimensions, as a constant in the shape of `in`. */
static tier_array spread(const view *loan, const view *in) {
  static const int64_t no_steps[TIER_MAX_RANK];
  if (!loan->array.type || loan->rank) return loan->array;
  return tier_typed_strided(loan->array.type, loan->array.data, in->rank ? in->rank : 1,
                            in->rank ? in->shape : &in->count, no_steps);
}

static bool call(tier_device *device, bool scan, tier_op op, const view *views, tier_options *options, bool wait) {
  options->offsets = views[OFFSETS].array;
  options->heads = views[HEADS].array;
  options->keys = views[KEYS].array;
  options->factors = spread(&views[FACTORS], &views[IN]);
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
  static char *names[] = {"device",    "queue",    "scan",      "op",      "x",     "out",  "axes",
                          "exclusive", "reverse",  "init",      "offsets", "heads", "keys", "segment_length",
                          "factors",   "out_keys", "out_count", "stream",  "wait",  NULL};
  PyObject *device, *queue, *operands[ARRAYS] = {0};
  int scan, op, exclusive = false, reverse = false, wait = false;
  unsigned long long axes = 0;
  long long segment_length = 0;
  tier_options options = {0};
  if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "OOpiOOK|$ppO&OOOLOOOO&p", names, &device, &queue, &scan, &op,
                                   &operands[IN], &operands[OUT], &axes, &exclusive, &reverse, to_init, &options,
                                   &operands[OFFSETS], &operands[HEADS], &operands[KEYS], &segment_length,
                                   &operands[FACTORS], &operands[OUT_KEYS], &operands[OUT_COUNT], to_stream,
                                   &options.stream, &wait))
    return NULL;
  options.exclusive = exclusive;
  options.reverse = reverse;
  options.axes = axes;
  options.segment_length = segment_length;

  view views[ARRAYS];
  int opened = 0;
  while (opened < ARRAYS && view_open_pair(&views[opened], operands[opened], opened == OUT || opened >= OUT_KEYS))
    opened++;
  handle *borrowed = opened == ARRAYS ? borrow_handle(device, queue) : NULL;
  bool done = borrowed && call(borrowed->device, scan, op, views, &options, wait);
  if (borrowed) return_handle(borrowed);
  while (opened) view_close(&views[--opened]);
  return done ? Py_NewRef(Py_None) : NULL;
}
