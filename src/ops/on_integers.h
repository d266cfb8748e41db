/* Opens the definition of an operator from integers to integers. Signed and unsigned ones share it, since they wrap
 * alike, and an integer that fills the width goes as an unsigned one. */
#define TIER_IN_TYPE TIER_UNSIGNED
#define TIER_IN_TYPES TIER_BY_WIDTH(TIER_INTEGERS_TO_32, TIER_INTEGERS_TO_64)
#define TIER_WIDEN TIER_U(widen)
#define TIER_OUT_TYPE TIER_UNSIGNED
#define TIER_OUT_TYPES TIER_BY_WIDTH(1 << TIER_U8 | 1 << TIER_U16 | 1 << TIER_U32, 1 << TIER_U64)
#define TIER_NARROW TIER_U(narrow)
#define TIER_COMMUTES
#define TIER_REGROUPS
