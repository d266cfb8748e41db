/* TIER_TYPE_OF(pointer): the tier_type of what a pointer points to, in C and in C++. */
#ifndef TIERFOLD_DETAIL_TYPE_OF_H
#define TIERFOLD_DETAIL_TYPE_OF_H

#define TIER_C_TYPES(X)                                                                                                \
  X(char, (char)-1 < 0 ? TIER_I8 : TIER_U8)                                                                            \
  X(signed char, TIER_I8)                                                                                              \
  X(short, TIER_I16)                                                                                                   \
  X(int, TIER_I32)                                                                                                     \
  X(long, sizeof(long) == 8 ? TIER_I64 : TIER_I32)                                                                     \
  X(long long, TIER_I64)                                                                                               \
  X(bool, TIER_U8)                                                                                                     \
  X(unsigned char, TIER_U8)                                                                                            \
  X(unsigned short, TIER_U16)                                                                                          \
  X(unsigned, TIER_U32)                                                                                                \
  X(unsigned long, sizeof(long) == 8 ? TIER_U64 : TIER_U32)                                                            \
  X(unsigned long long, TIER_U64)                                                                                      \
  X(float, TIER_F32)                                                                                                   \
  X(double, TIER_F64)

#ifdef __cplusplus
extern "C++" {
template <class T> struct tier_type_tag { static const tier_type value = TIER_OPAQUE; };
#define TIER_TYPE_TAG(c_type, type)                                                                                    \
  template <> struct tier_type_tag<c_type> { static const tier_type value = (type); };
TIER_C_TYPES(TIER_TYPE_TAG)
template <class T> constexpr tier_type tier_type_of(const T * /*pointer*/) { return tier_type_tag<T>::value; }
/* For an output, which GCC would take to be read if it were passed as const. */
template <class T> constexpr tier_type tier_type_of(T * /*pointer*/) { return tier_type_tag<T>::value; }
}
#define TIER_TYPE_OF(pointer) tier_type_of(pointer)
#else
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type name cannot stand in parentheses
#define TIER_TYPE_CASE(c_type, type) c_type * : (type), const c_type * : (type),
#define TIER_TYPE_OF(pointer) _Generic((pointer), TIER_C_TYPES(TIER_TYPE_CASE) default : TIER_OPAQUE)
#endif

#endif
