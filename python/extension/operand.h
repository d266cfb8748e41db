/* An array argument of a shortcut, with its library and its device. The general path has _operand.py for that. */
#ifndef TIERFOLD_PYTHON_OPERAND_H
#define TIERFOLD_PYTHON_OPERAND_H

#include "extension.h"

typedef struct operand {
  /* A plain tensor is no subclass, is on the CPU or the current GPU, and has memory that is its value. Neither autograd
   * nor any mode, tracer or transform needs to see what is done to it. */
  enum { NDARRAY, PLAIN_TENSOR, OTHER_ARRAY } kind;
  PyObject *array;   /* borrowed; the rest are owned */
  PyObject *library; /* for OTHER_ARRAY alone */
  PyObject *dtype, *loan, *device, *queue;
} operand;

/* False, with or without an exception, for an array that needs the general path. Either way `found` must be released.
 * `opener` may be None. */
bool operand_find(operand *found, PyObject *array, PyObject *cpu, PyObject *opener);
void operand_release(operand *found);

/* Whether they have one library and one device. */
bool operand_is_beside(const operand *a, const operand *b);
bool operand_is_bool(const operand *found);

/* Tells autograd of a change to the array. It is not for OTHER_ARRAY. */
bool operand_note_write(const operand *found);

/* A new array beside `like`, and what view_open takes for such a one. `item` is the Type of `dtype`. An ndarray's axes
 * lie in the order of `strides`, and others are row-major. */
PyObject *operand_empty(const operand *like, int rank, const int64_t *shape, const int64_t *strides, PyObject *item,
                        PyObject *dtype);
PyObject *operand_lend(const operand *like, PyObject *array);

bool prepare_operands(PyObject *numpy);

#endif
