/* The headline chart: Bobbin beside the fastest peer, on workloads that the catalog names
 * beforehand, so a loss shows as plainly as a win. */
#include "driver/comparison.h"
#include "driver/output.h"

#include <math.h>

enum { WIDTH = 760, TOP = 58, ROW_HEIGHT = 42, FOOT = 28, BARS_LEFT = 262, BARS_WIDTH = 260 };

static void put_bar(FILE *out, const struct series *series, double longest, int y) {
    const double time = series->figures[0].median, width = fmax(2, BARS_WIDTH * time / longest);
    const bool is_bobbin = series->contender == CONTENDER_BOBBIN;
    fprintf(out,
            "<rect x=\"%d\" y=\"%d\" width=\"%.1f\" height=\"13\" rx=\"2\" fill=\"%s\"/>"
            "<text x=\"%.1f\" y=\"%d\" font-size=\"11\" fill=\"#57606a\">%s, %s</text>\n",
            BARS_LEFT, y, width, is_bobbin ? contenders[CONTENDER_BOBBIN].colour : "#afb8c1",
            BARS_LEFT + width + 6, y + 11, contenders[series->contender].label,
            quantity_text(time, UNIT_NANOSECONDS).chars);
}

static void put_row(FILE *out, const struct workload *workload, struct comparison row, int y) {
    fprintf(out,
            "<text x=\"16\" y=\"%d\">%s</text>"
            "<text x=\"16\" y=\"%d\" font-size=\"11\" fill=\"#57606a\">per %s, %s</text>\n",
            y + 12, workload->headline, y + 26, workload->per,
            threads_text(workload, row.bobbin->threads).chars);
    const double longest = fmax(row.bobbin->figures[0].median, row.other->figures[0].median);
    put_bar(out, row.bobbin, longest, y);
    put_bar(out, row.other, longest, y + 15);
    fprintf(out,
            "<text x=\"%d\" y=\"%d\" text-anchor=\"end\" font-size=\"16\" font-weight=\"600\">"
            "%s×</text>\n",
            WIDTH - 16, y + 19, ratio_text(row.ratio).chars);
}

void write_headline_chart(FILE *out, const struct session *session) {
    struct comparison row;
    int bottom = TOP;
    for (size_t i = 0; i < session->result_count; i++)
        bottom += compare_headline(&session->results[i], &row) ? ROW_HEIGHT : 0;

    /* It has a background of its own, so it can be read on a dark page too. */
    fprintf(out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" width=\"%d\" "
            "style=\"max-width:100%%\" role=\"img\" font-family=\"system-ui,sans-serif\" "
            "font-size=\"13\" fill=\"#1f2328\">\n<title>Bobbin beside the fastest peer</title>\n"
            "<rect width=\"100%%\" height=\"100%%\" rx=\"6\" fill=\"#fff\"/>\n"
            "<text x=\"16\" y=\"26\" font-size=\"16\" font-weight=\"600\">"
            "Bobbin beside the fastest peer</text>\n"
            "<g font-size=\"11\" fill=\"#57606a\"><text x=\"16\" y=\"43\">%s</text>\n"
            "<text x=\"%d\" y=\"43\" text-anchor=\"end\">speed-up</text>\n<text x=\"16\" y=\"%d\">",
            WIDTH, bottom + FOOT, WIDTH,
            session->options.smoke ? "A smoke test: the figures mean nothing."
            : bottom == TOP        ? "This run has no headline workload with a peer."
                                   : "Median time; shorter is better.",
            WIDTH - 16, bottom + FOOT / 2);
    put_markup(out, text_of("%s, %u CPUs. %s.", session->machine.cpu.chars, session->machine.cpus,
                            BENCH_COMPILER)
                        .chars);
    fputs("</text></g>\n", out);
    int y = TOP;
    for (size_t i = 0; i < session->result_count; i++) {
        if (compare_headline(&session->results[i], &row)) {
            put_row(out, session->results[i].workload, row, y);
            y += ROW_HEIGHT;
        }
    }
    fputs("</svg>\n", out);
}
