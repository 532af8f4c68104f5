/* What the command line of `bobbin gzip` asked for. */
#ifndef TOOLS_GZIP_SETTINGS_H
#define TOOLS_GZIP_SETTINGS_H

#include <stdbool.h>

enum destination { TO_FILE, TO_STDOUT, TO_NOWHERE };

struct gzip_settings {
    enum destination destination;
    int level;
    unsigned threads;
    const char *suffix;
    bool decompress, list, keep, force, recursive, quiet, verbose;
    bool members;    /* write a member for each block */
    bool use_origin; /* store or restore the file's name and time */
};

#endif
