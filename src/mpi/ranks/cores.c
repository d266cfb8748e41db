/* Deals the cores out to the ranks, where OpenMP is asked to bind threads. Each rank's copy of GNU's runtime counts its
 * places from the first core that it finds allowed. LLVM's, which the ranks share, spreads them by itself. */
#include "../images/library.h"

#include <sched.h>
#include <strings.h>

static cpu_set_t allowed;
static bool deals;

void survey_cores(const char *bind, const char *places) {
  bool binds = bind ? strcasecmp(bind, "false") != 0 : places != NULL;
  deals = binds && job.count > 1 && library_named("libgomp") && sched_getaffinity(0, sizeof allowed, &allowed) == 0;
}

void take_own_cores(int index) {
  if (!deals) return;
  int count = CPU_COUNT(&allowed), first = index * count / job.count, end = (index + 1) * count / job.count;
  cpu_set_t own;
  CPU_ZERO(&own);
  for (int cpu = 0, seen = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    if (seen == first || (seen > first && seen < end)) CPU_SET(cpu, &own);
    seen++;
  }
  sched_setaffinity(0, sizeof own, &own);
}
