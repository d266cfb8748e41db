/* Reads and writes .npy headers: a magic string, a version, a length, and a Python dictionary such as
 *   {'descr': '<f8', 'fortran_order': False, 'shape': (3, 4), } */
#include "npy_header.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "allocate.h"

enum { MAGIC_SIZE = sizeof NPY_MAGIC - 1, LONGEST_HEADER = 1 << 20, ALIGNMENT = 64, LONGEST_WORD = 40 };

static const char *const type_codes[] = {
    [TIER_I8] = "i1",  [TIER_I16] = "i2", [TIER_I32] = "i4", [TIER_I64] = "i8", [TIER_U8] = "u1",  [TIER_U16] = "u2",
    [TIER_U32] = "u4", [TIER_U64] = "u8", [TIER_F16] = "f2", [TIER_BF16] = "",  [TIER_F32] = "f4", [TIER_F64] = "f8"};

typedef struct parser {
  const char *file, *next;
} parser;

static bool take(parser *p, const char *token) {
  p->next += strspn(p->next, " \t\r\n");
  if (strncmp(p->next, token, strlen(token)) != 0) return false;
  p->next += strlen(token);
  return true;
}

static _Noreturn void fail_expecting(const parser *p, const char *what) {
  fail("%s: damaged .npy header: expected %s at '%.20s'", p->file, what, p->next);
}

static void expect(parser *p, const char *token) {
  if (!take(p, token)) fail_expecting(p, token);
}

static void parse_string(parser *p, char word[LONGEST_WORD]) {
  take(p, "u"); /* Python 2 */
  const char *quote = take(p, "'") ? "'" : take(p, "\"") ? "\"" : NULL;
  if (!quote) fail_expecting(p, "a string");
  size_t length = strcspn(p->next, quote);
  snprintf(word, LONGEST_WORD, "%.*s", (int)length, p->next);
  p->next += length;
  expect(p, quote);
}

static const char *describe_kind(char kind) {
  switch (kind) {
  case 'O': return "pickled Python objects";
  case 'c': return "complex numbers";
  case 'f': return "extended-precision floats";
  case 'S':
  case 'U': return "strings";
  case 'M':
  case 'm': return "dates or durations";
  case 'V': return "raw or structured records";
  default: return "an unknown type";
  }
}

static void parse_type(parser *p, npy_header *header) {
  if (take(p, "[")) fail("%s: holds a structured array; save the field that you want as an array of its own", p->file);
  char descr[LONGEST_WORD];
  parse_string(p, descr);
  const char *code = descr + (strspn(descr, "<>|=") > 0);
  header->big_endian = descr[0] == '>';
  header->booleans = strcmp(code, "b1") == 0;
  header->type = header->booleans ? TIER_I8 : TIER_NO_TYPE;
  for (tier_type type = TIER_I8; *code && type <= TIER_F64; type++)
    if (strcmp(code, type_codes[type]) == 0) header->type = type;
  if (!header->type)
    fail("%s: holds %s ('%s'); only booleans, integers and floats of up to 64 bits are read", p->file,
         describe_kind(*code), descr);
}

static _Noreturn void fail_as_too_large(const parser *p) { fail("%s: its shape overflows a 64-bit size", p->file); }

static void parse_shape(parser *p, npy_header *header) {
  expect(p, "(");
  for (header->rank = 0; !take(p, ")"); header->rank++) {
    if (*p->next < '0' || *p->next > '9') fail_expecting(p, "a size in the shape");
    if (header->rank == TIER_MAX_RANK) fail("%s: its shape has more than %d dimensions", p->file, TIER_MAX_RANK);
    char *end;
    errno = 0;
    header->shape[header->rank] = strtoll(p->next, &end, 10);
    if (errno) fail_as_too_large(p);
    p->next = end;
    take(p, "L"); /* Python 2 */
    if (!take(p, ",") && *p->next != ')') fail_expecting(p, "a comma");
  }
}

