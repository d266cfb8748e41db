/* What the rest of the library needs of group handles. */
#ifndef TIERFOLD_ENDPOINTS_GROUP_H
#define TIERFOLD_ENDPOINTS_GROUP_H

#include <tierfold/endpoints.h>

#include "endpoints/members.h"

/* The members stay the group's. The empty group has a list of size 0. */
int ep_group_members(tier_ep_group group, ep_members **members);

#endif
