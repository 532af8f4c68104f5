/* Names the properties of a PLY file that an output loses, or that an edit leaves as they were. */
#include "mesh/io/text.h"
#include "mesh/ply/plan.h"

#include <stdio.h>

/* "vertex properties a b c", with the first few of the chosen names. */
static void note_properties(struct note *note, const struct ply_element *element,
                            const bool *chosen, const char *ending) {
    enum { MOST_NAMES = 8 };
    char names[MOST_NAMES * 24] = "";
    size_t count = 0, length = 0;
    for (size_t i = 0; i < element->properties.count; i++)
        if (chosen[i] && count++ < MOST_NAMES)
            length += (size_t)snprintf(names + length, sizeof names - length, " %.20s",
                                       element->properties.items[i].name);
    if (count > 0)
        note_add(note, "%.20s propert%s%s%s%s", element->name, count == 1 ? "y" : "ies", names,
                 count > MOST_NAMES ? " ..." : "", ending);
}

static bool is_in_mesh(const struct ply_file *file, const struct ply_element *element,
                       enum ply_role role, enum keep keep) {
    if (role == PLY_CORNERS || (role >= PLY_X && role <= PLY_Z))
        return true;
    if (role == PLY_TEXTURE_NUMBER)
        return keep & KEEP_MATERIALS;
    if (!(keep & KEEP_ATTRIBUTES) || role == PLY_OTHER)
        return false;
    return element == file->vertices ||
           (role == PLY_CORNER_TEXCOORDS && !file->vertices->has[PLY_U]);
}

static void note_remark(const struct ply_remark *remark, enum keep keep, struct note *losses) {
    const char *texture = ply_texture_name(remark), *text = remark->text;
    if (!texture)
        note_add(losses,
                 is_keyword(text, skip_letters(text), "obj_info") ? "obj_info" : "comments");
    else if (!(keep & KEEP_MATERIALS))
        note_add(losses, "texture %.100s", texture);
}

void ply_list_losses(const struct ply_file *file, enum keep keep, struct note *losses) {
    for (size_t i = 0; i < file->elements.count; i++) {
        const struct ply_element *element = &file->elements.items[i];
        bool lost[PLY_PROPERTY_LIMIT];
        for (size_t place = 0; place < element->properties.count; place++)
            lost[place] = !is_in_mesh(file, element, element->properties.items[place].role, keep);
        if (element->count > 0 && (element == file->vertices || element == file->faces))
            note_properties(losses, element, lost, "");
        else if (element->count > 0)
            note_add(losses, "element %.40s", element->name);
    }
    for (size_t i = 0; i < file->remarks.count; i++)
        note_remark(&file->remarks.items[i], keep, losses);
}

/* Such as "vx" beside "vy" and "vz", or "x_axisx" beside "x_axisy" and "x_axisz". */
static bool is_part_of_vector(const struct ply_element *element, const char *name) {
    size_t stem = strlen(name) - 1;
    unsigned axes = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        const char *other = element->properties.items[i].name;
        if (strlen(other) == stem + 1 && memcmp(other, name, stem) == 0 &&
            strchr("xyzXYZ", other[stem]))
            axes |= 1U << ((other[stem] | 0x20) - 'x');
    }
    return axes == 7 && strchr("xyzXYZ", name[stem]);
}

static bool has_prefix(const char *name, const char *prefix) {
    return is_keyword(name, name + strnlen(name, strlen(prefix)), prefix);
}

static bool depends_on_edits(const struct mesh *mesh, const struct ply_table *table,
                             const struct ply_property *property) {
    const char *name = property->name;
    bool turned = mesh->normal_map.active, scaled = mesh->log_scale != 0;
    if (property->count_type || has_prefix(name, "face_ind"))
        return mesh->refaced && table->subject != PLY_ABOUT_VERTICES;
    if (has_prefix(name, "radius") || has_prefix(name, "scale_"))
        return scaled || mesh->normal_map.stretches;
    if (has_prefix(name, "rot_") || has_prefix(name, "f_rest_"))
        return turned;
    return mesh->moved && is_part_of_vector(table->source, name);
}

void ply_note_untransformed(struct work *work, const struct mesh *mesh,
                            const struct ply_table *table) {
    bool stale[PLY_PROPERTY_LIMIT] = {0};
    for (size_t i = 0; i < table->columns.count && table->count > 0; i++) {
        const struct ply_column *column = &table->columns.items[i];
        if (column->copied && column->property.role == PLY_OTHER)
            stale[column->from] = depends_on_edits(mesh, table, &column->property);
    }
    note_properties(&work->notes[NOTE_UNTRANSFORMED], table->source, stale, "");
}

static void compare_rows(const struct ply_element *element, size_t a, size_t b, bool *differs) {
    struct ply_field left[PLY_PROPERTY_LIMIT], right[PLY_PROPERTY_LIMIT];
    ply_split_row(element, a, left);
    ply_split_row(element, b, right);
    for (size_t i = 0; i < element->properties.count; i++) {
        size_t size = left[i].count * ply_types[element->properties.items[i].stored].size;
        differs[i] |= left[i].count != right[i].count || memcmp(left[i].at, right[i].at, size) != 0;
    }
}

void ply_note_merged_values(struct work *work, const struct mesh *mesh,
                            const struct ply_table *vertices) {
    bool differs[PLY_PROPERTY_LIMIT] = {0}, lost[PLY_PROPERTY_LIMIT] = {0};
    for (size_t row = 0; mesh->vertex_target && row < mesh->read_vertices; row++) {
        size_t kept = vertex_origin(mesh, vertex_target(mesh, row));
        if (kept != row)
            compare_rows(vertices->source, row, kept, differs);
    }
    for (size_t i = 0; i < vertices->columns.count; i++) {
        const struct ply_column *column = &vertices->columns.items[i];
        enum ply_role role = column->property.role;
        bool survives =
            (role >= PLY_X && role <= PLY_Z) ||
            (role >= PLY_NX && role <= PLY_NZ && mesh->new_normals) ||
            (role >= PLY_NX && role <= PLY_V && mesh->split.starts && mesh->read.ends.count);
        if (column->from != NOT_IN_SOURCE)
            lost[column->from] = differs[column->from] && !survives;
    }
    note_properties(&work->notes[NOTE_LOST], vertices->source, lost,
                    " of the vertices that were merged away");
}
