/* The count of inputs that are not zero. Floats come as their bits, of which form->kept leaves out the sign. */
#define TIER_IN_TYPE TIER_UNSIGNED
#define TIER_IN_TYPES TIER_BY_WIDTH(1 << TIER_U8 | 1 << TIER_U16 | 1 << TIER_U32, 1 << TIER_U64)
#define TIER_WIDEN TIER_U(widen)
#define TIER_OUT_TYPE uint64_t
#define TIER_OUT_TYPES (1 << TIER_U64)
#define TIER_NARROW tier_narrow_u64

#define TIER_TYPE uint64_t
#define TIER_LOAD_WITH(form, x, second, place) ((uint64_t)(((x) & (TIER_UNSIGNED)(form)->kept) != 0))
#define TIER_COMBINE tier_sum_u64
#define TIER_NEUTRAL 0
#define TIER_COMMUTES
#define TIER_REGROUPS
#define TIER_ONLY_REDUCES
