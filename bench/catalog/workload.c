/* Look-ups in the catalog, and the metrics that each method yields. */
#include "catalog/workload.h"

#include <string.h>

static const struct metric metrics[METHOD_KINDS][MOST_METRICS + 1] = {
    [METHOD_TIME] = {{"time", "time", UNIT_NANOSECONDS}},
    [METHOD_TIME_AND_COUNTS] = {{"time", "time", UNIT_NANOSECONDS},
                                {"steals", "steals", UNIT_COUNT},
                                {"failed_steals", "failed steals", UNIT_COUNT},
                                {"wakes", "wake-ups", UNIT_COUNT},
                                {"sleeps", "sleeps", UNIT_COUNT}},
    [METHOD_LATENCY] = {[LATENCY_P50] = {"p50", "median", UNIT_NANOSECONDS},
                        [LATENCY_P90] = {"p90", "90th percentile", UNIT_NANOSECONDS},
                        [LATENCY_P99] = {"p99", "99th percentile", UNIT_NANOSECONDS}},
    [METHOD_FRAME_CPU] = {{"cpu", "CPU time", UNIT_NANOSECONDS}},
    [METHOD_MEMORY] = {[MEMORY_EACH] = {"memory", "memory", UNIT_KIB},
                       [MEMORY_KEPT] = {"kept", "kept afterwards", UNIT_PERCENT}},
    [METHOD_INSTRUCTIONS] = {{"instructions", "instructions", UNIT_COUNT}},
    [METHOD_EVENT_COST] = {{"time", "added time", UNIT_NANOSECONDS}},
    [METHOD_WORST_TICK] = {[TICK_WORST] = {"worst", "longest", UNIT_NANOSECONDS},
                           [TICK_MEDIAN] = {"p50", "median", UNIT_NANOSECONDS}},
};

const struct workload *workload_named(const char *name) {
    for (size_t i = 0; i < workload_count; i++)
        if (strcmp(workloads[i].name, name) == 0)
            return &workloads[i];
    return NULL;
}

const struct metric *workload_metrics(const struct workload *workload) {
    return metrics[workload->method];
}

unsigned workload_metric_count(const struct workload *workload) {
    unsigned count = 0;
    while (workload_metrics(workload)[count].key)
        count++;
    return count;
}

unsigned workload_target_count(const struct workload *workload) {
    unsigned count = 0;
    while (count < MOST_TARGETS && workload->targets[count].goal != GOAL_NONE)
        count++;
    return count;
}
