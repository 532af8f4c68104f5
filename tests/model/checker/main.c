/* The command line of the model checker. */
#include "model/checker/shadow.h"
#include "model/model.h"

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char usage[] =
    "usage: model-check [OPTION]... [MODEL]...\n"
    "  --list            name each model, with its number of runs\n"
    "  --runs N          make N runs of each model instead\n"
    "  --seed N          begin with this seed, not with 1\n"
    "  --trace           make one run, and print each step\n"
    "  --sites           afterwards list every atomic step, and how often it was executed\n"
    "  --weaken N:ORDER  give the step that --sites numbers N this ordering\n"
    "Exit status: 0 if every run passed, 1 if one failed, 2 for bad usage.\n";

static const char *const order_names[] = {
    [ORDER_RELAXED] = "relaxed", [ORDER_ACQUIRE] = "acquire", [ORDER_RELEASE] = "release",
    [ORDER_BOTH] = "both",       [ORDER_FULL] = "full",       [ORDER_LIGHT] = "light",
    [ORDER_HEAVY] = "heavy"};

extern const struct model __start_models[], __stop_models[];
extern struct site __start_sites[], __stop_sites[];

static const struct model *running;

/* The library's destructors must not run outside a model. */
static _Noreturn void leave(int status) {
    fflush(stdout);
    _exit(status);
}

static _Noreturn void refuse_argument(const char *argument) {
    fprintf(stderr, "model-check: bad argument: %s\n%s", argument, usage);
    leave(2);
}

void engine_fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("FAILED: ");
    vprintf(format, arguments);
    va_end(arguments);
    printf("\nTo see it: model-check --trace --seed %" PRIu64 " %s\n", engine.seed, running->name);
    leave(1);
}

static void fail_at_signal(int number) {
    engine_fail("%s", strsignal(number));
}

static void catch_crashes(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    const struct sigaction action = {.sa_handler = fail_at_signal, .sa_flags = (int)SA_RESETHAND};
    for (size_t index = 0; index < sizeof crashes / sizeof *crashes; index++)
        sigaction(crashes[index], &action, NULL);
}

static uint64_t parse_count(const char *text) {
    char *end;
    const long long count = strtoll(text, &end, 10);
    if (*end || count < 1)
        refuse_argument(text);
    return (uint64_t)count;
}

static void weaken(const char *text) {
    char *end;
    const long number = strtol(text, &end, 10);
    if (*end != ':' || number < 0 || number >= __stop_sites - __start_sites)
        refuse_argument(text);
    uint8_t order = 0;
    while (strcmp(end + 1, order_names[order]) != 0)
        if (++order > ORDER_HEAVY)
            refuse_argument(text);
    __start_sites[number].order = order;
}

static void list_sites(void) {
    for (const struct site *site = __start_sites; site < __stop_sites; site++)
        printf("%td\t%" PRIu64 "\t%s\t%s\t%u\t%s\t%s\n", site - __start_sites, site->executions,
               order_names[site->order], site->file, site->line, site->function, site->text);
}

static const struct model *model_named(const char *name) {
    for (const struct model *model = __start_models; model < __stop_models; model++)
        if (strcmp(model->name, name) == 0)
            return model;
    refuse_argument(name);
}

static void run_once(void) {
    kernel_reset();
    threads_run_main(running->body);
    shadow_check_for_leaks();
}

static void explore(const struct model *model, uint64_t seed, uint64_t runs) {
    running = model;
    runs = engine.is_tracing ? 1 : runs ? runs : model->runs;
    engine_explore(run_once, seed, runs);
    printf("ok %s, %" PRIu64 " runs\n", model->name, runs);
    fflush(stdout);
}

int main(int count, char **arguments) {
    static const struct option options[] = {{"list", no_argument, NULL, 'l'},
                                            {"runs", required_argument, NULL, 'r'},
                                            {"seed", required_argument, NULL, 's'},
                                            {"trace", no_argument, NULL, 't'},
                                            {"sites", no_argument, NULL, 'i'},
                                            {"weaken", required_argument, NULL, 'w'},
                                            {NULL, 0, NULL, 0}};
    uint64_t seed = 1;
    uint64_t runs = 0;
    bool lists_sites = false;
    for (int option; (option = getopt_long(count, arguments, "", options, NULL)) != -1;) {
        switch (option) {
        case 'l':
            for (const struct model *model = __start_models; model < __stop_models; model++)
                printf("%s %" PRIu64 "\n", model->name, model->runs);
            leave(0);
        case 'r':
            runs = parse_count(optarg);
            break;
        case 's':
            seed = parse_count(optarg);
            break;
        case 't':
            engine.is_tracing = true;
            break;
        case 'i':
            lists_sites = true;
            break;
        case 'w':
            weaken(optarg);
            break;
        default:
            refuse_argument(arguments[optind - 1]);
        }
    }
    catch_crashes();
    for (const struct model *model = __start_models; optind == count && model < __stop_models;)
        explore(model++, seed, runs);
    for (int index = optind; index < count; index++)
        explore(model_named(arguments[index]), seed, runs);
    if (lists_sites)
        list_sites();
    leave(0);
}
