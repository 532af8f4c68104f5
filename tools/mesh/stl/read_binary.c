/* Reads binary STL: an 80-byte header, a count, and facets of twelve floats and one word. */
#include "common/portable.h"
#include "mesh/stl/stl.h"

enum { BLOCK_FACETS = 1024 };

struct reading {
    const struct work *work;
    const struct source *source;
    struct mesh *mesh;
    struct stl_file *file;
};

static vec3 load_vector(const char *at) {
    vec3 vector;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t bits;
        float value;
        memcpy(&bits, at + 4 * axis, sizeof bits);
        bits = little_endian_32(bits);
        memcpy(&value, &bits, sizeof value);
        vector.at[axis] = value;
    }
    return vector;
}

static int read_facet(const struct reading *reading, size_t facet, const char *record,
                      struct fault *fault) {
    struct stl_file *file = reading->file;
    if (file->normals.count > 0)
        file->normals.items[facet] = load_vector(record);
    for (size_t corner = 0; corner < 3; corner++) {
        vec3 position = load_vector(record + 12 * (corner + 1));
        if (!vec3_is_finite(position))
            return refuse(fault, 0, "facet %zu has a coordinate that is not a number", facet + 1);
        reading->mesh->positions.items[3 * facet + corner] = position;
    }
    uint16_t word;
    memcpy(&word, record + 48, sizeof word);
    file->attributes.items[facet] = little_endian_16(word);
    return 0;
}

static int read_range(const void *arg, size_t begin, size_t end, struct fault *fault) {
    const struct reading *reading = arg;
    char block[BLOCK_FACETS * STL_FACET_SIZE];
    int status = 0;
    for (size_t first = begin; first < end && !status; first += BLOCK_FACETS) {
        size_t count = end - first < BLOCK_FACETS ? end - first : BLOCK_FACETS;
        status = source_read(reading->source, STL_PREAMBLE_SIZE + first * STL_FACET_SIZE, block,
                             count * STL_FACET_SIZE, fault);
        for (size_t i = 0; i < count && !status; i++)
            status = read_facet(reading, first + i, block + i * STL_FACET_SIZE, fault);
        work_advance(reading->work, count * STL_FACET_SIZE);
    }
    return status;
}

/* A few bytes after the last facet are common. Whole facets there mean that the count is wrong. */
static int settle_count(struct work *work, size_t *count, size_t size) {
    size_t room = size / STL_FACET_SIZE;
    bool is_whole = size % STL_FACET_SIZE == 0;
    if (*count == 0 && room > 0 && !is_whole)
        return refuse(&work->fault, 0,
                      "the header counts no facets, and the file ends within one; is it cut off?");
    if (*count == 0 && room > 0 && work_tolerate(work, FLAW_ZERO_COUNT))
        *count = room;
    if (*count > room)
        return refuse(
            &work->fault, 0,
            "the header promises %zu facets, but the file has room for %zu; is it cut off?", *count,
            room);
    if (*count < room && is_whole)
        return refuse(&work->fault, 0, "the header counts %zu facets, but the file holds %zu",
                      *count, room);
    if (*count > MESH_LIMIT / 3)
        return refuse(&work->fault, 0, "more than %u vertices", MESH_LIMIT);
    return 0;
}

int stl_read_binary(struct work *work, const struct source *source, enum keep keep,
                    struct mesh *mesh, struct stl_file *file) {
    char preamble[STL_PREAMBLE_SIZE];
    if (source->end < sizeof preamble)
        return refuse(&work->fault, 0, "the file ends within its header; is it cut off?");
    int status = source_read(source, 0, preamble, sizeof preamble, &work->fault);
    if (status)
        return status;
    uint32_t stored;
    memcpy(&stored, preamble + STL_HEADER_SIZE, sizeof stored);
    size_t count = little_endian_32(stored);
    status = settle_count(work, &count, source->end - sizeof preamble);
    if (status)
        return status;
    memcpy(file->header, preamble, STL_HEADER_SIZE);

    mesh->single_precision = true;
    size_t normals = keep & KEEP_FILE ? count : 0;
    file->has_trailer = source->end - sizeof preamble >= (count + 1) * STL_FACET_SIZE;
    if (!array_resize(&mesh->positions, 3 * count) || !array_resize(&file->attributes, count) ||
        !array_resize(&file->normals, normals))
        return BOBBIN_NO_MEMORY;
    struct reading reading = {work, source, mesh, file};
    return work_for_each(work, count, read_range, &reading);
}
