/* Starts one peer's program on one workload, and reads what it prints. */
#include "driver/run.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_WORDS = 24, LEAST_DEADLINE_SECONDS = 120 };

struct command {
    char *words[MOST_WORDS];
    size_t count;
    char program[PATH_MAX + 64];
    struct text threads, seconds, deadline;
};

static void add_word(struct command *command, const char *word) {
    command->words[command->count++] = (char *)word;
}

static void add_option(struct command *command, const char *option, const char *value) {
    add_word(command, option);
    add_word(command, value);
}

static void locate(struct command *command, const char *program) {
    char own[PATH_MAX] = "";
    const char *slash =
        readlink("/proc/self/exe", own, sizeof own - 1) > 0 ? strrchr(own, '/') : NULL;
    snprintf(command->program, sizeof command->program, "%.*s" BENCH_PEERS_FOLDER "/%s",
             slash ? (int)(slash + 1 - own) : 0, own, program);
}

static void compose(struct command *command, const struct options *options,
                    const struct workload *workload, const struct series *series) {
    if (workload->method == METHOD_INSTRUCTIONS) {
        add_option(command, "valgrind", "--tool=callgrind");
        add_option(command, "--toggle-collect=counted_runs*", "--callgrind-out-file=/dev/null");
        add_word(command, "--log-fd=1");
    }
    const bool is_cxx = workload->is_cxx && series->contender <= CONTENDER_BASELINE;
    locate(command, is_cxx ? "bobbin-cxx" : contenders[series->contender].program);
    command->threads = text_of("%u", series->threads);
    command->seconds = text_of("%g", options->seconds);
    command->deadline = text_of("%.0f", LEAST_DEADLINE_SECONDS + 4 * options->seconds);
    add_option(command, command->program, workload->name);
    add_option(command, "--threads", command->threads.chars);
    add_option(command, "--seconds", command->seconds.chars);
    add_option(command, "--deadline", command->deadline.chars);
    if (options->smoke)
        add_option(command, "--smoke", "--runs=2");
    if (series->contender == CONTENDER_BASELINE)
        add_word(command, "--baseline");
}

/* Gives the program's standard output, or NULL and errno. */
static FILE *launch(const struct command *command, pid_t *child) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return NULL;
    FILE *output = fdopen(ends[0], "r");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int error = output ? posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO) : errno;
    if (error == 0)
        error = posix_spawnp(child, command->words[0], &actions, NULL, command->words, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error == 0)
        return output;
    if (output)
        fclose(output);
    else
        close(ends[0]);
    errno = error;
    return NULL;
}

/* The value, if the line is "key: value". */
static const char *value_of(const char *line, const char *key) {
    const size_t length = strlen(key);
    const bool matches = strncmp(line, key, length) == 0 && strncmp(line + length, ": ", 2) == 0;
    return matches ? line + length + 2 : NULL;
}

/* True if every metric was there. */
static bool read_output(FILE *output, const struct workload *workload, struct series *series) {
    static const char collected[] = "== Collected : ";
    const unsigned metrics = workload_metric_count(workload);
    double scale = workload->method == METHOD_INSTRUCTIONS ? 0 : 1;
    unsigned found = 0;
    for (struct text line; fgets(line.chars, sizeof line.chars, output);) {
        line.chars[strcspn(line.chars, "\n")] = '\0';
        const char *value;
        if (found < metrics &&
            (value = value_of(line.chars, workload_metrics(workload)[found].key)))
            series->samples[found++][series->rounds] = strtod(value, NULL);
        else if ((value = value_of(line.chars, "idiom")))
            series->note = text_of("%s", value);
        else if ((value = value_of(line.chars, "skipped")))
            *series = (struct series){series->contender, series->threads, OUTCOME_SKIPPED,
                                      .note = text_of("%s", value)};
        else if ((value = strstr(line.chars, collected)))
            scale = strtod(value + strlen(collected), NULL);
    }
    series->samples[0][series->rounds] *= scale;
    return found == metrics && scale > 0 && isfinite(series->samples[0][series->rounds]);
}

static void end_series(struct series *series, enum outcome outcome, struct text why) {
    series->outcome = outcome;
    series->note = why;
}

static void take_exit(struct series *series, int status, bool complete) {
    if (WIFSIGNALED(status))
        end_series(series, OUTCOME_FAILED,
                   text_of("%s", WTERMSIG(status) == SIGALRM ? "took too long"
                                                             : strsignal(WTERMSIG(status))));
    else if (WEXITSTATUS(status) == EXIT_NOT_RUN)
        series->outcome = series->outcome == OUTCOME_SKIPPED ? OUTCOME_SKIPPED : OUTCOME_ABSENT;
    else if (WEXITSTATUS(status) != EXIT_SUCCESS)
        end_series(series, OUTCOME_FAILED, text_of("exit status %d", WEXITSTATUS(status)));
    else if (!complete)
        end_series(series, OUTCOME_FAILED, text_of("it printed no figure"));
    else
        series->rounds++;
}

void run_round(const struct options *options, const struct workload *workload,
               struct series *series) {
    const bool needs_valgrind = workload->method == METHOD_INSTRUCTIONS;
    if (needs_valgrind && BENCH_SANITIZED) {
        end_series(series, OUTCOME_SKIPPED, text_of("valgrind cannot run a sanitized build"));
        return;
    }
    /* OpenMP reads this as it loads. Its default, to spin for many milliseconds, is its best under
     * constant load; where the pool is meant to sleep, "passive" is. */
    if (workload->idles)
        setenv("OMP_WAIT_POLICY", "passive", 1);
    else
        unsetenv("OMP_WAIT_POLICY");

    struct command command = {.count = 0};
    compose(&command, options, workload, series);
    pid_t child = 0;
    FILE *output = launch(&command, &child);
    if (!output) {
        if (needs_valgrind && errno == ENOENT)
            end_series(series, OUTCOME_SKIPPED, text_of("valgrind is not installed"));
        else
            end_series(series, OUTCOME_FAILED, text_of("cannot start: %s", strerror(errno)));
        return;
    }
    const bool complete = read_output(output, workload, series);
    fclose(output);
    int status;
    if (waitpid(child, &status, 0) == child)
        take_exit(series, status, complete);
    else
        end_series(series, OUTCOME_FAILED, text_of("cannot wait: %s", strerror(errno)));
}