/* Like NumPy, this refuses an empty array whose other sizes overflow. Room is left for results of eight bytes. */
static int64_t count_items(const parser *p, const npy_header *header) {
  int64_t items = 1, bytes = sizeof(uint64_t);
  for (int axis = 0; axis < header->rank; axis++) {
    if (header->shape[axis] && __builtin_mul_overflow(bytes, header->shape[axis], &bytes)) fail_as_too_large(p);
    items *= header->shape[axis];
  }
  return items;
}

static npy_header parse_dictionary(parser *p) {
  npy_header header = {.rank = -1};
  bool has_order = false;
  expect(p, "{");
  while (!take(p, "}")) {
    char key[LONGEST_WORD];
    parse_string(p, key);
    expect(p, ":");
    if (strcmp(key, "descr") == 0) {
      parse_type(p, &header);
    } else if (strcmp(key, "shape") == 0) {
      parse_shape(p, &header);
    } else if (strcmp(key, "fortran_order") == 0) {
      has_order = true;
      header.fortran_order = take(p, "True");
      if (!header.fortran_order) expect(p, "False");
    } else {
      fail("%s: damaged .npy header: unknown key '%s'", p->file, key);
    }
    take(p, ",");
  }
  const char *absent = !header.type ? "descr" : header.rank < 0 ? "shape" : !has_order ? "fortran_order" : NULL;
  if (absent) fail("%s: damaged .npy header: it has no '%s'", p->file, absent);
  header.items = count_items(p, &header);
  return header;
}

static void read_header_bytes(input *in, void *data, size_t size) {
  if (input_read(in, data, size) < size) fail("%s: truncated inside its .npy header", in->name);
}

npy_header npy_header_read(input *in) {
  unsigned char start[MAGIC_SIZE + 2];
  read_header_bytes(in, start, sizeof start);
  if (memcmp(start, NPY_MAGIC, MAGIC_SIZE) != 0)
    fail("%s: not a .npy file%s", in->name,
         start[0] == 0x80                     ? ", but a Python pickle"
         : start[0] == 'P' && start[1] == 'K' ? ", but a zip archive such as .npz; unzip it first"
                                              : ": it does not start with \\x93NUMPY");
  int major = start[MAGIC_SIZE], minor = start[MAGIC_SIZE + 1];
  if (major < 1 || major > 3 || minor != 0)
    fail("%s: .npy version %d.%d is unknown; versions 1.0 to 3.0 are read", in->name, major, minor);

  uint32_t length = 0;
  read_header_bytes(in, &length, major == 1 ? 2 : 4);
  if (length > LONGEST_HEADER) fail("%s: damaged .npy header: it claims %u bytes", in->name, length);
  char *text = allocate(length + 1, 1);
  read_header_bytes(in, text, length);
  npy_header header = parse_dictionary(&(parser){in->name, text});
  free(text);
  return header;
}

void npy_header_write(FILE *stream, tier_type type, int rank, const int64_t *shape) {
  enum { SIZE_DIGITS = 19, PREFIX_SIZE = MAGIC_SIZE + 4 };
  char text[ALIGNMENT + (SIZE_DIGITS + 2) * TIER_MAX_RANK];
  int length = sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                       tier_type_size(type) == 1 ? '|' : '<', type_codes[type]);
  for (int axis = 0; axis < rank; axis++)
    length += sprintf(text + length, axis ? ", %lld" : "%lld", (long long)shape[axis]);
  length += sprintf(text + length, rank == 1 ? ",), }" : "), }");

  int spare = rank ? SIZE_DIGITS - snprintf(NULL, 0, "%lld", (long long)shape[0]) : 0;
  int padded = (PREFIX_SIZE + length + spare + ALIGNMENT) / ALIGNMENT * ALIGNMENT - PREFIX_SIZE;
  fprintf(stream, "%s%c%c%c%c%-*s\n", NPY_MAGIC, 1, 0, padded & 0xff, padded >> 8, padded - 1, text);
}
