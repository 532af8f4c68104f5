/* Decides whether each target is met, from the medians of one run, and puts that into words. */
#include "driver/verdict.h"

const char *const standing_words[STANDINGS] = {"met", "missed", "not judged"};

const struct series *best_rival(const struct result *result, unsigned rivals, unsigned threads,
                                unsigned metric) {
    const struct series *best = NULL;
    for (enum contender contender = 0; contender < CONTENDER_COUNT; contender++) {
        const struct series *series = result_series(result, contender, threads);
        if (series && (rivals >> contender & 1) &&
            (!best || series->figures[metric].median < best->figures[metric].median))
            best = series;
    }
    return best;
}

static bool is_met(const struct target *target, double own, double rival) {
    switch (target->goal) {
    case GOAL_UNDER:
        return own < target->factor;
    case GOAL_LEVEL:
        return own <= rival * LEVEL_MARGIN;
    case GOAL_WITHIN:
        return own <= rival * target->factor;
    default:
        return own * target->factor <= rival;
    }
}

/* In the target's own terms, so that the two can be read side by side. */
static struct text finding_text(const struct target *target, double speed) {
    if (target->goal == GOAL_WITHIN)
        return text_of("%s× the cost", number_text(1 / speed).chars);
    if (target->goal == GOAL_SHARE)
        return text_of("%s%% of the speed", number_text(100 * speed).chars);
    return text_of("%s× the speed", number_text(speed).chars);
}

struct verdict judge(const struct result *result, const struct target *target, bool smoke) {
    struct verdict verdict = {
        .standing = STANDING_UNJUDGED,
        .bobbin = result_series(result, CONTENDER_BOBBIN, target->threads),
        .rival = best_rival(result, target->rivals, target->threads, target->metric),
    };
    if (!verdict.bobbin || (target->rivals && !verdict.rival)) {
        verdict.finding = text_of("no figure for %s", verdict.bobbin ? "a rival" : "Bobbin");
        return verdict;
    }
    const double own = verdict.bobbin->figures[target->metric].median;
    const double rival = verdict.rival ? verdict.rival->figures[target->metric].median : 0;
    if (verdict.rival) {
        verdict.speed = rival / own;
        verdict.finding = finding_text(target, verdict.speed);
    } else {
        verdict.finding =
            quantity_text(own, workload_metrics(result->workload)[target->metric].unit);
    }
    if (!smoke)
        verdict.standing = is_met(target, own, rival) ? STANDING_MET : STANDING_MISSED;
    return verdict;
}

static struct text goal_text(const struct target *target, enum unit unit) {
    switch (target->goal) {
    case GOAL_UNDER:
        return text_of("under %s", quantity_text(target->factor, unit).chars);
    case GOAL_LEVEL:
        return text_of("level with %s", target->rivals_label);
    case GOAL_WITHIN:
        return text_of("within %g× the cost of %s", target->factor, target->rivals_label);
    case GOAL_SHARE:
        return text_of("%g%% of the speed of %s", 100 * target->factor, target->rivals_label);
    default:
        return target->factor == 1
                   ? text_of("ahead of %s", target->rivals_label)
                   : text_of("%g× the speed of %s", target->factor, target->rivals_label);
    }
}

struct text target_text(const struct workload *workload, const struct target *target) {
    const struct metric *metric = &workload_metrics(workload)[target->metric];
    const struct text goal = goal_text(target, metric->unit);
    if (workload->sweep == SWEEP_THREADS || workload->sweep == SWEEP_WORKERS)
        return text_of("%s, at %s", goal.chars, threads_text(workload, target->threads).chars);
    return workload_metric_count(workload) > 1 ? text_of("%s: %s", metric->label, goal.chars)
                                               : goal;
}

struct text score_text(const struct session *session) {
    unsigned counts[STANDINGS] = {0};
    for (size_t i = 0; i < session->result_count; i++) {
        const struct result *result = &session->results[i];
        for (unsigned t = 0; t < workload_target_count(result->workload); t++)
            counts[judge(result, &result->workload->targets[t], session->options.smoke).standing]++;
    }
    const struct text score =
        text_of("Targets: %u met, %u missed", counts[STANDING_MET], counts[STANDING_MISSED]);
    if (counts[STANDING_UNJUDGED] == 0)
        return score;
    return text_of("%s, %u not judged", score.chars, counts[STANDING_UNJUDGED]);
}
