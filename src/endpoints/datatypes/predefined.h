/* The list of the predefined datatypes that hold data. */
#ifndef TIERFOLD_ENDPOINTS_DATATYPES_PREDEFINED_H
#define TIERFOLD_ENDPOINTS_DATATYPES_PREDEFINED_H

#include <limits.h>

/* What decides the operations that a type has. */
typedef enum {
  EP_OPAQUE,
  EP_BITS,
  EP_LOGICAL,
  EP_SIGNED,
  EP_UNSIGNED,
  EP_REAL,
  EP_COMPLEX,
  EP_INTEGER_PAIR,
  EP_REAL_PAIR,
  EP_FAMILIES,
  EP_CHARACTER = CHAR_MIN ? EP_SIGNED : EP_UNSIGNED
} ep_family;

/* The number in the handle, the name, the C type (of a pair: that of its value), and the family. */
#define EP_EACH_PREDEFINED_TYPE(SCALAR, PAIR)                                                                          \
  SCALAR(1, "MPI_CHAR", char, EP_CHARACTER)                                                                            \
  SCALAR(2, "MPI_SIGNED_CHAR", signed char, EP_SIGNED)                                                                 \
  SCALAR(3, "MPI_UNSIGNED_CHAR", unsigned char, EP_UNSIGNED)                                                           \
  SCALAR(4, "MPI_BYTE", char, EP_BITS)                                                                                 \
  SCALAR(5, "MPI_WCHAR", wchar_t, EP_OPAQUE)                                                                           \
  SCALAR(6, "MPI_SHORT", short, EP_SIGNED)                                                                             \
  SCALAR(7, "MPI_UNSIGNED_SHORT", unsigned short, EP_UNSIGNED)                                                         \
  SCALAR(8, "MPI_INT", int, EP_SIGNED)                                                                                 \
  SCALAR(9, "MPI_UNSIGNED", unsigned, EP_UNSIGNED)                                                                     \
  SCALAR(10, "MPI_LONG", long, EP_SIGNED)                                                                              \
  SCALAR(11, "MPI_UNSIGNED_LONG", unsigned long, EP_UNSIGNED)                                                          \
  SCALAR(12, "MPI_LONG_LONG_INT", long long, EP_SIGNED)                                                                \
  SCALAR(13, "MPI_UNSIGNED_LONG_LONG", unsigned long long, EP_UNSIGNED)                                                \
  SCALAR(14, "MPI_FLOAT", float, EP_REAL)                                                                              \
  SCALAR(15, "MPI_DOUBLE", double, EP_REAL)                                                                            \
  SCALAR(16, "MPI_LONG_DOUBLE", long double, EP_REAL)                                                                  \
  SCALAR(17, "MPI_C_BOOL", bool, EP_LOGICAL)                                                                           \
  SCALAR(18, "MPI_INT8_T", int8_t, EP_SIGNED)                                                                          \
  SCALAR(19, "MPI_INT16_T", int16_t, EP_SIGNED)                                                                        \
  SCALAR(20, "MPI_INT32_T", int32_t, EP_SIGNED)                                                                        \
  SCALAR(21, "MPI_INT64_T", int64_t, EP_SIGNED)                                                                        \
  SCALAR(22, "MPI_UINT8_T", uint8_t, EP_UNSIGNED)                                                                      \
  SCALAR(23, "MPI_UINT16_T", uint16_t, EP_UNSIGNED)                                                                    \
  SCALAR(24, "MPI_UINT32_T", uint32_t, EP_UNSIGNED)                                                                    \
  SCALAR(25, "MPI_UINT64_T", uint64_t, EP_UNSIGNED)                                                                    \
  SCALAR(26, "MPI_AINT", tier_ep_aint, EP_SIGNED)                                                                      \
  SCALAR(27, "MPI_OFFSET", tier_ep_offset, EP_SIGNED)                                                                  \
  SCALAR(28, "MPI_COUNT", tier_ep_count, EP_SIGNED)                                                                    \
  SCALAR(29, "MPI_C_COMPLEX", float _Complex, EP_COMPLEX)                                                              \
  SCALAR(30, "MPI_C_DOUBLE_COMPLEX", double _Complex, EP_COMPLEX)                                                      \
  SCALAR(31, "MPI_C_LONG_DOUBLE_COMPLEX", long double _Complex, EP_COMPLEX)                                            \
  SCALAR(32, "MPI_CXX_BOOL", bool, EP_LOGICAL)                                                                         \
  SCALAR(33, "MPI_CXX_FLOAT_COMPLEX", float _Complex, EP_COMPLEX)                                                      \
  SCALAR(34, "MPI_CXX_DOUBLE_COMPLEX", double _Complex, EP_COMPLEX)                                                    \
  SCALAR(35, "MPI_CXX_LONG_DOUBLE_COMPLEX", long double _Complex, EP_COMPLEX)                                          \
  PAIR(36, "MPI_FLOAT_INT", float, EP_REAL_PAIR)                                                                       \
  PAIR(37, "MPI_DOUBLE_INT", double, EP_REAL_PAIR)                                                                     \
  PAIR(38, "MPI_LONG_INT", long, EP_INTEGER_PAIR)                                                                      \
  PAIR(39, "MPI_2INT", int, EP_INTEGER_PAIR)                                                                           \
  PAIR(40, "MPI_SHORT_INT", short, EP_INTEGER_PAIR)                                                                    \
  PAIR(41, "MPI_LONG_DOUBLE_INT", long double, EP_REAL_PAIR)                                                           \
  SCALAR(42, "MPI_PACKED", char, EP_OPAQUE)                                                                            \
  SCALAR(45, "MPI_CHARACTER", char, EP_CHARACTER)                                                                      \
  SCALAR(46, "MPI_LOGICAL", int, EP_SIGNED)                                                                            \
  SCALAR(47, "MPI_INTEGER", int, EP_SIGNED)                                                                            \
  SCALAR(48, "MPI_INTEGER1", int8_t, EP_SIGNED)                                                                        \
  SCALAR(49, "MPI_INTEGER2", int16_t, EP_SIGNED)                                                                       \
  SCALAR(50, "MPI_INTEGER4", int32_t, EP_SIGNED)                                                                       \
  SCALAR(51, "MPI_INTEGER8", int64_t, EP_SIGNED)                                                                       \
  SCALAR(52, "MPI_REAL", float, EP_REAL)                                                                               \
  SCALAR(53, "MPI_REAL4", float, EP_REAL)                                                                              \
  SCALAR(54, "MPI_REAL8", double, EP_REAL)                                                                             \
  SCALAR(55, "MPI_DOUBLE_PRECISION", double, EP_REAL)                                                                  \
  SCALAR(56, "MPI_COMPLEX", float _Complex, EP_COMPLEX)                                                                \
  SCALAR(57, "MPI_COMPLEX8", float _Complex, EP_COMPLEX)                                                               \
  SCALAR(58, "MPI_COMPLEX16", double _Complex, EP_COMPLEX)                                                             \
  SCALAR(59, "MPI_DOUBLE_COMPLEX", double _Complex, EP_COMPLEX)                                                        \
  PAIR(60, "MPI_2INTEGER", int, EP_INTEGER_PAIR)

enum { EP_LB_NUMBER = 43, EP_UB_NUMBER };

#endif
