/* Finds rows that hold the totals of other rows, which would double a sum. A label alone could be a real key, and a
 * sum alone could be chance. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"
#include "table.h"

/* A labelled total is as exact as the spreadsheet that rounded its terms. */
static const double LABELLED_TOLERANCE = 0.025, MEAN_TOLERANCE = 2e-3, TOLERANCE = 1e-6;

typedef enum verdict { DATA, MAYBE_TOTALS, TOTALS } verdict;

bool is_total_label(const char *cell) {
  return has_word(
      cell, "total totals subtotal subtotals sum sums all overall combined world grand totale totaal totalt totaux "
            "summe gesamt insgesamt gesamtsumme zwischensumme somme somma suma soma summa razem celkem toplam "
            "\u03a3 \u2211 \u0418\u0442\u043e\u0433\u043e \u0412\u0441\u0435\u0433\u043e \u5408\u8ba1 "
            "\u5408\u8a08 \u603b\u8ba1 \ud569\uacc4");
}

static bool has_total(const char *cell) { return has_word(cell, "total totals subtotal"); }

static bool starts_with_total(const char *cell) {
  return strchr("TtGg", *cell) && (strncasecmp(cell, "total", 5) == 0 || strncasecmp(cell, "grand total", 11) == 0);
}

static bool is_mean_label(const char *cell) { return has_word(cell, "mean average avg"); }

static bool has_label(const record *row, bool (*is_label)(const char *)) {
  for (int64_t i = 0; i < row->used; i++)
    if (is_label(cell_at(row, i))) return true;
  return false;
}

/* Whether `values` are the tally's sums over `divisor`. With a loose tolerance a third of them will do, since a row of
 * totals may have a mean or a rate in a column that makes no sense to add. */
static bool adds_up(const totals *seen, const double *values, const tally *terms, double tolerance, double divisor) {
  int64_t same = 0, other = 0, zeros = 0;
  for (int64_t i = 0; i < seen->picked->count; i++) {
    double total = values[i] * divisor;
    if (fabs(total - terms->sums[i]) > tolerance * fabs(total) + 1e-12)
      other++;
    else if (isfinite(total))
      ++*(total == 0 ? &zeros : &same);
  }
  return terms->rows && (tolerance > TOLERANCE ? (same && 2 * same >= other) || (zeros && !other) : same && !other);
}

/* A lone term equals the next row too easily for a label such as All to count. */
static bool is_labelled_sum(const totals *seen, const record *row, const double *values, const tally *terms) {
  if (!adds_up(seen, values, terms, LABELLED_TOLERANCE, 1)) return false;
  return has_label(row, terms->rows > 1 ? is_total_label : has_total);
}

/* For a row without a telling label, at the top or the foot: each digit that agrees makes chance less likely. */
static verdict judge_by_sum(const totals *seen, const record *row, const record *other, int64_t terms) {
  int64_t digits = 0;
  for (int64_t i = 0; i < seen->picked->count; i++)
    for (const char *c = cell_at(row, seen->picked->chosen[i]); *c; c++) digits += *c >= '1' && *c <= '9';
  if (terms < 2) return DATA;
  if ((!*cell_at(row, 0) && *cell_at(other, 0)) || (other->words && terms >= 3 && digits >= 4)) return TOTALS;
  return (other->words || seen->found->header) && digits >= (terms >= 3 ? 2 : 3) ? MAYBE_TOTALS : DATA;
}

static void add(const totals *seen, tally *terms, const double *values, double sign) {
  bool any = false, nonzero = false;
  for (int64_t i = 0; i < seen->picked->count; i++) {
    if (isnan(values[i])) continue;
    terms->sums[i] += sign * values[i];
    any = true;
    nonzero |= values[i] != 0;
  }
  terms->rows += any ? (int64_t)sign : 0;
  terms->nonzero_rows += nonzero ? (int64_t)sign : 0;
}

static void read_values(const totals *seen, const record *row, double *values) {
  for (int64_t i = 0; i < seen->picked->count; i++)
    values[i] = cell_value(cell_at(row, seen->picked->chosen[i]), seen->decimal_mark);
}

