/* Runs the steps of bobbin mesh on bytes in memory, for the tests and the fuzzers. */
#ifndef TESTS_TOOLS_MESH_HARNESS_H
#define TESTS_TOOLS_MESH_HARNESS_H

#include "mesh/geometry/check.h"
#include "mesh/geometry/measure.h"
#include "mesh/model.h"

/* What is left zero is the default; so is a scale of zero. */
struct request {
    struct edits edits;
    bool write; /* implied by a target format */
    struct target target;
    enum format named;
    bool strict, check;
    size_t chunk_size;
    unsigned threads; /* 1 to 8; 2 */
};

struct outcome {
    int status;
    struct fault fault;
    enum format format;
    const char *format_name;
    struct figures figures;
    struct bytes output; /* a zero byte follows it; the caller frees it */
    struct soundness soundness;
    struct note losses, ignored, overridden, untransformed;
};

struct outcome process(const char *data, size_t size, struct request request);
bool same_figures(const struct figures *a, const struct figures *b);
bobbin_pool *harness_pool(unsigned threads); /* the one that `process` uses */
void harness_close(void);

#endif
