// The parameter type of a call on integers: it takes what the integer would, but warns of a float or a wider integer.
#ifndef TIERFOLD_DETAIL_OPERAND_HPP
#define TIERFOLD_DETAIL_OPERAND_HPP

template <bool> struct tier_only_if {};
template <> struct tier_only_if<true> { typedef int type; };

template <class T> struct tier_has_float_type { static constexpr bool value = false; };
template <> struct tier_has_float_type<float> { static constexpr bool value = true; };
template <> struct tier_has_float_type<double> { static constexpr bool value = true; };

template <class T> struct tier_integer_operand {
  template <class U> struct is_cut {
    static constexpr bool value = tier_has_float_type<U>::value || sizeof(U) > sizeof(T);
  };

  template <class U, typename tier_only_if<!is_cut<U>::value>::type = 0>
  TIER_MEMBER tier_integer_operand(U x) : value(static_cast<T>(x)) {}

  template <class U, typename tier_only_if<is_cut<U>::value>::type = 0>
  [[deprecated("the call's integer type cannot hold this operand: cast it, or use the call for its type")]] TIER_MEMBER
  tier_integer_operand(U x)
      : value(static_cast<T>(x)) {}

  TIER_MEMBER operator T() const { return value; }
  T value;
};

template <class T> struct tier_operand_of { typedef T type; };
template <> struct tier_operand_of<int32_t> { typedef tier_integer_operand<int32_t> type; };
template <> struct tier_operand_of<uint32_t> { typedef tier_integer_operand<uint32_t> type; };
template <> struct tier_operand_of<int64_t> { typedef tier_integer_operand<int64_t> type; };
template <> struct tier_operand_of<uint64_t> { typedef tier_integer_operand<uint64_t> type; };

#endif
