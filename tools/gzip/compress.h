/* The three steps of compressing: cut the input into blocks, deflate each, and end the members. */
#ifndef TOOLS_GZIP_COMPRESS_H
#define TOOLS_GZIP_COMPRESS_H

#include "gzip/block.h"
#include "gzip/settings.h"

/* In order. Returns false when this block is the last. */
bool compress_read(int fd, struct block *block);
/* On any thread. `origin` is for the file's first block, and NULL for the others. */
void compress_block(struct block *block, const struct gzip_settings *settings,
                    const struct origin *origin);
/* In order. Appends a trailer if a member ends here. `whole` covers the input up to here. */
void compress_finish(struct block *block, const struct gzip_settings *settings,
                     struct checksum whole);

#endif
