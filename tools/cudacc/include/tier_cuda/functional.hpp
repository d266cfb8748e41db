// The functors of libcu++ that go with CUB's collectives.
#ifndef TIER_CUDA_FUNCTIONAL_HPP
#define TIER_CUDA_FUNCTIONAL_HPP

#include <functional>
#include <limits>

namespace cuda {

namespace std {
using ::std::bit_and;
using ::std::bit_or;
using ::std::bit_xor;
using ::std::logical_and;
using ::std::logical_or;
using ::std::multiplies;
using ::std::numeric_limits;
using ::std::plus;
} // namespace std

template <class = void> struct minimum {
  template <class A, class B>::std::common_type_t<A, B> operator()(const A &a, const B &b) const {
    return b < a ? b : a;
  }
};

template <class = void> struct maximum {
  template <class A, class B>::std::common_type_t<A, B> operator()(const A &a, const B &b) const {
    return a < b ? b : a;
  }
};

} // namespace cuda

#endif
