/* Line charts of time, on a logarithmic axis because contenders differ by orders of magnitude. */
#include "driver/output.h"

#include <math.h>

enum { WIDTH = 360, HEIGHT = 230, LEFT = 58, RIGHT = 340, TOP = 12, BOTTOM = 190 };

struct chart {
    const struct result *result;
    bool by_percentile;
    unsigned threads[MOST_THREAD_COUNTS];
    unsigned columns;
    double low, high; /* powers of ten */
};

/* 0 where there is no figure. */
static double value_at(const struct chart *chart, enum contender contender, unsigned column) {
    const struct series *series =
        result_series(chart->result, contender, chart->threads[chart->by_percentile ? 0 : column]);
    return series ? series->figures[chart->by_percentile ? column : 0].median : 0;
}

static double x_of(const struct chart *chart, unsigned column) {
    return LEFT + 12 + (double)(RIGHT - LEFT - 24) * column / (chart->columns - 1);
}

static double y_of(const struct chart *chart, double value) {
    return BOTTOM - (BOTTOM - TOP) * (log10(value) - chart->low) / (chart->high - chart->low);
}

static struct chart lay_out(const struct result *result) {
    struct chart chart = {
        .result = result,
        .by_percentile = result->workload->method == METHOD_LATENCY,
        .low = INFINITY,
        .high = -INFINITY,
    };
    for (size_t i = 0; i < result->series_count; i++)
        if (result->series[i].contender == CONTENDER_BOBBIN)
            chart.threads[chart.columns++] = result->series[i].threads;
    if (chart.by_percentile)
        chart.columns = workload_metric_count(result->workload);
    for (enum contender contender = 0; contender < CONTENDER_COUNT; contender++) {
        for (unsigned column = 0; column < chart.columns; column++) {
            const double value = value_at(&chart, contender, column);
            if (value > 0) {
                chart.low = fmin(chart.low, log10(value) - 0.35);
                chart.high = fmax(chart.high, log10(value) + 0.35);
            }
        }
    }
    return chart;
}

static void put_axes(FILE *out, const struct chart *chart) {
    static const double steps[] = {1, 2, 5};
    const size_t step_count = chart->high - chart->low < 2.5 ? 3 : 1;
    for (int power = (int)floor(chart->low); power < chart->high; power++) {
        for (size_t i = 0; i < step_count; i++) {
            const double value = steps[i] * pow(10, power), y = y_of(chart, value);
            if (y >= TOP && y <= BOTTOM)
                fprintf(out,
                        "<path d=\"M%d %.1fH%d\" stroke=\"#8884\"/>"
                        "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%s</text>\n",
                        LEFT, y, RIGHT, LEFT - 5, y + 4,
                        quantity_text(value, UNIT_NANOSECONDS).chars);
        }
    }
    const struct workload *workload = chart->result->workload;
    const bool workers = workload->sweep == SWEEP_WORKERS;
    for (unsigned column = 0; column < chart->columns; column++)
        fprintf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%s</text>\n",
                x_of(chart, column), BOTTOM + 16,
                chart->by_percentile ? workload_metrics(workload)[column].key
                                     : text_of("%u", chart->threads[column] - workers).chars);
    const char *axis = workers ? "workers" : "running threads";
    fprintf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"middle\">time per %s, by %s</text>\n",
            (LEFT + RIGHT) / 2, BOTTOM + 34, workload->per,
            chart->by_percentile ? "percentile" : axis);
}

static void put_curve(FILE *out, const struct chart *chart, enum contender contender) {
    const char *colour = contenders[contender].colour;
    const bool is_limit = has_one_thread_count(chart->result->workload, contender);
    double last_x = 0, last_y = 0;
    for (unsigned column = 0; column < chart->columns; column++) {
        const double value = value_at(chart, contender, column);
        if (value <= 0)
            continue;
        const double x = x_of(chart, column), y = y_of(chart, value);
        if (last_x > 0)
            fprintf(out, "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"%s\"%s/>",
                    last_x, last_y, x, y, colour, contender == CONTENDER_BOBBIN ? "3" : "1.5",
                    is_limit ? " stroke-dasharray=\"4 3\"" : "");
        if (!is_limit)
            fprintf(out,
                    "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"%s\">"
                    "<title>%s: %s</title></circle>\n",
                    x, y, colour, contenders[contender].label,
                    quantity_text(value, UNIT_NANOSECONDS).chars);
        last_x = x;
        last_y = y;
    }
}

void write_curves(FILE *out, const struct result *result) {
    const struct chart chart = lay_out(result);
    if (chart.columns < 2 || chart.low > chart.high)
        return;
    fprintf(out, "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n", WIDTH, HEIGHT,
            result->workload->title);
    put_axes(out, &chart);
    /* Bobbin, the first, is drawn last and so on top. */
    for (enum contender contender = CONTENDER_COUNT; contender > 0; contender--)
        put_curve(out, &chart, contender - 1);
    fputs("</svg>\n", out);
}
