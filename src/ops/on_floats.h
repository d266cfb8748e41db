/* Opens the definition of an operator from floats to floats. */
#define TIER_IN_TYPE TIER_FLOAT
#define TIER_IN_TYPES TIER_BY_WIDTH(TIER_FLOATS_TO_32, TIER_FLOATS_TO_64)
#define TIER_WIDEN TIER_F(widen)
#define TIER_OUT_TYPE TIER_FLOAT
#define TIER_OUT_TYPES TIER_BY_WIDTH(TIER_FLOATS_TO_32, 1 << TIER_F64)
#define TIER_NARROW TIER_F(narrow)
