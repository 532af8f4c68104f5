/* `bobbin demo`: runs the frame loop both ways, and shows what each did to the frames. */
#include "demo/command.h"

#include "common/interrupt.h"
#include "common/options.h"
#include "common/stream.h"
#include "demo/chart.h"
#include "demo/frames.h"

#include <inttypes.h>
#include <langinfo.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

enum { DEFAULT_VERTICES = 8000000, MOST_VERTICES = 200000000, OPTION_VERTICES = 256 };

static const char help[] =
    "Usage: bobbin demo [OPTION]...\n"
    "Run a 60 Hz frame loop twice while a large mesh is scaled and its bounds are\n"
    "recomputed: first on the main thread, then in jobs that a coroutine awaits.\n"
    "Show the frame times of both, and check that the results agree.\n"
    "\n"
    "      --vertices N   size of the mesh, at 24 bytes each (default: 8000000)\n"
    "  -j, --jobs N       worker threads (default: every usable CPU but one)\n"
    "  -h, --help         show this help\n"
    "  -V, --version      show the version\n"
    "\n"
    "Examples:\n"
    "  bobbin demo --vertices 20000000\n"
    "  BOBBIN_TRACE=demo.json bobbin demo      record a trace for Perfetto\n";

struct trial {
    const char *title;
    enum workplace workplace;
    struct history history;
    uint64_t checksum;
};

/* Asks without setlocale, which would also change how numbers are printed. */
static bool locale_is_utf8(void) {
    locale_t locale = newlocale(LC_CTYPE_MASK, "", (locale_t)0);
    if (!locale)
        return false;
    bool is_utf8 = strcmp(nl_langinfo_l(CODESET, locale), "UTF-8") == 0;
    freelocale(locale);
    return is_utf8;
}

static struct chart_style choose_style(double worst) {
    const double period = 1.0 / FRAMES_PER_SECOND, step = CHART_ROWS * 0.001;
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    return (struct chart_style){
        .top = ceil(fmax(worst, 2 * period) / step) * step,
        .late = 1.5 * period,
        .unicode = locale_is_utf8(),
        .colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                  !(terminal && strcmp(terminal, "dumb") == 0),
    };
}

static double worst_frame(const struct trial *trial) {
    return chart_worst(trial->history.frames, trial->history.count);
}

static void show_trial(const struct trial *trial, const struct chart_style *style) {
    const struct history *history = &trial->history;
    size_t late = 0;
    for (size_t i = 0; i < history->count; i++)
        late += history->frames[i] > style->late;
    printf("\n%s\n", trial->title);
    chart_draw(stdout, history->frames, history->count, style);
    printf("  worst frame %.1f ms; %zu of %zu frames late\n", worst_frame(trial) * 1000, late,
           history->count);
    printf("  main thread busy for at most %.2f ms a frame; each result ready in %.0f ms\n",
           history->longest_tick * 1000, history->scaling * 1000);
}

static bool show_results(const struct trial trials[2], const struct bounds *bounds) {
    struct chart_style style = choose_style(fmax(worst_frame(&trials[0]), worst_frame(&trials[1])));
    show_trial(&trials[0], &style);
    show_trial(&trials[1], &style);
    if (trials[0].checksum != trials[1].checksum) {
        message_error("the results differ: checksums %016" PRIx64 " and %016" PRIx64,
                      trials[0].checksum, trials[1].checksum);
        return false;
    }
    printf("\nBoth results agree: bounds (%.2f, %.2f, %.2f) to (%.2f, %.2f, %.2f),\n"
           "and checksum %016" PRIx64 " over every vertex.\n",
           bounds->min[0], bounds->min[1], bounds->min[2], bounds->max[0], bounds->max[1],
           bounds->max[2], trials[0].checksum);
    return true;
}

static bool compare(const struct runtime *runtime, size_t vertices) {
    struct trial trials[] = {
        {.title = "On the main thread", .workplace = ON_MAIN_THREAD},
        {.title = "In jobs that a coroutine awaits", .workplace = IN_JOBS},
    };
    unsigned workers = bobbin_pool_workers(runtime->pool);
    printf("Scaling %zu vertices %d times in a %d Hz frame loop, with %u worker%s.\n", vertices,
           SCALINGS, FRAMES_PER_SECOND, workers, workers == 1 ? "" : "s");
    stream_flush_stdout();

    struct terrain terrain = {.vertices = calloc(vertices, sizeof(struct vertex)),
                              .count = vertices};
    int status = terrain.vertices ? BOBBIN_OK : BOBBIN_NO_MEMORY;
    for (struct trial *trial = trials; trial < trials + 2 && status == BOBBIN_OK; trial++) {
        status = terrain_generate(&terrain, runtime->pool);
        if (status == BOBBIN_OK)
            status = frames_run(runtime, &terrain, trial->workplace, &trial->history);
        if (status == BOBBIN_OK)
            trial->checksum = terrain_checksum(&terrain);
    }
    if (status != BOBBIN_OK && !interrupt_seen())
        message_error("%s", bobbin_strerror(status));
    bool agree = status == BOBBIN_OK && show_results(trials, &terrain.bounds);
    free(terrain.vertices);
    free(trials[0].history.frames);
    free(trials[1].history.frames);
    return agree;
}

int demo_main(int argc, char **argv) {
    static const struct option words[] = {
        {"vertices", required_argument, NULL, OPTION_VERTICES},
        {"jobs", required_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},
        {NULL, 0, NULL, 0},
    };
    size_t vertices = DEFAULT_VERTICES;
    unsigned workers = bobbin_cpu_count() > 1 ? bobbin_cpu_count() - 1 : 1;
    optind = 0;
    for (int option; (option = options_next(argc, argv, ":j:hV", words)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (option == 'V')
            return options_print_version();
        if (option == '?' || (option == 'j' && !options_parse_threads(optarg, &workers)) ||
            (option == OPTION_VERTICES &&
             !options_parse_count("--vertices", optarg, 1, MOST_VERTICES, &vertices)))
            return EXIT_USAGE;
    }
    if (optind < argc)
        return options_error("unexpected argument '%s'", argv[optind]);

    struct runtime runtime;
    if (!runtime_open(&runtime, workers))
        return EXIT_FAILURE;
    bool agree = compare(&runtime, vertices);
    runtime_close(&runtime);
    return agree ? EXIT_SUCCESS : EXIT_FAILURE;
}
