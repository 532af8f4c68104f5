/* The README's table: the headline workloads, each with every contender that it was measured
 * against, and then a count of the wins and losses over all workloads. */
#include "driver/comparison.h"
#include "driver/output.h"

static void put_slower_others(FILE *out, const struct result *result, struct comparison row) {
    const char *separator = "";
    for (enum contender contender = 0; contender < CONTENDER_COUNT; contender++) {
        const struct series *series = result_series(result, contender, row.bobbin->threads);
        if (series && series != row.other && (SET_OTHERS >> contender & 1)) {
            fprintf(out, "%s%s", separator, series_label(result, series));
            separator = ", ";
        }
    }
}

static void put_row(FILE *out, const struct result *result, struct comparison row) {
    const struct workload *workload = result->workload;
    fprintf(out, "| %s | %u | %s a %s | %s× %s | ", workload->headline, row.bobbin->threads,
            quantity_text(row.bobbin->figures[0].median, UNIT_NANOSECONDS).chars, workload->per,
            ratio_text(row.ratio).chars, series_label(result, row.other));
    put_slower_others(out, result, row);
    fputs(" |\n", out);
}

static void put_totals(FILE *out, const struct session *session) {
    unsigned compared = 0, ahead = 0, behind = 0;
    const struct result *worst = NULL;
    struct comparison worst_row = {0};
    for (size_t i = 0; i < session->result_count; i++) {
        const struct comparison row = compare(&session->results[i]);
        if (!row.bobbin || !row.other || row.other->contender == CONTENDER_BASELINE)
            continue;
        compared++;
        ahead += row.ratio > LEVEL_MARGIN;
        behind += row.ratio < 1 / LEVEL_MARGIN;
        if (!worst || row.ratio < worst_row.ratio) {
            worst = &session->results[i];
            worst_row = row;
        }
    }
    if (worst)
        fprintf(out,
                "\nOf all %u workloads that have a peer, Bobbin is faster than the fastest other "
                "on %u,\nwithin %.0f%% of it on %u, and slower on %u. Its lowest ratio is %s× %s, "
                "on `%s`.\n",
                compared, ahead, 100 * (LEVEL_MARGIN - 1), compared - ahead - behind, behind,
                ratio_text(worst_row.ratio).chars, series_label(worst, worst_row.other),
                worst->workload->name);
}

void write_summary(FILE *out, const struct session *session) {
    const struct machine *machine = &session->machine;
    put_markup(out,
               text_of("Bobbin %s on %s, %u CPU%s.%s", BENCH_VERSION, machine->cpu.chars,
                       machine->cpus, machine->cpus == 1 ? "" : "s",
                       session->options.smoke ? " A smoke test: the figures mean nothing." : "")
                   .chars);
    fputs("\n\n| workload | threads | Bobbin | speed against the fastest other | also measured |\n"
          "|---|--:|--:|---|---|\n",
          out);
    for (size_t i = 0; i < session->result_count; i++) {
        struct comparison row;
        if (compare_headline(&session->results[i], &row))
            put_row(out, &session->results[i], row);
    }
    put_totals(out, session);
}
