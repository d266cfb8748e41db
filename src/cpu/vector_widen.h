/* Loads of narrower numbers, for one width of lane, as a part of vector_shuffles.h. */

/* A vector's worth of narrower numbers, widened. Compilers find the one instruction for it only if it is written a
 * lane at a time. */
TIER_INLINE TIER_WORDS TIER_JOIN(tier_load_widened, TIER_WIDTH)(int type, const void *in) {
  typedef int8_t i8s __attribute__((vector_size(TIER_COUNT), aligned(1), may_alias));
  typedef uint8_t u8s __attribute__((vector_size(TIER_COUNT), aligned(1), may_alias));
  typedef int16_t i16s __attribute__((vector_size(2 * TIER_COUNT), aligned(1), may_alias));
  typedef uint16_t u16s __attribute__((vector_size(2 * TIER_COUNT), aligned(1), may_alias));
  typedef int32_t i32s __attribute__((vector_size(4 * TIER_COUNT), aligned(1), may_alias));
  typedef uint32_t u32s __attribute__((vector_size(4 * TIER_COUNT), aligned(1), may_alias));
  typedef float f32s __attribute__((vector_size(4 * TIER_COUNT), aligned(1), may_alias));
  typedef TIER_JOIN(TIER_JOIN(uint, TIER_WIDTH), _t) bits __attribute__((vector_size(TIER_VECTOR_BYTES)));
#define TIER_LANE_OF(lane, narrow) narrow[lane]
#define TIER_LANES_OF(narrow)                                                                                          \
  { TIER_JOIN(TIER_EACH_, TIER_COUNT)(TIER_LANE_OF, narrow) }
  switch (type) {
  case TIER_I8: {
    i8s v = *(const i8s *)in;
    return (TIER_WORDS)(TIER_MASKS)TIER_LANES_OF(v);
  }
  case TIER_U8: {
    u8s v = *(const u8s *)in;
    return (TIER_WORDS)(bits)TIER_LANES_OF(v);
  }
  case TIER_I16: {
    i16s v = *(const i16s *)in;
    return (TIER_WORDS)(TIER_MASKS)TIER_LANES_OF(v);
  }
  case TIER_U16:
  case TIER_BF16: {
    u16s v = *(const u16s *)in;
    return (TIER_WORDS)((bits)TIER_LANES_OF(v) << (type == TIER_BF16 ? 16 : 0));
  }
  case TIER_I32: {
    i32s v = *(const i32s *)in;
    return (TIER_WORDS)(TIER_MASKS)TIER_LANES_OF(v);
  }
  case TIER_U32: {
    u32s v = *(const u32s *)in;
    return (TIER_WORDS)(bits)TIER_LANES_OF(v);
  }
  default: {
    f32s v = *(const f32s *)in;
    return (TIER_WORDS)TIER_LANES_OF(v);
  }
  }
#undef TIER_LANE_OF
#undef TIER_LANES_OF
}
