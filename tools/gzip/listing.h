/* The table that -l prints, in the columns of GNU gzip. */
#ifndef TOOLS_GZIP_LISTING_H
#define TOOLS_GZIP_LISTING_H

#include "gzip/file.h"

struct listed_sizes {
    uint64_t compressed, plain;
    uint64_t framing; /* header and trailer, which the ratio leaves out */
};

/* Zeroed, it is empty. */
struct listing {
    size_t rows;
    struct listed_sizes total;
};

/* Prints the row of a file that has been read to the end of its compressed data. */
void listing_add(struct listing *listing, const struct gzip_file *file);
void listing_finish(const struct listing *listing, const struct gzip_settings *settings);

#endif
