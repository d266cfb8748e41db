/* The definitions of docs/functions.md, one row at a time. Only the functions of single items come from the library, on
 * the CPU, since their bits are defined by their code; accuracy.c holds those to MPFR. */
#include "trial.h"

/* A basic operation on two f32 gives the same bits when it is done in f64 and rounded again. */
static bool is_wide;
static double rounded(double x) { return is_wide ? x : (double)(float)x; }
static double plus(double a, double b) { return rounded(a + b); }
static double minus(double a, double b) { return rounded(a - b); }
static double times(double a, double b) { return rounded(a * b); }
static double over(double a, double b) { return rounded(a / b); }

static double total(const double *x, int64_t count) {
  if (count <= 1) return count ? x[0] : 0;
  int64_t half = 1;
  while (2 * half < count) half *= 2;
  return plus(total(x, half), total(x + half, count - half));
}

static double mean(const double *x, int64_t count) { return over(total(x, count), rounded((double)count)); }

static void each_item(tier_function function, double *x, const double *second, int64_t count) {
  const tier_type type = is_wide ? TIER_F64 : TIER_F32;
  const int64_t size = size_of(type);
  char *numbers = allocate((size_t)(2 * count * size + 1));
  for (int64_t i = 0; i < (second ? 2 : 1) * count; i++)
    store_real(type, numbers + i * size, i < count ? x[i] : second[i - count]);
  const tier_array arrays[] = {tier_typed_vector(type, numbers, count),
                               tier_typed_vector(type, numbers + count * size, count)};
  assert_true(succeeded(tier_apply(NULL, function, arrays, second ? 2 : 1, arrays, 1, NULL)));
  for (int64_t i = 0; i < count; i++) x[i] = load_real(type, numbers + i * size);
  free(numbers);
}

static double one_item(tier_function function, double x) {
  each_item(function, &x, NULL, 1);
  return x;
}

/* One row of a trial, with room for four vectors of its length. */
typedef struct row {
  const trial *t;
  int64_t index, count;
  double *a, *b, *c, *terms;
} row;

static double value_at(const trial *t, int k, int64_t index, int64_t place, double absent) {
  const trial_array *array = &t->arrays[k];
  return array->type ? load_real(array->type, item_of(t, array, index, place)) : absent;
}

static double statistic(const row *w, int k) { return value_at(w->t, k, w->index, 0, 0); }

static void read_row(const row *w, int k, double absent, double *to) {
  for (int64_t i = 0; i < w->count; i++) to[i] = value_at(w->t, k, w->index, i, absent);
}

static void put(const row *w, int output, int64_t place, double value) {
  const trial_array *array = &w->t->arrays[w->t->inputs + output];
  if (w->t->inputs + output < w->t->count && array->type)
    store_real(array->type, item_of(w->t, array, w->index, place), value);
}

#define EACH for (int64_t i = 0; i < w->count; i++)

/* Leaves x - max in `a` and its exponentials in `terms`, and returns max. */
static double shift_by_max(const row *w) {
  read_row(w, 0, 0, w->a);
  double max = -INFINITY;
  EACH max = fmax(max, w->a[i]) + 0.0;
  EACH w->terms[i] = w->a[i] = minus(w->a[i], max);
  each_item(TIER_EXP, w->terms, NULL, w->count);
  return max;
}

static void softmax(const row *w, bool is_log) {
  shift_by_max(w);
  const double sum = total(w->terms, w->count), logarithm = one_item(TIER_LOG, sum);
  EACH put(w, 0, i, is_log ? minus(w->a[i], logarithm) : times(w->terms[i], over(1, sum)));
}

static void softmax_backward(const row *w, bool is_log) {
  read_row(w, 0, 0, w->a);
  read_row(w, 1, 0, w->b);
  EACH w->terms[i] = is_log ? w->a[i] : times(w->a[i], w->b[i]);
  const double sum = total(w->terms, w->count);
  if (is_log) each_item(TIER_EXP, w->b, NULL, w->count);
  EACH put(w, 0, i, is_log ? minus(w->a[i], times(w->b[i], sum)) : times(w->b[i], minus(w->a[i], sum)));
}

static void norm(const row *w, bool is_centred) {
  read_row(w, 0, 0, w->a);
  read_row(w, 1, 1, w->b);
  if (is_centred) {
    const double centre = mean(w->a, w->count);
    EACH w->a[i] = minus(w->a[i], centre);
    read_row(w, 2, -0.0, w->c);
    put(w, 1, 0, centre);
  }
  EACH w->terms[i] = times(w->a[i], w->a[i]);
  const double rstd = one_item(TIER_RSQRT, plus(mean(w->terms, w->count), rounded(w->t->options.epsilon)));
  put(w, 1 + is_centred, 0, rstd);
  EACH put(w, 0, i, plus(times(times(w->a[i], rstd), w->b[i]), is_centred ? w->c[i] : -0.0));
}

