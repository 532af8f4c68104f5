#include "os/fault.h"

#ifdef BOBBIN_TESTING

#include <stdatomic.h>

static struct fault_plan {
    _Atomic uint64_t nth, requests, failures;
    atomic_bool onwards;
} fault_plans[FAULT_KINDS];

void testing_fail(enum fault_kind kind, uint64_t nth, bool onwards) {
    struct fault_plan *plan = &fault_plans[kind];
    plan->nth = 0;
    plan->requests = 0;
    plan->failures = 0;
    plan->onwards = onwards;
    plan->nth = nth;
}

uint64_t testing_failures(enum fault_kind kind) {
    return fault_plans[kind].failures;
}

bool fault_strikes(enum fault_kind kind) {
    struct fault_plan *plan = &fault_plans[kind];
    const uint64_t nth = plan->nth;
    if (!nth)
        return false;
    const uint64_t request = ++plan->requests;
    if (request < nth || (request > nth && !plan->onwards))
        return false;
    plan->failures++;
    return true;
}

#endif
