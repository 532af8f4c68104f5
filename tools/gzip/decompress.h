/* The two steps of decompressing: cut any gzip stream into blocks, and inflate those that the
 * cutting did not have to. */
#ifndef TOOLS_GZIP_DECOMPRESS_H
#define TOOLS_GZIP_DECOMPRESS_H

#include "gzip/block.h"

struct splitter;

/* With `copy_other`, data that is not gzip passes through unchanged. NULL when memory runs out. */
struct splitter *splitter_create(int fd, bool copy_other);
void splitter_destroy(struct splitter *splitter);

/* Before the first block. It takes no input, and leaves a bad header for decompress_read. */
void decompress_peek_origin(struct splitter *splitter, struct origin *origin);
/* In order. Returns false when this block is the last. */
bool decompress_read(struct splitter *splitter, struct block *block);
/* On any thread. */
void decompress_block(struct block *block);

#endif