static double normalised(const trial *t, bool is_centred, int64_t index, int64_t place) {
  const double x = value_at(t, 1, index, place, 0);
  return times(is_centred ? minus(x, value_at(t, 2, index, 0, 0)) : x, value_at(t, 2 + is_centred, index, 0, 0));
}

static void norm_backward(const row *w, bool is_centred) {
  read_row(w, 0, 0, w->a);
  read_row(w, 3 + is_centred, 1, w->c);
  EACH w->a[i] = times(w->a[i], w->c[i]);
  EACH w->b[i] = normalised(w->t, is_centred, w->index, i);
  EACH w->terms[i] = times(w->a[i], w->b[i]);
  const double along = mean(w->terms, w->count), centre = is_centred ? mean(w->a, w->count) : 0;
  EACH put(w, 0, i, times(minus(minus(w->a[i], centre), times(w->b[i], along)), statistic(w, 2 + is_centred)));
}

static void weight_gradients(const row *w, bool is_centred) {
  EACH {
    for (int64_t index = 0; index < w->t->rows; index++) {
      w->a[index] = value_at(w->t, 0, index, i, 0);
      w->terms[index] = times(w->a[index], normalised(w->t, is_centred, index, i));
    }
    put(w, 1, i, total(w->terms, w->t->rows));
    put(w, 2, i, total(w->a, w->t->rows));
  }
}

static int64_t target_of(const row *w, int k) {
  return (int64_t)load_bits(TIER_I64, item_of(w->t, &w->t->arrays[k], w->index, 0));
}

static void cross_entropy(const row *w) {
  const double max = shift_by_max(w), logarithm = one_item(TIER_LOG, total(w->terms, w->count));
  const int64_t target = target_of(w, 1);
  put(w, 0, 0, target == IGNORED ? 0 : target < 0 || target >= w->count ? NAN : minus(logarithm, w->a[target]));
  put(w, 1, 0, isnan(logarithm) ? NAN : plus(max, 0));
  put(w, 2, 0, logarithm);
}

static void cross_entropy_backward(const row *w) {
  const int64_t target = target_of(w, 2);
  const double dloss = target == IGNORED ? 0 : target < 0 || target >= w->count ? NAN : statistic(w, 0);
  read_row(w, 1, 0, w->a);
  EACH w->a[i] = minus(minus(w->a[i], statistic(w, 3)), statistic(w, 4));
  EACH w->a[i] = w->a[i] > 0 ? 0 : w->a[i];
  each_item(TIER_EXP, w->a, NULL, w->count);
  EACH put(w, 0, i, times(minus(w->a[i], i == target), dloss));
}

static void single_items(const row *w) {
  read_row(w, 0, 0, w->a);
  if (takes_two(w->t->function)) read_row(w, 1, 0, w->b);
  each_item(w->t->function, w->a, takes_two(w->t->function) ? w->b : NULL, w->count);
  EACH put(w, 0, i, w->a[i]);
}

void run_model(const trial *t) {
  is_wide = t->is_wide;
  const int64_t room = 1 + (t->places > t->rows ? t->places : t->rows);
  double *vectors = allocate((size_t)room * 4 * sizeof *vectors);
  row w = {t, 0, t->places, vectors, vectors + room, vectors + 2 * room, vectors + 3 * room};
  const tier_function f = t->function;
  if (f == TIER_RMS_NORM_BACKWARD || f == TIER_LAYER_NORM_BACKWARD) weight_gradients(&w, f == TIER_LAYER_NORM_BACKWARD);
  for (; w.index < t->rows; w.index++) {
    switch (f) {
    case TIER_SOFTMAX:
    case TIER_LOG_SOFTMAX: softmax(&w, f == TIER_LOG_SOFTMAX); break;
    case TIER_SOFTMAX_BACKWARD:
    case TIER_LOG_SOFTMAX_BACKWARD: softmax_backward(&w, f == TIER_LOG_SOFTMAX_BACKWARD); break;
    case TIER_RMS_NORM:
    case TIER_LAYER_NORM: norm(&w, f == TIER_LAYER_NORM); break;
    case TIER_RMS_NORM_BACKWARD:
    case TIER_LAYER_NORM_BACKWARD: norm_backward(&w, f == TIER_LAYER_NORM_BACKWARD); break;
    case TIER_CROSS_ENTROPY: cross_entropy(&w); break;
    case TIER_CROSS_ENTROPY_BACKWARD: cross_entropy_backward(&w); break;
    default: single_items(&w);
    }
  }
  free(vectors);
}
