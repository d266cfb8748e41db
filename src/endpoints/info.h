/* What the rest of the library needs of info handles. */
#ifndef TIERFOLD_ENDPOINTS_INFO_H
#define TIERFOLD_ENDPOINTS_INFO_H

#include <stdbool.h>

#include <tierfold/endpoints.h>

/* Checks `info`, which may be TIER_EP_INFO_NULL, and sets *value only if `key` is there, as "true" or "false". */
int ep_info_flag(tier_ep_info info, const char *key, bool *value);

/* The same check alone. */
static inline int ep_info_check(tier_ep_info info) { return ep_info_flag(info, "any", &(bool){false}); }

/* NULL is allowed. */
typedef struct ep_info ep_info;
void ep_info_destroy(ep_info *info);

#endif
