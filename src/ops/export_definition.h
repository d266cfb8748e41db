/* Template: offers an operator's definition to table.c. */
const tier_definition *TIER_JOIN(tier_definition_, TIER_NAME)(void) { return TIER_OWN(definition)(); }
