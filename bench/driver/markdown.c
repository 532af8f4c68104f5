/* The results as Markdown: a row for each workload, grouped by use, then the scheduler's counts. */
#include "driver/comparison.h"
#include "driver/output.h"

static const char *const headings[USE_COUNT] = {
    [USE_JOBS] = "Independent jobs",
    [USE_RECURSION] = "Recursion",
    [USE_ARRAYS] = "Loops, sums and sorts",
    [USE_GRAPHS] = "Jobs that depend on each other",
    [USE_FRAMES] = "Frames and latency",
    [USE_COROUTINES] = "Coroutines",
    [USE_SHARING] = "Shared state",
    [USE_FEATURES] = "What Bobbin's features cost",
    [USE_MANY_WORKERS] = "More workers than CPUs",
};

/* The main figure, and after it the last one, such as a latency's 99th percentile. */
static void put_figures(FILE *out, const struct result *result, const struct series *series) {
    const struct workload *workload = result->workload;
    const unsigned last = workload_metric_count(workload) - 1;
    fputs(figure_text(result, series, 0).chars, out);
    if (workload->method == METHOD_INSTRUCTIONS)
        fputs(" instructions", out);
    if (last > 0 && workload->method != METHOD_TIME_AND_COUNTS) {
        const struct metric *metric = &workload_metrics(workload)[last];
        fprintf(out, " (%s: %s)", metric->label,
                quantity_text(series->figures[last].median, metric->unit).chars);
    }
}

static void put_other(FILE *out, const struct result *result, struct comparison row) {
    const bool is_baseline = row.other->contender == CONTENDER_BASELINE;
    const char *emphasis = !is_baseline && is_behind(row) ? "**" : "";
    fprintf(out, "%s%s: ", is_baseline ? "Bobbin, " : "", series_label(result, row.other));
    put_figures(out, result, row.other);
    fprintf(out, " | %s%s×%s | %s |\n", emphasis, ratio_text(row.ratio).chars, emphasis,
            spread_text(row).chars);
}

static void put_row(FILE *out, const struct result *result) {
    const struct workload *workload = result->workload;
    const struct comparison row = compare(result);
    fprintf(out, "| %s (`%s`), per %s | %u | ", workload->title, workload->name, workload->per,
            compared_threads(result));
    if (!row.bobbin) {
        fputs("not measured | | | |\n", out);
        return;
    }
    put_figures(out, result, row.bobbin);
    fputs(" | ", out);
    if (row.other)
        put_other(out, result, row);
    else
        fputs("none measured | | |\n", out);
}

static void put_group(FILE *out, const struct session *session, enum use use) {
    unsigned rows = 0;
    for (size_t i = 0; i < session->result_count; i++) {
        if (session->results[i].workload->use != use)
            continue;
        if (rows++ == 0)
            fprintf(out,
                    "\n### %s\n\n| workload | threads | Bobbin | %s | ratio | spread |\n"
                    "|---|--:|--:|---|--:|--:|\n",
                    headings[use],
                    use == USE_FEATURES || use == USE_MANY_WORKERS ? "against" : "fastest other");
        put_row(out, &session->results[i]);
    }
}

static void put_counts(FILE *out, const struct result *result) {
    const struct workload *workload = result->workload;
    const unsigned metrics = workload_metric_count(workload);
    fprintf(out, "\n%s (`%s`), per %s:\n\n| workers |", workload->title, workload->name,
            workload->per);
    for (unsigned metric = 0; metric < metrics; metric++)
        fprintf(out, " %s |", workload_metrics(workload)[metric].label);
    fputs("\n|--:|", out);
    for (unsigned metric = 0; metric < metrics; metric++)
        fputs("--:|", out);
    for (size_t i = 0; i < result->series_count; i++) {
        const struct series *series = &result->series[i];
        if (series->outcome != OUTCOME_MEASURED)
            continue;
        fprintf(out, "\n| %u | %s |", series->threads - 1, figure_text(result, series, 0).chars);
        for (unsigned metric = 1; metric < metrics; metric++)
            fprintf(out, " %s |", number_text(series->figures[metric].median).chars);
    }
    fputc('\n', out);
}

void write_markdown(FILE *out, const struct session *session) {
    struct text lines[SETTING_LINES];
    session_setting(session, lines);
    for (size_t i = 0; i < SETTING_LINES; i++) {
        put_markup(out, lines[i].chars);
        fputc('\n', out);
    }
    fputs("\nThe ratio is the other's figure divided by Bobbin's, so above 1 Bobbin is faster.\n"
          "Losses to another library are in bold. The spread is the lowest and the highest ratio\n"
          "between any round of one and any round of the other; if it includes 1, they overlap.\n",
          out);
    for (enum use use = 0; use < USE_COUNT; use++)
        put_group(out, session, use);
    for (size_t i = 0; i < session->result_count; i++)
        if (session->results[i].workload->method == METHOD_TIME_AND_COUNTS)
            put_counts(out, &session->results[i]);
}
