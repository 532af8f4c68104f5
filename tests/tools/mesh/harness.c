/* Reads, edits, measures and writes as the command does, on pools that are kept between calls. */
#include "harness.h"

static bobbin_pool *pools[9];

bobbin_pool *harness_pool(unsigned threads) {
    bobbin_pool_options options = {.workers = threads};
    if (!pools[threads] && !(pools[threads] = bobbin_pool_create(&options)))
        abort();
    return pools[threads];
}

void harness_close(void) {
    for (size_t i = 0; i < sizeof pools / sizeof(bobbin_pool *); i++)
        if (pools[i])
            bobbin_pool_destroy(pools[i]);
    memset(pools, 0, sizeof pools);
}

static int collect(void *user, const char *data, size_t size) {
    struct bytes *output = user;
    put_bytes(output, data, size);
    return output->failed ? BOBBIN_NO_MEMORY : 0;
}

static int write_model(struct work *work, struct model *model, const struct target *target,
                       struct outcome *outcome) {
    struct writer writer = {.work = work, .write = collect, .user = &outcome->output};
    int status = model_write(&writer, model, target);

    if (!status)
        status = collect(&outcome->output, "", 1);
    outcome->output.count -= !status;
    return status;
}

struct outcome process(const char *data, size_t size, struct request request) {
    struct work work = {.pool = harness_pool(request.threads ? request.threads : 2),
                        .chunk_size = request.chunk_size ? request.chunk_size : DEFAULT_CHUNK_SIZE,
                        .strict = request.strict};
    if (vec3_is_zero(request.edits.scale))
        request.edits.scale = NO_EDITS.scale;
    const struct target *target = request.write || request.target.format ? &request.target : NULL;

    /* With no room to spare, so that a sanitizer sees any read past the end. */
    struct bytes content = {.items = malloc(size ? size : 1), .count = size, .capacity = size};
    if (!content.items)
        abort();
    memcpy(content.items, data, size);
    struct model model = {0};
    source_adopt(&model.source, &content);

    struct outcome outcome = {0};
    int status = model_read(&work, &model, request.named, &request.edits, target);
    outcome.format = model.format;
    if (!status) {
        outcome.format_name = format_name(model.format, model.encoding);
        status = model_edit(&work, &model, &request.edits, target);
    }
    if (!status && request.check)
        status = mesh_check(&work, &model.mesh, &outcome.soundness);
    if (!status)
        status = materials_load(&work, &model.materials, "");
    if (!status)
        status = mesh_measure(&work, &model.mesh, &outcome.figures);
    if (!status && target)
        status = write_model(&work, &model, target, &outcome);
    model_free(&model);
    materials_free(&model.materials);
    outcome.losses = work.notes[NOTE_LOST];
    outcome.ignored = work.notes[NOTE_IGNORED];
    outcome.overridden = work.notes[NOTE_OVERRIDDEN];
    outcome.untransformed = work.notes[NOTE_UNTRANSFORMED];
    outcome.status = status;
    outcome.fault = work.fault;
    return outcome;
}

bool same_figures(const struct figures *a, const struct figures *b) {
    return a->vertices == b->vertices && a->faces == b->faces && a->triangles == b->triangles &&
           vec3_equal(a->bounds.min, b->bounds.min) && vec3_equal(a->bounds.max, b->bounds.max) &&
           (a->area == b->area || (isnan(a->area) && isnan(b->area)));
}
