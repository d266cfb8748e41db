/* Ends one use of the collective templates. */
#undef TIER_NAME
#undef TIER_TYPE
#undef TIER_COMBINE
#undef TIER_ABSENT
#undef TIER_OUTPUT
#undef TIER_COMMUTATIVE
#undef TIER_REGROUPS
#undef TIER_IDENTITY
#undef TIER_BUILT_IN
#undef TIER_SCAN_RESULT
#undef TIER_REDUX
#undef TIER_UNDO
