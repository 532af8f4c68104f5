/* Parses and checks the command line. */
#include "driver/options.h"

#include "catalog/number.h"
#include "driver/format.h"

#include <bobbin.h>
#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "Usage: bobbin-bench [OPTION]...\n"
    "Measures Bobbin beside other job systems, each in a process of its own, and says\n"
    "which of its targets are met.\n\n"
    "  --filter LIST    only these workloads: names or patterns, as in jobs,'loop-*'\n"
    "  --list           name the workloads and their targets, and run nothing\n"
    "  --threads LIST   counts of running threads, for the workloads that scale\n"
    "                   (default 1,2,4,... up to every usable CPU)\n"
    "  --rounds N       processes for each figure (default 3 to 5)\n"
    "  --seconds S      timed runs in each process (default 0.03)\n"
    "  --smoke          run everything once on tiny input, only to check the results\n"
    "  --json           print JSON instead of the table\n"
    "  --report FILE    write a self-contained HTML page\n"
    "  --markdown FILE  write Markdown tables; in an existing file, between its\n"
    "                   <!-- bobbin-bench begin --> and <!-- bobbin-bench end -->\n"
    "  --summary FILE   write a short Markdown table of the headline results, likewise\n"
    "  --chart FILE     write an SVG chart of the headline results\n"
    "  -h, --help       show this\n"
    "  -V, --version    show the version\n\n"
    "Exit status: 0 if every result was right, whether or not the targets were met;\n"
    "1 if a run failed or a file could not be written; 2 for bad usage.\n"
    "To profile one workload, run " BENCH_PEERS_FOLDER "/bobbin, beside this program.\n";

static _Noreturn void refuse(const char *why, const char *argument) {
    complain(argument, why);
    fputs("Try 'bobbin-bench --help'.\n", stderr);
    exit(EXIT_USAGE);
}

/* Copies the next item of a comma-separated list, and steps past it. NULL follows the last. */
static bool next_item(const char **list, struct text *item) {
    if (!*list)
        return false;
    const size_t length = strcspn(*list, ",");
    *item = text_of("%.*s", (int)length, *list);
    *list = (*list)[length] ? *list + length + 1 : NULL;
    return true;
}

bool options_select(const struct options *options, const struct workload *workload) {
    struct text pattern;
    for (const char *list = options->filter; next_item(&list, &pattern);)
        if (fnmatch(pattern.chars, workload->name, 0) == 0)
            return true;
    return !options->filter;
}

static void check_filter(const char *list) {
    for (struct text pattern; next_item(&list, &pattern);) {
        size_t i = 0;
        while (i < workload_count && fnmatch(pattern.chars, workloads[i].name, 0) != 0)
            i++;
        if (i == workload_count)
            refuse("no workload has this name; see --list", pattern.chars);
    }
}

/* Keeps the counts in rising order, each once. */
static void add_thread_count(struct options *options, unsigned threads) {
    unsigned at = 0;
    while (at < options->thread_counts && options->threads[at] < threads)
        at++;
    if (at < options->thread_counts && options->threads[at] == threads)
        return;
    if (options->thread_counts == MOST_THREAD_COUNTS)
        refuse("takes at most 32 counts", "--threads");
    for (unsigned i = options->thread_counts++; i > at; i--)
        options->threads[i] = options->threads[i - 1];
    options->threads[at] = threads;
}

static void parse_threads(struct options *options, const char *list) {
    for (struct text item; next_item(&list, &item);) {
        unsigned threads;
        if (!parse_count(item.chars, MOST_THREADS, &threads))
            refuse("--threads takes counts from 1 to 1024", item.chars);
        add_thread_count(options, threads);
    }
}

/* Most targets are set at two threads, so two is there even on one CPU. */
static void sweep_threads(struct options *options) {
    const unsigned cpus = bobbin_cpu_count() < MOST_THREADS ? bobbin_cpu_count() : MOST_THREADS;
    for (unsigned threads = 1; threads <= 2 || (threads < cpus && !options->smoke); threads *= 2)
        add_thread_count(options, threads);
    if (!options->smoke)
        add_thread_count(options, cpus);
}

static void take_option(struct options *options, int option, const char *word) {
    switch (option) {
    case 'f':
        if (options->filter)
            refuse("give it once, with commas between the names", "--filter");
        check_filter(options->filter = optarg);
        break;
    case 't':
        parse_threads(options, optarg);
        break;
    case 'n':
        options->rounds_given = true;
        if (!parse_count(optarg, MOST_ROUNDS, &options->rounds))
            refuse("--rounds takes a count from 1 to 99", optarg);
        break;
    case 's':
        if (!parse_seconds(optarg, 60, &options->seconds))
            refuse("--seconds takes a time above 0 and up to 60", optarg);
        break;
    case 'r':
        options->report = optarg;
        break;
    case 'm':
        options->markdown = optarg;
        break;
    case 'u':
        options->summary = optarg;
        break;
    case 'c':
        options->chart = optarg;
        break;
    case 'h':
        fputs(help, stdout);
        exit(EXIT_SUCCESS);
    case 'V':
        puts("bobbin-bench " BENCH_VERSION);
        exit(EXIT_SUCCESS);
    case ':':
        refuse("this option needs a value", word);
    case '?':
        refuse("unknown option", word);
    default:
        options->smoke |= option == 'k';
        options->json |= option == 'j';
        options->list |= option == 'l';
    }
}

struct options options_parse(int argc, char **argv) {
    static const struct option known[] = {
        {"filter", required_argument, NULL, 'f'},  {"threads", required_argument, NULL, 't'},
        {"rounds", required_argument, NULL, 'n'},  {"seconds", required_argument, NULL, 's'},
        {"report", required_argument, NULL, 'r'},  {"markdown", required_argument, NULL, 'm'},
        {"summary", required_argument, NULL, 'u'}, {"chart", required_argument, NULL, 'c'},
        {"smoke", no_argument, NULL, 'k'},         {"json", no_argument, NULL, 'j'},
        {"list", no_argument, NULL, 'l'},          {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},       {NULL, 0, NULL, 0},
    };
    struct options options = {.rounds = 5, .seconds = 0.03};
    for (int word = 1, option; (option = getopt_long(argc, argv, "+:hV", known, NULL)) != -1;) {
        take_option(&options, option, argv[word]);
        word = optind;
    }
    if (optind < argc)
        refuse("unexpected argument; workloads are chosen with --filter", argv[optind]);
    if (options.thread_counts == 0)
        sweep_threads(&options);
    if (options.smoke && !options.rounds_given)
        options.rounds = 1;
    return options;
}
