/* Chooses the images that a GLB file embeds, and notes what of the materials it cannot hold. */
#include "mesh/glb/layout.h"

/* NULL unless it is one of the two kinds that glTF allows. */
static const char *media_type_of(const struct source *source, struct fault *fault) {
    char start[8] = {0};
    if (source->end < sizeof start || source_read(source, 0, start, sizeof start, fault) != 0)
        return NULL;
    if (memcmp(start, "\x89PNG\r\n\x1a\n", sizeof start) == 0)
        return "image/png";
    return memcmp(start, "\xff\xd8\xff", 3) == 0 ? "image/jpeg" : NULL;
}

static void note_if_absent(struct work *work, const struct materials *materials, const char *path) {
    char real[PATH_MAX];
    enum lookup found = tree_find(&materials->tree, path, real);
    if (found == LOOKUP_MISSING)
        note_add(&work->notes[NOTE_MISSING], "%.150s", path);
    if (found == LOOKUP_OUTSIDE)
        note_add(&work->notes[NOTE_LOST], "%.150s (outside the input's folder)", path);
}

/* Sets *index, unless the file cannot be embedded. */
static int add_image(struct work *work, struct glb_layout *layout, const char *path,
                     uint32_t *index) {
    char real[PATH_MAX];
    if (tree_find(&layout->materials->tree, path, real) != LOOKUP_FOUND)
        return 0;
    struct source source;
    int status = source_open(work, &source, real);
    struct glb_image image = {.media_type = status ? NULL : media_type_of(&source, &work->fault),
                              .size = source.end};
    source_close(&source);
    if (!image.media_type) {
        note_add(&work->notes[NOTE_LOST], "%.150s (%.80s)", path,
                 status ? work->fault.cause : "not PNG or JPEG");
        return status == MESH_REFUSED ? 0 : status;
    }
    if (!array_reserve(&layout->images, 1) || !(image.path = strdup(real)))
        return BOBBIN_NO_MEMORY;
    *index = (uint32_t)layout->images.count;
    layout->images.items[layout->images.count++] = image;
    return 0;
}

/* `images` has for each of the materials' files its image, or NO_INDEX. Opacity can only come from
 * the alpha of the base colour's own image. */
static int add_textures(struct work *work, struct glb_layout *layout,
                        struct glb_primitive *primitive, uint32_t *images) {
    char *const *textures = glb_material(layout, primitive)->textures;
    int status = 0;
    for (enum texture_use use = 0; use < TEXTURE_USES && !status; use++) {
        const char *path = textures[use], *base = textures[TEXTURE_BASE_COLOUR];
        if (!path)
            continue;
        uint32_t *image = &images[strings_find(&layout->materials->files, path)];
        if (!primitive->has_texcoords)
            note_add(&work->notes[NOTE_LOST], "%.150s (no texture coordinates)", path);
        else if (use == TEXTURE_OPACITY && !(base && strcmp(path, base) == 0))
            note_add(&work->notes[NOTE_LOST], "material map_d");
        else if (*image != NO_INDEX || !(status = add_image(work, layout, path, image)))
            primitive->images[use] = *image;
    }
    return status;
}

static void note_materials(struct work *work, const struct glb_layout *layout) {
    const struct materials *materials = layout->materials;
    for (size_t i = 0; i < materials->files.count; i++)
        note_if_absent(work, materials, materials->files.items[i]);
    for (size_t i = 0; i < materials->names.count && !materials->lacks_library; i++)
        if (!materials->definitions[i].is_defined)
            note_add(&work->notes[NOTE_MISSING], "material %.100s", materials->names.items[i]);
    if (materials->names.count > 0 && layout->indices.count == 0)
        note_add(&work->notes[NOTE_LOST], "materials");
    else if (materials->unread.text[0])
        note_add(&work->notes[NOTE_LOST], "%.250s", materials->unread.text);
}

int glb_find_images(struct work *work, struct glb_layout *layout) {
    size_t files = layout->materials->files.count;
    uint32_t *images = array_allocate(files, sizeof *images);
    if (!images)
        return BOBBIN_NO_MEMORY;
    memset(images, 0xff, files * sizeof *images);
    note_materials(work, layout);
    int status = 0;
    for (size_t i = 0; i < layout->primitives.count && !status; i++)
        status = add_textures(work, layout, &layout->primitives.items[i], images);
    free(images);
    return status;
}
