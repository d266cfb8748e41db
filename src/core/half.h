/* The conversions live with the kernel headers, which need them too. */
#include <tierfold/detail/half.h>
