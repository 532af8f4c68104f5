/* Finds the fastest other contender, and the ratio to it. */
#include "driver/comparison.h"

#include "driver/verdict.h"

unsigned compared_threads(const struct result *result) {
    return result->series_count ? result->series[result->series_count - 1].threads : 0;
}

struct comparison compare(const struct result *result) {
    const unsigned threads = compared_threads(result);
    struct comparison comparison = {.bobbin = result_series(result, CONTENDER_BOBBIN, threads),
                                    .other = best_rival(result, SET_OTHERS, threads, 0)};
    if (comparison.bobbin && comparison.other) {
        const struct figure own = comparison.bobbin->figures[0];
        const struct figure other = comparison.other->figures[0];
        comparison.ratio = other.median / own.median;
        comparison.lowest = other.least / own.most;
        comparison.highest = other.most / own.least;
    }
    return comparison;
}

bool compare_headline(const struct result *result, struct comparison *comparison) {
    *comparison = compare(result);
    return result->workload->headline && comparison->bobbin && comparison->other;
}

bool is_behind(struct comparison comparison) {
    return comparison.ratio < 0.995;
}

struct text ratio_text(double ratio) {
    return text_of("%.*f", ratio < 1.995 ? 2 : ratio < 9.95 ? 1 : 0, ratio);
}

struct text spread_text(struct comparison comparison) {
    if (comparison.bobbin->rounds < 2 || comparison.other->rounds < 2)
        return (struct text){""};
    return text_of("%s to %s", ratio_text(comparison.lowest).chars,
                   ratio_text(comparison.highest).chars);
}
