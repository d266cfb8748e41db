/* Asks the kernel whether the threads that are not in this library can still act. */
#ifndef TIERFOLD_ENDPOINTS_ENGINE_QUIET_H
#define TIERFOLD_ENDPOINTS_ENGINE_QUIET_H

#include <stdbool.h>
#include <stdint.h>

/* 0 unless each thread of the process is exempt, or waits, with no time limit, for another of them. Two equal results
 * mean that none of those has run in between. */
uint64_t ep_quiet_mark(bool (*is_exempt)(int thread));

#endif
