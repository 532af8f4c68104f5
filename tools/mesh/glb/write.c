/* Writes a GLB file: a header, the JSON chunk and the binary chunk, all little-endian. */
#include "common/portable.h"
#include "mesh/geometry/colours.h"
#include "mesh/glb/layout.h"

enum { HEADER_SIZE = 12, CHUNK_HEADER_SIZE = 8, VERSION = 2 };

static void put_word(struct bytes *out, uint32_t value, size_t size) {
    uint32_t stored = little_endian_32(value);
    put_bytes(out, (const char *)&stored, size);
}

/* The format allows only finite values, so others become 0. */
static void put_floats(struct bytes *out, vec3 values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float value = fabs(values.at[i]) <= FLT_MAX ? (float)values.at[i] : 0;
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        put_word(out, bits, sizeof bits);
    }
}

/* Vertex colours are sRGB in OBJ and PLY, and linear in glTF. */
static void put_colour(struct bytes *out, colour value) {
    for (int part = 0; part < 4; part++) {
        double level = clamp_to_unit(value.at[part]);
        if (part < 3)
            level = level <= 0.04045 ? level / 12.92 : pow((level + 0.055) / 1.055, 2.4);
        put_word(out, (uint32_t)(level * UINT16_MAX + 0.5), sizeof(uint16_t));
    }
}

static int format_vertices(const void *arg, struct piece *piece) {
    const struct glb_layout *layout = arg;
    const struct mesh *mesh = layout->mesh;
    for (size_t i = piece->begin; i < piece->end; i++) {
        struct vertex_use use = layout->vertices.items[i];
        put_floats(&piece->out, vec3_subtract(mesh->positions.items[use.vertex], layout->origin),
                   3);
        if (layout->has[GLB_NORMAL])
            put_floats(&piece->out, glb_normal(mesh, use), 3);
        if (layout->has[GLB_TEXCOORD]) { /* glTF counts from the top of the image */
            vec3 uv = attribute_value(&mesh->texcoords, attribute_of(mesh, &mesh->texcoords, use));
            put_floats(&piece->out, vec3_of(uv.at[0], 1 - uv.at[1], 0), 2);
        }
        if (layout->has[GLB_COLOUR])
            put_colour(&piece->out, mesh->colours.items[vertex_origin(mesh, use.vertex)]);
    }
    return 0;
}

static int format_indices(const void *arg, struct piece *piece) {
    const struct glb_layout *layout = arg;
    for (size_t i = piece->begin; i < piece->end; i++)
        put_word(&piece->out, layout->indices.items[i], layout->index_size);
    return 0;
}

static int copy_bytes(const void *source, struct piece *piece) {
    size_t size = piece->end - piece->begin;
    if (!array_resize(&piece->out, size))
        return BOBBIN_NO_MEMORY;
    return source_read(source, piece->begin, piece->out.items, size, &piece->fault);
}

static int emit_padding(struct writer *writer, size_t size) {
    return size % 4 ? writer->write(writer->user, "\0\0\0", glb_padded(size) - size) : 0;
}

static int emit_image(struct writer *writer, const struct glb_image *image) {
    struct source source;
    int status = source_open(writer->work, &source, image->path);
    if (!status && source.end != image->size)
        status = refuse(&writer->work->fault, 0, "a texture changed while it was being read");
    if (!status)
        status = emit_items(writer, source.end, 1, copy_bytes, &source);
    source_close(&source);
    return status ? status : emit_padding(writer, image->size);
}

/* All that comes before the binary data. */
static int emit_preamble(struct writer *writer, const struct glb_layout *layout,
                         const struct bytes *json) {
    size_t text = glb_padded(json->count), binary = glb_binary_size(layout);
    size_t size =
        HEADER_SIZE + CHUNK_HEADER_SIZE + text + (binary ? CHUNK_HEADER_SIZE + binary : 0);
    if (size > UINT32_MAX)
        return refuse(&writer->work->fault, 0,
                      "it would take %zu bytes, and a GLB file must be smaller than 4 GiB", size);
    struct bytes out = {0};
    put_text(&out, "glTF");
    put_word(&out, VERSION, 4);
    put_word(&out, (uint32_t)size, 4);
    put_word(&out, (uint32_t)text, 4);
    put_text(&out, "JSON");
    put_bytes(&out, json->items, json->count);
    put_bytes(&out, "   ", text - json->count);
    if (binary) {
        put_word(&out, (uint32_t)binary, 4);
        put_bytes(&out, "BIN", 4);
    }
    return emit_bytes(writer, &out);
}

static int emit_binary(struct writer *writer, const struct glb_layout *layout) {
    int status =
        emit_items(writer, layout->vertices.count, layout->stride, format_vertices, layout);
    if (!status)
        status =
            emit_items(writer, layout->indices.count, layout->index_size, format_indices, layout);
    if (!status)
        status = emit_padding(writer, glb_index_bytes(layout));
    for (size_t i = 0; i < layout->images.count && !status; i++)
        status = emit_image(writer, &layout->images.items[i]);
    return status;
}

int glb_write(struct writer *writer, const struct mesh *mesh, const struct materials *materials) {
    struct glb_layout layout = {.mesh = mesh, .materials = materials};
    struct bytes json = {0};
    int status = glb_lay_out(writer->work, &layout);
    if (!status)
        status = glb_find_images(writer->work, &layout);
    if (!status)
        status = glb_describe(&layout, &json);
    if (!status)
        status = emit_preamble(writer, &layout, &json);
    if (!status)
        status = emit_binary(writer, &layout);
    free(json.items);
    glb_free_layout(&layout);
    return status;
}
