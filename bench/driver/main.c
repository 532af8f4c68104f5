/* bobbin-bench: runs the chosen workloads, and gives the results in the forms asked for. */
#include "driver/output.h"
#include "driver/run.h"
#include "driver/verdict.h"

#include <stdlib.h>

/* With no session, only tries the files, so that a bad path does not cost a whole run. */
static bool save_all(const struct options *options, const struct session *session) {
    const bool report = !options->report || save(options->report, false, write_html, session);
    const bool chart =
        !options->chart || save(options->chart, false, write_headline_chart, session);
    const bool summary = !options->summary || save(options->summary, true, write_summary, session);
    return (!options->markdown || save(options->markdown, true, write_markdown, session)) &&
           report && chart && summary;
}

static bool complain_of_failures(const struct result *result) {
    bool none = true;
    for (size_t i = 0; i < result->series_count; i++) {
        const struct series *series = &result->series[i];
        if (series->outcome != OUTCOME_FAILED)
            continue;
        complain(text_of("%s, %s, %s", result->workload->name, series_label(result, series),
                         threads_text(result->workload, series->threads).chars)
                     .chars,
                 series->note.chars);
        none = false;
    }
    return none;
}

static bool run_session(const struct options *options) {
    struct session session = {*options, machine_describe(),
                              allocate(workload_count, sizeof *session.results), 0};
    bool right = true;
    if (!options->json)
        table_begin(stdout, &session);
    for (size_t i = 0; i < workload_count; i++) {
        if (!options_select(options, &workloads[i]))
            continue;
        struct result *result = &session.results[session.result_count++];
        *result = run_workload(options, &workloads[i]);
        if (!options->json)
            table_add(stdout, &session, result);
        right &= complain_of_failures(result);
    }
    if (options->json)
        write_json(stdout, &session);
    else
        printf("\n%s.\n", score_text(&session).chars);
    fflush(stdout);

    right &= save_all(options, &session);
    for (size_t i = 0; i < session.result_count; i++)
        free(session.results[i].series);
    free(session.results);
    return right;
}

int main(int argc, char **argv) {
    const struct options options = options_parse(argc, argv);
    for (size_t i = 0; options.list && i < workload_count; i++)
        if (options_select(&options, &workloads[i]))
            table_list(stdout, &workloads[i]);
    const bool right = options.list || (save_all(&options, NULL) && run_session(&options));
    if (fflush(stdout) != 0 || ferror(stdout)) {
        complain("standard output", "could not be written");
        return EXIT_FAILURE;
    }
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
