/* What one cell of a table holds. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "table.h"

enum { LONGEST_TYPESET_NUMBER = 128, LONGEST_UNIT = 12, LONGEST_LABEL = 100 };

/* The length of the first of `choices`, which end with NULL, that starts `text`; or 0. */
static size_t starts_with_any(const char *text, const char *const *choices) {
  for (; *choices; choices++)
    if (*text == **choices && strncmp(text, *choices, strlen(*choices)) == 0) return strlen(*choices);
  return 0;
}

number_status cell_parse(const char *cell, char decimal_mark, tier_type type, void *value) {
  number_status status = number_parse(cell, decimal_mark, type, value);
  if (status != NUMBER_MALFORMED || strnlen(cell, LONGEST_TYPESET_NUMBER) == LONGEST_TYPESET_NUMBER) return status;
  static const char *const signs[] = {"+", "-", "\u2212", "\u2013", NULL};
  const char *const marks[] = {decimal_mark == '.' ? "," : ".", " ", "'", "\u00a0", "\u202f", "\u2009", "\u2019", NULL};
  char plain[LONGEST_TYPESET_NUMBER], *end = plain;
  size_t sign = starts_with_any(cell, signs), group = strspn(cell + sign, DIGITS);
  if (sign) *end++ = *cell == '+' ? '+' : '-';
  cell += sign;
  const char *mark = cell + group;
  size_t mark_size = group >= 1 && group <= 3 && *cell != '0' ? starts_with_any(mark, marks) : 0;
  while (mark_size && strncmp(cell + group, mark, mark_size) == 0) {
    end = mempcpy(end, cell, group);
    cell += group + mark_size;
    group = strspn(cell, DIGITS);
    bool lakhs = group == 2 && *mark == ',' && cell[2] == ','; /* 1,23,456 */
    if (group != 3 && !lakhs) return NUMBER_MALFORMED;
  }
  while (*cell) { /* an exponent may have a typeset sign too */
    sign = *cell & 0x80 ? starts_with_any(cell, signs) : 0;
    *end++ = (char)(sign ? '-' : *cell);
    cell += sign ? sign : 1;
  }
  *end = '\0';
  return number_parse(plain, decimal_mark, type, value);
}

double cell_value(const char *cell, char decimal_mark) {
  double value = NAN;
  if (cell_parse(cell, decimal_mark == ',' ? ',' : '.', TIER_F64, &value) != NUMBER_OK && !decimal_mark)
    cell_parse(cell, ',', TIER_F64, &value);
  return value;
}

bool cell_is_missing(const char *cell, char decimal_mark, const request *asked) {
  static const char *const words[] = {"", "NA", "N/A", "#N/A", "<NA>", "null", "none"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if ((*cell | 0x20) == (*words[i] | 0x20) && strcasecmp(cell, words[i]) == 0) return true;
  for (int i = 0; i < asked->missing_count; i++)
    if (strcmp(cell, asked->missing[i]) == 0 || cell_value(cell, decimal_mark) == cell_value(asked->missing[i], 0))
      return true;
  return false;
}

/* #N/A, #DIV/0!, #NAME? and so on. */
bool is_spreadsheet_error(const char *cell) {
  size_t length = *cell == '#' ? 1 + strspn(cell + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0") : 0;
  return strcmp(cell, "#N/A") == 0 || (length > 3 && (cell[length] == '!' || cell[length] == '?'));
}

/* A sign or a currency, digits, and a unit. Dates, times, versions and names such as A1 are not amounts. */
static bool is_amount(const char *cell) {
  size_t lead = strcspn(cell, DIGITS), letters = 0;
  if (!cell[lead]) return strncmp(cell, "\uff10", 2) == 0 && (cell[2] & 0xf0) == 0x90; /* full-width digits */
  for (size_t i = 0; i < lead; i++) letters += isalpha((unsigned char)cell[i]) != 0;
  bool currency =
      memchr(cell, '$', lead) || (lead == 4 && letters == 3 && isupper((unsigned char)cell[2]) && cell[3] == ' ');
  if (lead > 5 || (letters && !currency)) return false;
  const char *unit = cell + lead + strspn(cell + lead, DIGITS ".,' "), *digit = unit + strcspn(unit, DIGITS);
  if (!lead && !*unit) return strchr(cell, '.') == strrchr(cell, '.');
  bool power = *digit && !digit[1] && (digit[-1] == 'm' || digit[-1] == 's' || digit[-1] == '^');
  return strlen(unit) <= (strchr(unit, ' ') ? LONGEST_UNIT / 2 : LONGEST_UNIT) && (!*digit || power);
}

cell_kind kind_of_cell(const char *cell, const request *asked) {
  if (cell_is_missing(cell, asked->decimal_mark, asked)) return CELL_MISSING;
  double value;
  if ((asked->decimal_mark != ',' && cell_parse(cell, '.', TIER_F64, &value) != NUMBER_MALFORMED) ||
      (asked->decimal_mark != '.' && cell_parse(cell, ',', TIER_F64, &value) != NUMBER_MALFORMED))
    return CELL_NUMBER;
  return is_amount(cell) ? CELL_AMOUNT : CELL_WORD;
}

bool has_word(const char *cell, const char *words) {
  if (strnlen(cell, LONGEST_LABEL) == LONGEST_LABEL) return false;
  for (size_t length; (length = strcspn(words, " ")); words += length + (words[length] == ' '))
    for (const char *at = cell; *at; at++)
      if (strncasecmp(at, words, length) == 0 && !isalpha((unsigned char)at[length]) &&
          (at == cell || !isalpha((unsigned char)at[-1])))
        return true;
  return false;
}
