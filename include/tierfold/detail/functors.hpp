// The operators that CUB's users name, and what the classes may assume of a functor.
#ifndef TIERFOLD_DETAIL_FUNCTORS_HPP
#define TIERFOLD_DETAIL_FUNCTORS_HPP

#include "numbers.h"
#include "template.h"

// CUB's headers bring these with them, and its users rely on that.
#if (defined(TIER_NVCC) && !defined(__CUDACC_RTC__) && __CUDACC_VER_MAJOR__ >= 13) || defined(TIER_CUDACC)
#include <cuda/functional>
#include <cuda/std/functional>
#define TIER_HAS_CUDA_FUNCTORS
#endif

namespace tierfold {

struct Sum {
  template <class T> TIER_MEMBER T operator()(const T &a, const T &b) const { return static_cast<T>(a + b); }
  TIER_MEMBER float operator()(float a, float b) const { return tier_sum_f32(a, b); }
  TIER_MEMBER double operator()(double a, double b) const { return tier_sum_f64(a, b); }
};

// On floats, as in the array calls: NaN wins, and -0 < +0.
struct Min {
  template <class T> TIER_MEMBER T operator()(const T &a, const T &b) const { return b < a ? b : a; }
  TIER_MEMBER float operator()(float a, float b) const { return tier_raw_min_f32(a, b); }
  TIER_MEMBER double operator()(double a, double b) const { return tier_raw_min_f64(a, b); }
};

struct Max {
  template <class T> TIER_MEMBER T operator()(const T &a, const T &b) const { return a < b ? b : a; }
  TIER_MEMBER float operator()(float a, float b) const { return tier_raw_max_f32(a, b); }
  TIER_MEMBER double operator()(double a, double b) const { return tier_raw_max_f64(a, b); }
};

template <class K, class V> struct KeyValuePair {
  using Key = K;
  using Value = V;
  KeyValuePair() = default;
  TIER_MEMBER KeyValuePair(const K &first, const V &second) : key(first), value(second) {}
  K key;
  V value;
};

struct ArgMin {
  template <class Pair> TIER_MEMBER Pair operator()(const Pair &a, const Pair &b) const {
    return b.value < a.value || (b.value == a.value && b.key < a.key) ? b : a;
  }
};

struct ArgMax {
  template <class Pair> TIER_MEMBER Pair operator()(const Pair &a, const Pair &b) const {
    return b.value > a.value || (b.value == a.value && b.key < a.key) ? b : a;
  }
};

namespace detail {

enum class Kind { other, integer, real };

template <class T> struct Number {
  static constexpr Kind kind = tier_has_float_type<T>::value ? Kind::real : Kind::other;
  static constexpr bool is_signed = true;
};

#define TIER_INTEGER(type)                                                                                             \
  template <> struct Number<type> {                                                                                    \
    static constexpr Kind kind = Kind::integer;                                                                        \
    static constexpr bool is_signed = (type)-1 < 1;                                                                    \
  };
TIER_INTEGER(int)
TIER_INTEGER(unsigned)
TIER_INTEGER(long)
TIER_INTEGER(unsigned long)
TIER_INTEGER(long long)
TIER_INTEGER(unsigned long long)
#undef TIER_INTEGER

// Which of the three operators above gives a functor's results on T, if any.
enum class Known { no, sum, min, max };
template <Known value, bool holds = true> struct KnownAs { static constexpr Known known = holds ? value : Known::no; };

template <class T, class Op> struct Meaning : KnownAs<Known::no> {};
template <class T> struct Meaning<T, Sum> : KnownAs<Known::sum, Number<T>::kind != Kind::other> {};
template <class T> struct Meaning<T, Min> : KnownAs<Known::min, Number<T>::kind != Kind::other> {};
template <class T> struct Meaning<T, Max> : KnownAs<Known::max, Number<T>::kind != Kind::other> {};

#ifdef TIER_HAS_CUDA_FUNCTORS
template <class T> struct Meaning<T, ::cuda::std::plus<>> : KnownAs<Known::sum, Number<T>::kind == Kind::integer> {};
template <class T> struct Meaning<T, ::cuda::minimum<>> : KnownAs<Known::min, Number<T>::kind == Kind::integer> {};
template <class T> struct Meaning<T, ::cuda::maximum<>> : KnownAs<Known::max, Number<T>::kind == Kind::integer> {};
#endif

template <class T, class Op> TIER_MEMBER constexpr tier_traits traits_of() {
  constexpr Known known = Meaning<T, Op>::known;
  constexpr bool is_known = known != Known::no, is_integer = Number<T>::kind == Kind::integer;
  constexpr bool is_signed = Number<T>::is_signed;
  constexpr tier_redux redux = !is_known || !is_integer || sizeof(T) != 4 ? TIER_NO_REDUX
                               : known == Known::sum                      ? TIER_REDUX_SUM
                               : known == Known::min ? (is_signed ? TIER_REDUX_MIN_I32 : TIER_REDUX_MIN_U32)
                                                     : (is_signed ? TIER_REDUX_MAX_I32 : TIER_REDUX_MAX_U32);
  return {is_known, is_known && (is_integer || known != Known::sum), is_known, is_integer && known == Known::sum,
          redux};
}

} // namespace detail
} // namespace tierfold

#endif
