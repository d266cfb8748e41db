/* The commonest calls, with as little Python code on the way as can be. A shortcut gives up at anything else, right or
 * wrong, before it has written anything, so that every refusal comes from the general path in Python. */
#include "operand.h"

#include <tierfold/functions.h>

/* Below this many items, handing over the GIL could take far longer than the work. */
enum { FEWEST_ITEMS_TO_RELEASE_GIL = 1024 };

enum { X, AXIS, DTYPE, OUT, KEEPDIMS, DDOF, WHERE, FACTORS, ARGUMENTS };

/* The items of two tuples: the one that a shortcut is bound to, and the answer of its planner. */
enum { CPU, VERB, OP, EXCLUSIVE, REVERSE, PLANNED, PLANNER, OPENER, BOUND_ITEMS };
enum { IN_TYPE, OUT_TYPE, OUT_ITEM, OUT_DTYPE, CELL, CELL_ADDRESS };

/* For APPLY, the op is a tier_function of one input and one output, such as softmax. */
typedef enum verb { REDUCE, SCAN, APPLY } verb;

static PyObject *asarray, *empty_tuple;

typedef struct quick_call {
  PyObject *bound, *arguments[ARGUMENTS], *types;
  verb verb;
  int op;
  bool exclusive, reverse;
  operand x;
  view in;
  const tier_array *where, *factors;
  double ddof;
  uint64_t axes;
  int rank;                                             /* of the result */
  int64_t shape[TIER_MAX_RANK], strides[TIER_MAX_RANK]; /* the second are those of x along its axes */
} quick_call;

static PyObject *item(PyObject *tuple, int index) { return PyTuple_GetItem(tuple, index); }

static int number(PyObject *tuple, int index) { return (int)PyLong_AsLong(item(tuple, index)); }

static bool find(const quick_call *call, operand *found, PyObject *array) {
  return operand_find(found, array, item(call->bound, CPU), item(call->bound, OPENER));
}

/* A mask, or 0 for anything but one or more different axes. */
static uint64_t axes_named(PyObject *axis, int rank) {
  bool several = PyTuple_CheckExact(axis);
  uint64_t mask = 0;
  for (Py_ssize_t i = several ? PyTuple_Size(axis) : 1; i--;) {
    PyObject *each = several ? PyTuple_GetItem(axis, i) : axis;
    long index = PyLong_CheckExact(each) ? PyLong_AsLong(each) : LONG_MAX;
    if (PyErr_Occurred() || index < -rank || index >= rank) return 0;
    uint64_t bit = TIER_AXIS(index < 0 ? index + rank : index);
    if (mask & bit) return 0;
    mask |= bit;
  }
  return mask;
}

static bool find_shape(quick_call *call) {
  PyObject *axis = call->arguments[AXIS], *keepdims = call->arguments[KEEPDIMS];
  const view *in = &call->in;
  if (!in->count || !PyBool_Check(keepdims)) return false;
  uint64_t along = axis == Py_None ? TIER_AXIS(in->rank) - 1 : axes_named(axis, in->rank);
  if (!along && axis != Py_None) return false;
  /* To tier_apply, no axes mean the last and not all. */
  const bool names_axes = in->rank > 1 && (axis != Py_None || call->verb == APPLY);
  call->axes = names_axes ? along : 0;

  call->rank = 0;
  if (call->verb == SCAN && !call->axes) {
    call->shape[call->rank++] = in->count;
    return true;
  }
  for (int d = 0; d < in->rank; d++) {
    bool folded = call->verb == REDUCE && along >> d & 1;
    if (folded && keepdims != Py_True) continue;
    call->strides[call->rank] = in->strides[d];
    call->shape[call->rank++] = folded ? 1 : in->shape[d];
  }
  /* The general path lays a result of the input's shape out as the input is. */
  return call->verb == REDUCE || view_is_dense(in);
}

/* The general path warns of lines that have no more items than this. */
static bool find_ddof(quick_call *call) {
  PyObject *ddof = call->arguments[DDOF];
  call->ddof = 0;
  if (!ddof) return true;
  if (!PyLong_CheckExact(ddof) && !PyFloat_CheckExact(ddof)) return false;
  call->ddof = PyFloat_AsDouble(ddof);
  if (call->ddof == 0) return true;
  int64_t line = call->in.count;
  for (int d = 0; d < call->rank; d++) line /= call->shape[d];
  return !PyErr_Occurred() && call->ddof < (double)line;
}

