/* Scans of argmin and argmax. The lead seldom changes, so most vectors of inputs only repeat the last index. */
#include "cpu/isa.h"
#include "cpu/vector_tests.h"

#define TIER_WIDTH 32
#define TIER_NUMBER float
#include "cpu/places_template.h"
#define TIER_WIDTH 64
#define TIER_NUMBER double
#include "cpu/places_template.h"

void TIER_FOR_ISA(tier_scan_places)(const tier_form *form, tier_lead *lead, const char *in, int64_t *out,
                                    int64_t count) {
  (tier_size_of(form->in_type) == 4 ? scan_places32 : scan_places64)(form, lead, in, out, count);
}
