/* The JSON chunk of a GLB file: one scene with one node and one mesh. Primitive n has material n,
 * and texture n has image n. The buffer views are the vertices, the indices and the images. */
#include "common/escape.h"
#include "mesh/glb/layout.h"

/* The format takes these numbers from OpenGL. */
enum { GL_UNSIGNED_SHORT = 5123, GL_UNSIGNED_INT = 5125, GL_FLOAT = 5126 };
enum { GL_ARRAY_BUFFER = 34962, GL_ELEMENT_ARRAY_BUFFER = 34963, GL_POINTS = 0, GL_TRIANGLES = 4 };
enum { VERTEX_VIEW, INDEX_VIEW, FIRST_IMAGE_VIEW };

static const struct {
    const char *name, *type;
    int component;
} attributes[GLB_ATTRIBUTES] = {{"POSITION", "VEC3", GL_FLOAT},
                                {"NORMAL", "VEC3", GL_FLOAT},
                                {"TEXCOORD_0", "VEC2", GL_FLOAT},
                                {"COLOR_0", "VEC4", GL_UNSIGNED_SHORT}};

static const char *comma(size_t index) {
    return index ? "," : "";
}

/* A number if there is one value, else an array. */
static void print_member(FILE *out, const char *name, const double *values, size_t count) {
    fprintf(out, ",\"%s\":%s", name, count > 1 ? "[" : "");
    for (size_t i = 0; i < count; i++) {
        char text[NUMBER_ROOM + 1];
        *print_double(text, values[i] + 0.0) = '\0';
        fprintf(out, "%s%s", comma(i), text);
    }
    fputs(count > 1 ? "]" : "", out);
}

static bool has_attribute(const struct glb_layout *layout, const struct glb_primitive *primitive,
                          enum glb_attribute attribute) {
    return attribute == GLB_TEXCOORD ? primitive->has_texcoords : layout->has[attribute];
}

/* Numbers the accessors in the order in which print_accessors prints them. */
static void print_mesh(FILE *out, const struct glb_layout *layout) {
    fputs(",\"meshes\":[{\"primitives\":[", out);
    for (size_t i = 0, accessor = 0; i < layout->primitives.count; i++) {
        const struct glb_primitive *primitive = &layout->primitives.items[i];
        fprintf(out, "%s{\"attributes\":{", comma(i));
        for (enum glb_attribute attribute = 0; attribute < GLB_ATTRIBUTES; attribute++)
            if (has_attribute(layout, primitive, attribute))
                fprintf(out, "%s\"%s\":%zu", comma(attribute), attributes[attribute].name,
                        accessor++);
        fputc('}', out);
        if (primitive->indices)
            fprintf(out, ",\"indices\":%zu", accessor++);
        fprintf(out, ",\"material\":%zu,\"mode\":%d}", i,
                primitive->indices ? GL_TRIANGLES : GL_POINTS);
    }
    fputs("]}]", out);
}

static void begin_accessor(FILE *out, int view, size_t offset, size_t count, int component,
                           const char *type) {
    fprintf(
        out,
        "{\"bufferView\":%d,\"byteOffset\":%zu,\"count\":%zu,\"componentType\":%d,\"type\":\"%s\"",
        view, offset, count, component, type);
}

static void print_accessors(FILE *out, const struct glb_layout *layout,
                            const struct glb_primitive *primitive) {
    for (enum glb_attribute attribute = 0; attribute < GLB_ATTRIBUTES; attribute++) {
        if (!has_attribute(layout, primitive, attribute))
            continue;
        fputs(comma(attribute), out);
        begin_accessor(
            out, VERTEX_VIEW, primitive->first_vertex * layout->stride + layout->offsets[attribute],
            primitive->vertices, attributes[attribute].component, attributes[attribute].type);
        if (attribute == GLB_POSITION) {
            print_member(out, "min", primitive->bounds.min.at, 3);
            print_member(out, "max", primitive->bounds.max.at, 3);
        }
        fputs(attribute == GLB_COLOUR ? ",\"normalized\":true}" : "}", out);
    }
    if (primitive->indices == 0)
        return;
    fputc(',', out);
    begin_accessor(out, INDEX_VIEW, primitive->first_index * layout->index_size, primitive->indices,
                   layout->index_size == sizeof(uint16_t) ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT,
                   "SCALAR");
    fputc('}', out);
}

static void print_texture(FILE *out, const char *name, uint32_t image) {
    if (image != NO_INDEX)
        fprintf(out, ",\"%s\":{\"index\":%u}", name, image);
}

