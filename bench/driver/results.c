/* Finds and names the figures of a run, and describes where it was made. */
#include "driver/results.h"

#include <bobbin.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>

static struct text cpu_model(const char *otherwise) {
    struct text model = text_of("%s", otherwise), line;
    FILE *file = fopen("/proc/cpuinfo", "r");
    if (!file)
        return model;
    while (fgets(line.chars, sizeof line.chars, file))
        if (sscanf(line.chars, "model name : %99[ -~]", model.chars) == 1)
            break;
    fclose(file);
    return model;
}

struct machine machine_describe(void) {
    struct utsname names = {0};
    uname(&names);
    struct machine machine = {
        .cpu = cpu_model(names.machine),
        .kernel = text_of("%s %.*s", names.sysname, (int)strspn(names.release, "0123456789."),
                          names.release),
        .cpus = bobbin_cpu_count(),
    };
    const time_t now = time(NULL);
    strftime(machine.date.chars, sizeof machine.date.chars, "%Y-%m-%d", gmtime(&now));
    getloadavg(&machine.load, 1);
    return machine;
}

void session_setting(const struct session *session, struct text lines[SETTING_LINES]) {
    const struct machine *machine = &session->machine;
    lines[0] = text_of("%s, %u CPU%s, %s; %s, load average %.2f at the start.", machine->cpu.chars,
                       machine->cpus, machine->cpus == 1 ? "" : "s", machine->kernel.chars,
                       machine->date.chars, machine->load);
    lines[1] = text_of("Bobbin %s, built with %s.", BENCH_VERSION, BENCH_COMPILER);
    lines[2] = text_of("Peers: %s.", BENCH_PEERS);
    lines[3] = session->options.smoke
                   ? text_of("A smoke test on tiny input: the figures mean nothing.")
                   : text_of("Medians of interleaved rounds (up to %u), ± half their range. "
                             "Less is better.",
                             session->options.rounds);
}

bool has_one_thread_count(const struct workload *workload, enum contender contender) {
    return contender == CONTENDER_SERIAL ||
           (contender == CONTENDER_BASELINE && workload->sweep == SWEEP_WORKERS);
}

const struct series *result_series(const struct result *result, enum contender contender,
                                   unsigned threads) {
    for (size_t i = 0; i < result->series_count; i++) {
        const struct series *series = &result->series[i];
        if (series->contender == contender && series->outcome == OUTCOME_MEASURED &&
            (has_one_thread_count(result->workload, contender) || series->threads == threads))
            return series;
    }
    return NULL;
}

const char *series_label(const struct result *result, const struct series *series) {
    return series->contender == CONTENDER_BASELINE ? result->workload->baseline.label
                                                   : contenders[series->contender].label;
}

struct text threads_text(const struct workload *workload, unsigned threads) {
    const bool workers = workload->sweep == SWEEP_WORKERS;
    const unsigned count = threads - workers;
    return text_of("%u %s%s", count, workers ? "worker" : "thread", count == 1 ? "" : "s");
}

struct text figure_text(const struct result *result, const struct series *series, unsigned metric) {
    const struct figure figure = series->figures[metric];
    const struct text median =
        quantity_text(figure.median, workload_metrics(result->workload)[metric].unit);
    if (series->rounds < 2 || figure.median == 0)
        return median;
    return text_of("%s ±%.0f%%", median.chars,
                   fabs(50 * (figure.most - figure.least) / figure.median));
}
