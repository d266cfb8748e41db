/* The type or operator that an option names. Anything else is a usage error that lists the choices. */
#ifndef TIERFOLD_COMMAND_NAMES_H
#define TIERFOLD_COMMAND_NAMES_H

#include <tierfold/tierfold.h>

tier_type type_named(const char *option, const char *name);
tier_op op_named(const char *name);

#endif