static bool has_shape(const view *loan, int rank, const int64_t *shape) {
  return loan->rank == rank && memcmp(loan->shape, shape, rank * sizeof *shape) == 0;
}

static tier_status run_verb(const quick_call *call, tier_device *device, tier_array out) {
  if (call->verb == APPLY)
    return tier_apply(device, (tier_function)call->op, &call->in.array, 1, &out, 1,
                      &(tier_apply_options){.axes = call->axes});
  tier_options given, *options = NULL;
  if (call->axes || call->exclusive || call->reverse || call->where || call->factors || call->ddof != 0) {
    given = (tier_options){.exclusive = call->exclusive,
                           .reverse = call->reverse,
                           .axes = call->axes,
                           .where = call->where,
                           .ddof = call->ddof};
    if (call->factors) given.factors = *call->factors;
    options = &given;
  }
  return (call->verb == SCAN ? tier_scan : tier_reduce)(device, (tier_op)call->op, call->in.array, out, options);
}

static bool run_into(const quick_call *call, tier_array out) {
  handle *borrowed = borrow_handle(call->x.device, call->x.queue);
  if (!borrowed) return false;
  /* However small its work, a GPU call blocks when the queue is full. */
  const bool is_brief = call->x.queue == Py_None && call->in.count < FEWEST_ITEMS_TO_RELEASE_GIL;
  PyThreadState *thread = is_brief ? NULL : PyEval_SaveThread();
  const tier_status status = run_verb(call, borrowed->device, out);
  if (thread) PyEval_RestoreThread(thread);
  return_handle(borrowed);
  return status == TIER_OK;
}

static bool fill(const quick_call *call, PyObject *loan) {
  view out;
  if (!view_open(&out, loan, number(call->types, OUT_TYPE), true)) return false;
  const bool done = has_shape(&out, call->rank, call->shape) && run_into(call, out.array);
  view_close(&out);
  return done;
}

/* A NumPy scalar is made soonest by indexing an array that is kept for that. The GIL is held while it is in use. */
static PyObject *fold_to_scalar(const quick_call *call) {
  uint64_t result[2] = {0};
  if (!run_into(call, tier_typed_vector(number(call->types, OUT_TYPE), result, 1))) return NULL;
  memcpy(PyLong_AsVoidPtr(item(call->types, CELL_ADDRESS)), result, sizeof result);
  return PyObject_GetItem(item(call->types, CELL), empty_tuple);
}

static PyObject *fold_to_new_array(const quick_call *call) {
  PyObject *result = operand_empty(&call->x, call->rank, call->shape, call->strides, item(call->types, OUT_ITEM),
                                   item(call->types, OUT_DTYPE));
  PyObject *loan = result ? operand_lend(&call->x, result) : NULL;
  if (!loan || !fill(call, loan)) Py_CLEAR(result);
  Py_XDECREF(loan);
  return result;
}

static PyObject *fold_to_out(const quick_call *call) {
  if (call->x.kind == OTHER_ARRAY) return NULL;
  operand out;
  const bool done = find(call, &out, call->arguments[OUT]) && operand_is_beside(&out, &call->x) &&
                    out.dtype == item(call->types, OUT_DTYPE) && fill(call, out.loan) && operand_note_write(&out);
  operand_release(&out);
  return done ? Py_NewRef(out.array) : NULL;
}

static PyObject *fold(const quick_call *call) {
  if (call->arguments[OUT] != Py_None) return fold_to_out(call);
  return call->x.kind == NDARRAY && !call->rank ? fold_to_scalar(call) : fold_to_new_array(call);
}

/* With a mask or with factors, which must have the shape of x and need no conversion. */
static PyObject *fold_pair(quick_call *call) {
  const bool is_mask = call->arguments[FACTORS] == Py_None;
  if (!is_mask && call->arguments[WHERE] != Py_None) return NULL;
  operand partner;
  view loan;
  PyObject *result = NULL;
  if (find(call, &partner, call->arguments[is_mask ? WHERE : FACTORS]) && operand_is_beside(&partner, &call->x) &&
      operand_is_bool(&partner) == is_mask &&
      (is_mask || PyObject_RichCompareBool(partner.dtype, call->x.dtype, Py_EQ) == 1) &&
      view_open(&loan, partner.loan, is_mask ? TIER_BOOL : call->in.array.type, false)) {
    *(is_mask ? &call->where : &call->factors) = &loan.array;
    if (has_shape(&loan, call->in.rank, call->in.shape)) result = fold(call);
    call->where = call->factors = NULL;
    view_close(&loan);
  }
  operand_release(&partner);
  return result;
}

