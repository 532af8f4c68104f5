/* What the two kinds of STL share. */
#include "mesh/stl/stl.h"

static bool number_faces(struct faces *faces, size_t count) {
    if (!array_resize(&faces->ends, count) || !array_resize(&faces->corners, 3 * count))
        return false;
    for (size_t i = 0; i < count; i++)
        faces->ends.items[i] = (uint32_t)(3 * i + 3);
    for (size_t i = 0; i < 3 * count; i++)
        faces->corners.items[i] = (uint32_t)i;
    return true;
}

int stl_read(struct work *work, const struct source *source, enum encoding encoding, enum keep keep,
             struct mesh *mesh, struct stl_file *file) {
    int status = encoding == ENCODING_TEXT ? stl_read_ascii(work, source, keep, mesh, file)
                                           : stl_read_binary(work, source, keep, mesh, file);
    if (status)
        return status;
    return number_faces(&mesh->read, mesh->positions.count / 3) ? 0 : BOBBIN_NO_MEMORY;
}

void stl_free(struct stl_file *file) {
    free(file->attributes.items);
    free(file->solids.items);
    free(file->names.items);
    free(file->normals.items);
    *file = (struct stl_file){0};
}

bool stl_has_attributes(const struct stl_file *file) {
    for (size_t i = 0; i < file->attributes.count; i++)
        if (file->attributes.items[i] != 0)
            return true;
    return false;
}

void stl_list_losses(const struct stl_file *file, struct note *losses) {
    if (stl_has_attributes(file))
        note_add(losses, "facet attributes");
    if (file->has_trailer)
        note_add(losses, "the data after the last facet");
    if (file->solids.count > 1)
        note_add(losses, "the division into solids");
    if (file->names.count > 0)
        note_add(losses, "solid names");
    for (size_t i = 0; i < STL_HEADER_SIZE; i++)
        if (file->header[i] != '\0' && file->header[i] != ' ') {
            note_add(losses, "the header");
            break;
        }
}
