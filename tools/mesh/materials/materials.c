/* Follows a mesh's references to libraries and textures. */
#include "mesh/materials/materials.h"

const struct material default_material = {.base = {{1, 1, 1, 1}}, .roughness = 1};

uint32_t materials_find(const char *name, const struct materials *materials) {
    return strings_find(&materials->names, name);
}

int materials_add_file(struct materials *materials, const char *from, const char *reference,
                       char **texture) {
    char path[PATH_MAX];
    tree_resolve(&materials->tree, from, reference, path);
    if (texture) {
        free(*texture);
        if (!(*texture = strdup(path)))
            return BOBBIN_NO_MEMORY;
    }
    return strings_add(&materials->files, path) ? 0 : BOBBIN_NO_MEMORY;
}

/* A line may name one library with spaces in its name, or several. */
static int add_libraries(struct materials *materials, const char *mesh_path, char *line) {
    char path[PATH_MAX], *state;
    bool is_one = tree_resolve(&materials->tree, mesh_path, line, path) ||
                  !(strcasestr(line, ".mtl ") || strcasestr(line, ".mtl\t"));
    if (is_one)
        return materials_add_file(materials, mesh_path, line, NULL);
    int status = 0;
    for (char *name; !status && (name = strtok_r(line, " \t", &state)); line = NULL)
        status = materials_add_file(materials, mesh_path, name, NULL);
    return status;
}

/* In order, since the first definition of a name counts, but each only once. */
static int read_libraries(struct work *work, struct materials *materials) {
    size_t count = materials->files.count;
    string_array sorted = {0};
    bool *is_read = calloc(count + 1, sizeof *is_read);
    int status = is_read ? 0 : BOBBIN_NO_MEMORY;
    for (size_t i = 0; i < count && !status; i++)
        status = strings_add(&sorted, materials->files.items[i]) ? 0 : BOBBIN_NO_MEMORY;
    strings_sort_unique(&sorted);
    for (size_t i = 0; i < count && !status; i++) {
        char real[PATH_MAX];
        const char *path = materials->files.items[i];
        bool *done = &is_read[strings_find(&sorted, path)];
        if (tree_find(&materials->tree, path, real) != LOOKUP_FOUND)
            materials->lacks_library = true;
        else if (!*done)
            status = mtl_read(work, materials, path, real);
        *done = true;
    }
    free(is_read);
    strings_free(&sorted);
    return status;
}

int materials_load(struct work *work, struct materials *materials, const char *mesh_path) {
    size_t count = materials->names.count;
    materials->definitions = array_allocate(count, sizeof *materials->definitions);
    if (!materials->definitions)
        return BOBBIN_NO_MEMORY;
    for (size_t i = 0; i < count; i++)
        materials->definitions[i] = default_material;
    int status = 0;
    for (size_t i = 0; i < materials->libraries.count && !status; i++)
        status = add_libraries(materials, mesh_path, materials->libraries.items[i]);
    if (!status)
        status = read_libraries(work, materials);
    for (size_t i = 0; materials->are_textures && i < count && !status; i++) {
        materials->definitions[i].is_defined = true;
        status = materials_add_file(materials, mesh_path, materials->names.items[i],
                                    &materials->definitions[i].textures[TEXTURE_BASE_COLOUR]);
    }
    strings_sort_unique(&materials->files);
    return status;
}

void materials_free(struct materials *materials) {
    for (size_t i = 0; materials->definitions && i < materials->names.count; i++)
        for (enum texture_use use = 0; use < TEXTURE_USES; use++)
            free(materials->definitions[i].textures[use]);
    free(materials->definitions);
    materials->definitions = NULL;
    strings_free(&materials->libraries);
    strings_free(&materials->names);
    strings_free(&materials->files);
}