/* Calling the planner takes longer than the rest of a short call, so its answers are kept. */
static PyObject *plan(PyObject *bound, PyObject *dtype, PyObject *wanted) {
  PyObject *key = wanted == Py_None ? Py_NewRef(dtype) : PyTuple_Pack(2, dtype, wanted);
  PyObject *types = key ? Py_XNewRef(PyDict_GetItemWithError(item(bound, PLANNED), key)) : NULL;
  if (!types && !PyErr_Occurred()) {
    types = PyObject_CallFunctionObjArgs(item(bound, PLANNER), dtype, wanted, NULL);
    if (types && (types == Py_None || PyDict_SetItem(item(bound, PLANNED), key, types) != 0)) Py_CLEAR(types);
  }
  Py_XDECREF(key);
  return types;
}

static PyObject *attempt(quick_call *call, PyObject *x) {
  PyObject *result = NULL;
  call->types = find(call, &call->x, x) ? plan(call->bound, call->x.dtype, call->arguments[DTYPE]) : NULL;
  if (call->types && view_open(&call->in, call->x.loan, number(call->types, IN_TYPE), false)) {
    const bool is_alone = call->arguments[WHERE] == Py_None && call->arguments[FACTORS] == Py_None;
    if (find_shape(call) && find_ddof(call)) result = is_alone ? fold(call) : fold_pair(call);
    view_close(&call->in);
  }
  Py_XDECREF(call->types);
  operand_release(&call->x);
  return result;
}

/* Whether numpy.asarray is sure to keep every item's meaning: no masks, and no integers beyond int64. */
static bool has_plain_numbers(PyObject *list) {
  int overflow = 0;
  for (Py_ssize_t i = PyList_Size(list); i-- && !overflow;) {
    PyObject *each = PyList_GetItem(list, i);
    if (PyLong_CheckExact(each))
      (void)PyLong_AsLongLongAndOverflow(each, &overflow);
    else if (!PyFloat_CheckExact(each))
      return false;
  }
  return !overflow;
}

static PyObject *attempt_list(quick_call *call, PyObject *list) {
  PyObject *x = has_plain_numbers(list) ? PyObject_CallFunctionObjArgs(asarray, list, NULL) : NULL;
  PyObject *result = x ? attempt(call, x) : NULL;
  Py_XDECREF(x);
  return result;
}

static PyObject *shortcut(PyObject *bound, PyObject *const *arguments, Py_ssize_t count) {
  if (count <= KEEPDIMS || count > ARGUMENTS) return PyErr_Format(PyExc_TypeError, "wrong number of arguments");
  quick_call call;
  call.bound = bound;
  call.verb = number(bound, VERB);
  call.op = number(bound, OP);
  call.exclusive = item(bound, EXCLUSIVE) == Py_True;
  call.reverse = item(bound, REVERSE) == Py_True;
  call.where = call.factors = NULL;
  for (int i = 0; i < ARGUMENTS; i++) call.arguments[i] = i < count ? arguments[i] : i == DDOF ? NULL : Py_None;
  PyObject *result = (PyList_CheckExact(arguments[X]) ? attempt_list : attempt)(&call, arguments[X]);
  if (result || (PyErr_Occurred() && !PyErr_ExceptionMatches(PyExc_Exception))) return result;
  PyErr_Clear();
  Py_RETURN_NONE;
}

PyObject *make_shortcut(PyObject *module, PyObject *arguments) {
  (void)module;
  static PyMethodDef definition = {"shortcut", (PyCFunction)(void (*)(void))shortcut, METH_FASTCALL, NULL};
  if (PyTuple_Size(arguments) != BOUND_ITEMS) return PyErr_Format(PyExc_TypeError, "wrong number of arguments");
  return PyCFunction_New(&definition, arguments);
}

bool prepare_shortcuts(void) {
  PyObject *numpy = PyImport_ImportModule("numpy");
  if (!numpy) return false;
  asarray = prepare_operands(numpy) ? PyObject_GetAttrString(numpy, "asarray") : NULL;
  Py_DECREF(numpy);
  empty_tuple = asarray ? PyTuple_New(0) : NULL;
  return empty_tuple;
}
