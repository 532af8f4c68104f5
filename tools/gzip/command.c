/* Reads the command line of `bobbin gzip`. */
#include "gzip/command.h"

#include "common/options.h"
#include "gzip/batch.h"

#include <bobbin.h>
#include <stdlib.h>
#include <string.h>

enum { OPTION_MEMBERS = 256 };

static const char help[] =
    "Usage: bobbin gzip [OPTION]... [FILE]...\n"
    "Compress each FILE to FILE.gz on every CPU, or decompress it. With no FILE, or\n"
    "when FILE is -, read standard input and write standard output.\n"
    "\n"
    "  -c, --stdout       write to standard output, and keep the files\n"
    "  -d, --decompress   decompress\n"
    "  -t, --test         check compressed files, and write nothing\n"
    "  -l, --list         check compressed files, and list their sizes\n"
    "  -k, --keep         keep the input files\n"
    "  -f, --force        overwrite outputs; accept links, .gz names and terminals;\n"
    "                     with -dc, copy what is not gzip data\n"
    "  -r, --recursive    take the regular files under each folder\n"
    "  -1, --fast         compress fastest; -2 to -8 lie between; the default is -6\n"
    "  -9, --best         compress smallest\n"
    "      --members      write a member for each MiB, so that -d runs in parallel;\n"
    "                     browsers and some libraries read only the first member\n"
    "  -j, --jobs N       compute on N threads (default: every usable CPU)\n"
    "  -N, --name         store the file's name and time; with -d, restore them\n"
    "  -n, --no-name      neither store nor restore them (the default)\n"
    "  -S, --suffix SUF   use SUF in place of .gz\n"
    "  -q, --quiet        show no progress bar and no notices\n"
    "  -v, --verbose      show each file's sizes\n"
    "  -h, --help         show this help\n"
    "  -V, --version      show the version\n"
    "\n"
    "Examples:\n"
    "  bobbin gzip -k dump.sql                 write dump.sql.gz, and keep dump.sql\n"
    "  bobbin gzip -dr logs                    decompress every .gz file under logs\n"
    "  tar c src | bobbin gzip > src.tar.gz\n"
    "  tar -I 'bobbin gzip' -xf src.tar.gz\n"
    "\n"
    "Exit status: 0 on success, 1 if any file failed, 2 for wrong usage.\n";

static const char letters[] = ":cdtlkfrj:NnS:qvhV123456789";
static const struct option words[] = {
    {"stdout", no_argument, NULL, 'c'},
    {"to-stdout", no_argument, NULL, 'c'},
    {"decompress", no_argument, NULL, 'd'},
    {"uncompress", no_argument, NULL, 'd'},
    {"test", no_argument, NULL, 't'},
    {"list", no_argument, NULL, 'l'},
    {"keep", no_argument, NULL, 'k'},
    {"force", no_argument, NULL, 'f'},
    {"recursive", no_argument, NULL, 'r'},
    {"fast", no_argument, NULL, '1'},
    {"best", no_argument, NULL, '9'},
    {"jobs", required_argument, NULL, 'j'},
    {"members", no_argument, NULL, OPTION_MEMBERS},
    {"suffix", required_argument, NULL, 'S'},
    {"name", no_argument, NULL, 'N'},
    {"no-name", no_argument, NULL, 'n'},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},
    {NULL, 0, NULL, 0},
};

static bool set_suffix(struct gzip_settings *settings, const char *suffix) {
    if (!*suffix || strchr(suffix, '/')) {
        options_error("-S takes the ending of a file name, such as .gz, not '%s'", suffix);
        return false;
    }
    settings->suffix = suffix;
    return true;
}

static bool apply(struct gzip_settings *settings, int option) {
    switch (option) {
    case 'c':
        if (settings->destination == TO_FILE)
            settings->destination = TO_STDOUT;
        return true;
    case 'l':
    case 't':
        settings->list |= option == 'l';
        settings->destination = TO_NOWHERE;
        settings->decompress = true;
        return true;
    case 'd':
        settings->decompress = true;
        return true;
    case 'k':
        settings->keep = true;
        return true;
    case 'f':
        settings->force = true;
        return true;
    case 'r':
        settings->recursive = true;
        return true;
    case 'q':
    case 'v':
        settings->quiet = option == 'q';
        settings->verbose = option == 'v';
        return true;
    case 'j':
        return options_parse_threads(optarg, &settings->threads);
    case OPTION_MEMBERS:
        settings->members = true;
        return true;
    case 'S':
        return set_suffix(settings, optarg);
    case 'N':
    case 'n':
        settings->use_origin = option == 'N';
        return true;
    case '?':
        return false;
    default:
        settings->level = option - '0';
        return true;
    }
}

int gzip_main(int argc, char **argv) {
    struct gzip_settings settings = {.level = 6, .threads = bobbin_cpu_count(), .suffix = ".gz"};
    optind = 0;
    for (int option; (option = options_next(argc, argv, letters, words)) != -1;) {
        if (option == 'h') {
            fputs(help, stdout);
            return EXIT_SUCCESS;
        }
        if (option == 'V')
            return options_print_version();
        if (!apply(&settings, option))
            return EXIT_USAGE;
    }
    char *standard_input[] = {"-", NULL};
    return batch_run(&settings, optind < argc ? argv + optind : standard_input) ? EXIT_SUCCESS
                                                                                : EXIT_FAILURE;
}
