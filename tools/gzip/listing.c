/* Prints the rows of -l, their heading and their totals. */
#include "gzip/listing.h"

#include "common/escape.h"
#include "common/stream.h"

#include <inttypes.h>
#include <time.h>

static const char details_heading[] = "method  crc     date  time  ";

static void print_details(const struct gzip_file *file) {
    time_t seconds = file_output_time(file).tv_sec;
    struct tm local;
    char date[32];
    if (!localtime_r(&seconds, &local) || !strftime(date, sizeof date, "%b %e %H:%M", &local))
        date[0] = '\0';
    printf("defla %08" PRIx32 " %12s ", file->transfer.checksum.crc, date);
}

static void print_sizes(struct listed_sizes sizes, const char *name) {
    double deflated = (double)(sizes.compressed - sizes.framing);
    double saved = sizes.plain ? 100 * (1 - deflated / (double)sizes.plain) : 0;
    printf("%19" PRIu64 " %19" PRIu64 " %5.1f%% ", sizes.compressed, sizes.plain, saved);
    escape_terminal(stdout, name);
    putchar('\n');
    stream_flush_stdout();
}

void listing_add(struct listing *listing, const struct gzip_file *file) {
    const struct transfer *transfer = &file->transfer;
    const struct gzip_settings *settings = transfer->context->settings;
    struct listed_sizes sizes = {transfer->bytes_read, transfer->bytes_written,
                                 transfer->origin.header_size + MEMBER_TRAILER_SIZE};
    if (listing->rows++ == 0 && !settings->quiet)
        printf("%s%19s %19s  ratio uncompressed_name\n", settings->verbose ? details_heading : "",
               "compressed", "uncompressed");
    if (settings->verbose)
        print_details(file);
    print_sizes(sizes, file->output_path);
    listing->total.compressed += sizes.compressed;
    listing->total.plain += sizes.plain;
    listing->total.framing += sizes.framing;
}

void listing_finish(const struct listing *listing, const struct gzip_settings *settings) {
    if (listing->rows < 2 || settings->quiet)
        return;
    printf("%*s", settings->verbose ? (int)sizeof details_heading - 1 : 0, "");
    print_sizes(listing->total, "(totals)");
}
