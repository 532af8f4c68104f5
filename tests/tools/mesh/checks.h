/* Assertions on what bobbin mesh makes of a file. Each holds at several chunk sizes, down to one
 * byte, so that every line also lies across a boundary. */
#ifndef TESTS_TOOLS_MESH_CHECKS_H
#define TESTS_TOOLS_MESH_CHECKS_H

#include "harness.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define WITH(...) ((struct request){__VA_ARGS__})
#define AS_IS WITH(.write = false)
#define STRICT WITH(.strict = true)
#define TO_ASCII .target.ascii = true
#define TO_OBJ .target.format = FORMAT_OBJ
#define TO_ASCII_PLY .target.format = FORMAT_PLY, TO_ASCII
#define XYZ(x, y, z)                                                                               \
    {                                                                                              \
        { x, y, z }                                                                                \
    }
#define TRIANGLE "v 0 0 0\nv 1 0 0\nv 0 1 0\n"

struct file {
    const char *data;
    size_t size;
};

struct file text(const char *string);
#define BINARY(literal) ((struct file){literal, sizeof(literal) - 1})

/* Whatever the result, it is the same at each chunk size. It lasts until the tests end. */
const struct outcome *attempt(struct file file, struct request request);
const struct outcome *succeed(struct file file, struct request request);
struct file written(struct file file, struct request request);
/* Takes the bytes over until the tests end. */
struct file keep(struct bytes bytes);

void assert_figures(struct file file, size_t vertices, size_t faces, size_t triangles, double area);
void assert_output(struct file file, struct request request, const char *expected);
void assert_refused(struct file file, struct request request, uint64_t line, const char *cause);
void assert_contains(const char *whole, const char *part);
void assert_same_file(struct file actual, struct file expected);
void assert_close(double actual, double expected, double tolerance); /* relative */

/* The group teardown. */
int checks_finish(void **state);

#endif
