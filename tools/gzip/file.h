/* One file's way from input to output, and gzip's rules for what may be replaced. */
#ifndef TOOLS_GZIP_FILE_H
#define TOOLS_GZIP_FILE_H

#include "gzip/transfer.h"

struct gzip_file {
    const char *path; /* NULL is standard input */
    enum destination destination;
    char *output_path; /* with -l, the name to list */
    struct stat status;
    struct output output;
    struct transfer transfer;
    bool is_whole; /* all of its data was transferred, though other data may follow that */
    bool failed;   /* and has said why */
};

void file_init(struct gzip_file *file, const struct gzip_context *context, const char *path,
               size_t window);
/* Checks, opens and transfers. It computes, so run it as a job. */
void file_convert(struct gzip_file *file);
/* The modification time that the output gets. */
struct timespec file_output_time(const struct gzip_file *file);
/* Puts the output in place and removes the input. It waits for the disk: a blocking job. */
void file_finish(struct gzip_file *file);
/* At any stage. Unless file_finish has run, the files are as they were. */
void file_close(struct gzip_file *file);

#endif