static verdict judge_top(const totals *seen, const double *values, const tally *rest) {
  const record *top = seen->found->data;
  if (is_labelled_sum(seen, top, values, rest)) return TOTALS;
  return adds_up(seen, values, rest, TOLERANCE, 1) ? judge_by_sum(seen, top, top + 1, rest->nonzero_rows) : DATA;
}

static bool report(totals *seen, const record *row, verdict found) {
  if (found == TOTALS)
    warning_at(seen->in, row->line, "this row holds the totals of other rows, and is left out; --keep-totals reads it");
  if (found == MAYBE_TOTALS && !seen->warned)
    warning_at(seen->in, row->line, "this row could hold the totals of other rows, but is read as data");
  seen->warned |= found == MAYBE_TOTALS;
  return found == TOTALS;
}

totals totals_start(const layout *found, const columns *picked, const input *in, char decimal_mark) {
  totals seen = {.found = found, .picked = picked, .in = in, .decimal_mark = decimal_mark};
  seen.all.sums = allocate(picked->count, sizeof(double));
  seen.section.sums = allocate(picked->count, sizeof(double));
  if (found->end - found->data < 3) return seen;
  tally rest = {.sums = allocate(picked->count, sizeof(double))};
  double *values = allocate(picked->count, sizeof *values);
  bool labelled = has_label(found->data, is_total_label);
  for (const record *row = found->data + 1; row < found->end; row++) {
    read_values(&seen, row, values);
    if (!labelled || !has_label(row, is_total_label)) add(&seen, &rest, values, 1);
  }
  read_values(&seen, found->data, values);
  /* In a file longer than the sample, this is a forecast that totals_end() checks. */
  bool likely = labelled && fabs(values[picked->count - 1]) > fabs(rest.sums[picked->count - 1]) / 2;
  seen.top_left_out = report(&seen, found->data,
                             found->whole ? judge_top(&seen, values, &rest)
                             : likely     ? TOTALS
                                          : DATA);
  free(values);
  free(rest.sums);
  return seen;
}

bool totals_take(totals *seen, const records *reader, const double *values) {
  const record *row = &reader->row;
  if (seen->top_left_out && row->line == seen->found->data->line) return true;
  bool exact = adds_up(seen, values, &seen->all, TOLERANCE, 1);
  bool mean = seen->all.rows > 2 && adds_up(seen, values, &seen->all, MEAN_TOLERANCE, (double)seen->all.rows);
  bool labelled = is_labelled_sum(seen, row, values, &seen->all) || (mean && has_label(row, is_mean_label)) ||
                  (seen->section.rows < seen->all.rows && is_labelled_sum(seen, row, values, &seen->section));
  verdict found = labelled ? TOTALS : !seen->warned && has_label(row, starts_with_total) ? MAYBE_TOTALS : DATA;
  /* In 1, 1, 2, 4, 8 each row adds up. */
  if (found != TOTALS && exact && !seen->last_added_up && only_notes_follow(reader, seen->found))
    found = judge_by_sum(seen, row, seen->found->data, seen->all.nonzero_rows);
  seen->last_added_up = exact && seen->all.nonzero_rows > 1;
  if (report(seen, row, found)) {
    memset(seen->section.sums, 0, (size_t)seen->picked->count * sizeof(double));
    seen->section.rows = 0;
    return true;
  }
  add(seen, &seen->all, values, 1);
  add(seen, &seen->section, values, 1);
  return false;
}

void totals_end(totals *seen) {
  const record *top = seen->found->data;
  if (!seen->found->whole && seen->found->end - top >= 3) {
    double *values = seen->section.sums;
    read_values(seen, top, values);
    if (!seen->top_left_out) add(seen, &seen->all, values, -1);
    if ((judge_top(seen, values, &seen->all) == TOTALS) != seen->top_left_out)
      fail_at(seen->in, top->line,
              "this row turns out %s the totals of the others; remove it, or add --keep-totals to read it",
              seen->top_left_out ? "not to hold" : "to hold");
  }
  free(seen->all.sums);
  free(seen->section.sums);
}
