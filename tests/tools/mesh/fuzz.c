/* A libFuzzer target for the reader of FUZZED_FORMAT. Beyond not crashing: the result must not
 * depend on the chunk size, and whatever is written must be read back with the same triangles. */
#include "harness.h"

#include <semaphore.h>
#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition, const char *promise, const struct outcome *outcome) {
    if (condition)
        return;
    fprintf(stderr, "broken: %s (line %d: %s)\n", promise, (int)outcome->fault.line,
            outcome->fault.cause);
    abort();
}

/* The options come from a hash, so that any mesh file is an input as it stands. */
static struct request request_for(const uint8_t *data, size_t size) {
    uint32_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = (hash + data[i]) * 2654435761U;
    hash >>= 10;
    enum format format = FORMAT_OBJ + (hash >> 8) % 4;
    return (struct request){.edits = {.scale = {{hash & 1 ? -2 : 1, 1, 1}},
                                      .center = hash & 2,
                                      .weld = hash & 4,
                                      .weld_distance = hash & 8 ? 0.5 : 0,
                                      .triangulate = hash & 16,
                                      .normals = hash & 32,
                                      .smoothing_groups = hash & 1 << 10,
                                      .crease = hash & 1 << 11,
                                      .crease_degrees = 30,
                                      .to_float = hash & 1 << 12,
                                      .rotate = {{0, hash & 1 << 13 ? 30 : 0, 0}},
                                      .split = hash & 1 << 14 && format != FORMAT_OBJ},
                            .check = hash & 1 << 15,
                            .strict = (hash >> 16) % 8 == 0,
                            .target = {format, hash & 64,
                                       hash & 128 ? ENCODING_BIG_ENDIAN : ENCODING_TEXT,
                                       (hash >> 19) == 0},
                            .named = FUZZED_FORMAT,
                            .threads = 1};
}

static void check_again(const char *data, size_t size, struct request request,
                        const struct outcome *first) {
    request.chunk_size = 16 + size / 4;
    struct outcome second = process(data, size, request);
    require(second.status == first->status && second.fault.line == first->fault.line &&
                same_figures(&second.figures, &first->figures),
            "the same result in small chunks", &second);
    require(first->status ||
                (second.output.count == first->output.count &&
                 !memcmp(second.output.items, first->output.items, first->output.count)),
            "the same output in small chunks", &second);
    free(second.output.items);
}

static struct outcome read_back(const struct outcome *first, enum format named) {
    return process(first->output.items, first->output.count,
                   (struct request){.named = named, .threads = 1});
}

static bool is_as_written(const struct outcome *back, const struct outcome *first,
                          enum format written) {
    return back->status == 0 && back->format == written &&
           back->figures.triangles == first->figures.triangles;
}

/* The name is needed only for bytes that two readers accept: binary STL whose header makes all of
 * it an OBJ or PLY file too, such as "v 0 0 0 #". */
static void check_read_back(const struct outcome *first, struct target target) {
    struct outcome back = read_back(first, target.format);
    require(is_as_written(&back, first, target.format), "the output reads back", &back);
    back = read_back(first, FORMAT_NONE);
    bool is_both = target.format == FORMAT_STL && !target.ascii && back.status == 0 &&
                   back.format != FORMAT_STL && back.figures.vertices > 0;
    require(is_both || is_as_written(&back, first, target.format),
            "the output reads back without its name", &back);
}

static void check(const uint8_t *data, size_t size) {
    struct request request = request_for(data, size);
    struct outcome first = process((const char *)data, size, request);
    require(first.status == 0 || (first.status == MESH_REFUSED && first.fault.cause[0]),
            "a refusal has a cause", &first);
    if (first.format == FUZZED_FORMAT)
        check_again((const char *)data, size, request, &first);
    if (first.format == FUZZED_FORMAT && first.status == 0 && first.figures.vertices > 0 &&
        request.target.format != FORMAT_GLB)
        check_read_back(&first, request.target);
    free(first.output.items);
}

struct input {
    const uint8_t *data;
    size_t size;
    sem_t checked;
};

static bobbin_result check_job(void *arg) {
    struct input *input = arg;
    check(input->data, input->size);
    sem_post(&input->checked);
    return bobbin_ok();
}

/* The pool's one worker does all the work, so that coverage does not depend on timing and a seed
 * repeats its run. A thread that awaited the job at once would lend a hand. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct input input = {.data = data, .size = size};
    sem_init(&input.checked, 0, 0);
    bobbin_task job = bobbin_submit(harness_pool(1), check_job, &input, NULL);
    while (sem_wait(&input.checked) != 0)
        continue; /* libFuzzer's timer interrupts it */
    bobbin_await(job);
    sem_destroy(&input.checked);
    return 0;
}