/* A primitive without a material gets one too, since the format's default is a metal. */
static void print_material(FILE *out, const struct glb_layout *layout,
                           const struct glb_primitive *primitive) {
    const struct material *material = glb_material(layout, primitive);
    const uint32_t *images = primitive->images;
    bool blends =
        material->base.at[3] < 1 || !layout->is_opaque || images[TEXTURE_OPACITY] != NO_INDEX;
    fputs("{\"name\":", out);
    escape_json(out, primitive->material == NO_INDEX
                         ? "default"
                         : layout->materials->names.items[primitive->material]);
    fputs(blends ? ",\"alphaMode\":\"BLEND\"" : "", out);
    vec3 emission = material->emission;
    if (images[TEXTURE_EMISSION] != NO_INDEX && vec3_is_zero(emission))
        emission = vec3_of(1, 1, 1);
    if (!vec3_is_zero(emission))
        print_member(out, "emissiveFactor", emission.at, 3);
    print_texture(out, "emissiveTexture", images[TEXTURE_EMISSION]);
    char metalness[NUMBER_ROOM + 1];
    *print_double(metalness, material->metalness) = '\0';
    fprintf(out, ",\"pbrMetallicRoughness\":{\"metallicFactor\":%s", metalness);
    print_member(out, "roughnessFactor", &material->roughness, 1);
    print_member(out, "baseColorFactor", material->base.at, 4);
    print_texture(out, "baseColorTexture", images[TEXTURE_BASE_COLOUR]);
    fputs("}}", out);
}

static void print_for_each_primitive(FILE *out, const struct glb_layout *layout, const char *name,
                                     void (*print)(FILE *, const struct glb_layout *,
                                                   const struct glb_primitive *)) {
    fprintf(out, ",\"%s\":[", name);
    for (size_t i = 0; i < layout->primitives.count; i++) {
        fputs(comma(i), out);
        print(out, layout, &layout->primitives.items[i]);
    }
    fputc(']', out);
}

static void print_images(FILE *out, const struct glb_layout *layout) {
    fputs(",\"textures\":[", out);
    for (size_t i = 0; i < layout->images.count; i++)
        fprintf(out, "%s{\"source\":%zu}", comma(i), i);
    fputs("],\"images\":[", out);
    for (size_t i = 0; i < layout->images.count; i++)
        fprintf(out, "%s{\"bufferView\":%zu,\"mimeType\":\"%s\"}", comma(i), FIRST_IMAGE_VIEW + i,
                layout->images.items[i].media_type);
    fputc(']', out);
}

static void print_buffer(FILE *out, const struct glb_layout *layout) {
    size_t offset = glb_vertex_bytes(layout);
    fprintf(out,
            ",\"bufferViews\":[{\"buffer\":0,\"byteLength\":%zu,\"byteStride\":%zu,\"target\":%d}",
            offset, layout->stride, GL_ARRAY_BUFFER);
    if (layout->indices.count > 0)
        fprintf(out, ",{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu,\"target\":%d}", offset,
                glb_index_bytes(layout), GL_ELEMENT_ARRAY_BUFFER);
    offset += glb_padded(glb_index_bytes(layout));
    for (size_t i = 0; i < layout->images.count; i++) {
        size_t size = layout->images.items[i].size;
        fprintf(out, ",{\"buffer\":0,\"byteOffset\":%zu,\"byteLength\":%zu}", offset, size);
        offset += glb_padded(size);
    }
    fprintf(out, "],\"buffers\":[{\"byteLength\":%zu}]", offset);
}

static void print_contents(FILE *out, const struct glb_layout *layout) {
    fputs(",\"nodes\":[{\"mesh\":0", out);
    if (!vec3_is_zero(layout->origin))
        print_member(out, "translation", layout->origin.at, 3);
    fputs("}]", out);
    print_mesh(out, layout);
    print_for_each_primitive(out, layout, "accessors", print_accessors);
    print_for_each_primitive(out, layout, "materials", print_material);
    if (layout->images.count > 0)
        print_images(out, layout);
    print_buffer(out, layout);
}

int glb_describe(const struct glb_layout *layout, struct bytes *json) {
    FILE *out = open_memstream(&json->items, &json->count);
    if (!out)
        return BOBBIN_NO_MEMORY;
    fputs("{\"asset\":{\"version\":\"2.0\",\"generator\":\"bobbin mesh\"},\"scene\":0,"
          "\"scenes\":[{\"nodes\":[0]}]",
          out);
    if (layout->primitives.count > 0)
        print_contents(out, layout);
    else
        fputs(",\"nodes\":[{}]", out); /* the format allows no empty mesh */
    fputc('}', out);
    bool failed = ferror(out);
    failed |= fclose(out) != 0;
    json->capacity = json->count;
    return failed ? BOBBIN_NO_MEMORY : 0;
}
