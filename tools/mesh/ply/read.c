/* Reads PLY from header to mesh. */
#include "mesh/io/decode.h"
#include "mesh/io/text.h"
#include "mesh/ply/rows.h"

int ply_read(struct work *work, struct source *source, enum keep keep, struct mesh *mesh,
             struct ply_file *file) {
    int status = ply_read_header(work, source, file);
    if (!status)
        status = ply_assign_roles(work, source, file);
    if (!status && file->encoding == ENCODING_TEXT)
        status = trim_text(work, source);
    if (!status)
        status = file->encoding == ENCODING_TEXT ? ply_read_ascii(work, source, file)
                                                 : ply_read_binary(work, source, file);
    if (!status)
        status = ply_expand_strips(work, file);
    return status ? status : ply_extract(work, source, file, keep, mesh);
}

void ply_free(struct ply_file *file) {
    for (size_t i = 0; i < file->elements.count; i++) {
        struct ply_element *element = &file->elements.items[i];
        free(element->properties.items);
        free(element->row_offsets.items);
        free(element->own_rows.items);
        free(element->text_offsets.items);
    }
    free(file->elements.items);
    free(file->remarks.items);
    free(file->header.items);
    *file = (struct ply_file){0};
}

const char *ply_texture_name(const struct ply_remark *remark) {
    const char *word = skip_blanks(remark->text + strcspn(remark->text, " \t"));
    const char *end = word + strcspn(word, " \t");
    return is_keyword(word, end, "texturefile") && *skip_blanks(end) ? skip_blanks(end) : NULL;
}

/* Without a property "texnumber", every face has the first texture. */
static int assign_textures(const struct ply_element *faces, size_t textures, struct mesh *mesh) {
    if (!array_resize(&mesh->materials, faces->count))
        return BOBBIN_NO_MEMORY;
    struct ply_field fields[PLY_PROPERTY_LIMIT];
    for (size_t row = 0; row < faces->count; row++) {
        double number = 0;
        if (faces->has[PLY_TEXTURE_NUMBER]) {
            ply_split_row(faces, row, fields);
            number = ply_item(faces, fields, faces->place[PLY_TEXTURE_NUMBER], 0);
        }
        mesh->materials.items[row] =
            number >= 0 && number < (double)textures ? (uint32_t)number : NO_INDEX;
    }
    return 0;
}

int ply_list_materials(const struct ply_file *file, struct mesh *mesh,
                       struct materials *materials) {
    materials->are_textures = true;
    for (size_t i = 0; i < file->remarks.count; i++) {
        const char *name = ply_texture_name(&file->remarks.items[i]);
        if (name && !strings_add(&materials->names, name))
            return BOBBIN_NO_MEMORY;
    }
    size_t count = materials->names.count;
    return count > 0 && file->faces ? assign_textures(file->faces, count, mesh) : 0;
}
