// The C templates of the warp and block calls, as members of a class that holds a functor.
#ifndef TIERFOLD_DETAIL_CALLS_HPP
#define TIERFOLD_DETAIL_CALLS_HPP

#include "block_shape.h"
#include "functors.hpp"

namespace tierfold {
namespace detail {

// The templates declare items that they set later, so an item's constructors must not run.
template <class T> union Held {
  TIER_MEMBER Held() {}
  TIER_MEMBER Held(const T &item) : value(item) {}
  T value;
};

template <class T> TIER_MEMBER T canonical(const T &item) { return item; }
TIER_DEVICE float canonical(float item) { return tier_canonical_f32(item); }
TIER_DEVICE double canonical(double item) { return tier_canonical_f64(item); }

// T(), or zero bytes where there is no such thing.
template <class T> TIER_MEMBER auto zero(int) -> decltype(T()) { return T(); }
template <class T> TIER_MEMBER T zero(long) {
  Held<T> item;
  __builtin_memset((void *)&item, 0, sizeof item);
  return item.value;
}

template <Kind kind> struct Subtraction {
  template <class T> static TIER_MEMBER T of(const T &total, const T &) { return total; }
};
template <> struct Subtraction<Kind::integer> {
  template <class T> static TIER_MEMBER T of(T total, T item) { return (T)((uint64_t)total - (uint64_t)item); }
};

#undef TIER_CALL
#define TIER_CALL TIER_MEMBER
#define TIER_NAME op
#define TIER_TYPE Item

template <class T, class Op> struct Calls {
  using Item = Held<T>;
  Op op;

  // As operator_parts.h has them.
  struct tier_scan_op {
    Item inclusive, exclusive, aggregate;
  };

  TIER_CALL tier_traits tier_traits_op() { return traits_of<T, Op>(); }

  static constexpr bool may_fuse = Meaning<T, Op>::known == Known::no && Number<T>::kind != Kind::integer;

  TIER_CALL Item tier_admit_op(Item item) { return may_fuse ? tier_sealed(item) : item; }

  TIER_UNFUSED TIER_CALL Item tier_combine_op(Item a, Item b) {
    Item left = may_fuse ? tier_renewed(a) : a, right = may_fuse ? tier_renewed(b) : b;
    Item joined = static_cast<T>(op(left.value, right.value));
    return sizeof joined > 4 ? tier_admit_op(joined) : joined;
  }

  TIER_CALL Item tier_result_op(Item item, bool present) {
    if (!present) item = zero<T>(0);
    return Meaning<T, Op>::known == Known::no ? item : Item(canonical(item.value));
  }

  TIER_CALL Item tier_undo_op(Item total, Item item) {
    return Subtraction<Number<T>::kind>::of(total.value, item.value);
  }

#include "warp_calls.h"
#include "block_calls.h"

  // A callable from an index to an item, as the range calls take it.
  template <class Map> static TIER_CALL Item call_map(const void *map, int64_t index) {
    return static_cast<T>((*static_cast<const Map *>(map))(index));
  }
};

#undef TIER_CALL
#undef TIER_NAME
#undef TIER_TYPE
#define TIER_CALL TIER_DEVICE

template <class T, class Op> TIER_MEMBER Calls<T, Op> calls(const Op &op) { return {op}; }

// The calls own their shared memory, so a caller's storage goes unused.
struct NoStorage {};

} // namespace detail
} // namespace tierfold

#endif
