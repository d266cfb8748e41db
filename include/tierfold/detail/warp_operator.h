/* Template: an operator, as collectives.h describes it, and its warp calls. */
#include "operator_parts.h"
#include "warp_calls.h"
