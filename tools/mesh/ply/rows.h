/* The steps of reading PLY, and access to the rows that they leave. */
#ifndef MESH_PLY_ROWS_H
#define MESH_PLY_ROWS_H

#include "mesh/ply/ply.h"

extern const char *const ply_encoding_names[]; /* by enum encoding */

int ply_read_header(struct work *work, const struct source *source, struct ply_file *file);
/* Fixes how rows are stored. Returns the fewest bytes that one takes in the file. */
size_t ply_lay_out(struct ply_element *element, enum encoding encoding);
int ply_assign_roles(struct work *work, const struct source *source, struct ply_file *file);
int ply_read_ascii(struct work *work, const struct source *source, struct ply_file *file);
int ply_read_binary(struct work *work, struct source *source, struct ply_file *file);
int ply_expand_strips(struct work *work, struct ply_file *file);
int ply_extract(struct work *work, const struct source *source, const struct ply_file *file,
                enum keep keep, struct mesh *mesh);

/* The name in a "comment TextureFile" line, or NULL for another remark. */
const char *ply_texture_name(const struct ply_remark *remark);
/* The place of the scalar property of that name, which is in lower case; else PLY_ABSENT. */
size_t ply_find_scalar(const struct ply_element *element, const char *name);
#define PLY_ABSENT SIZE_MAX

/* One property of one row. */
struct ply_field {
    const char *at;
    size_t count; /* 1 unless it is a list */
};

static inline bool ply_needs_swap(enum encoding encoding) {
    bool machine_is_big = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
    return encoding != ENCODING_TEXT && (encoding == ENCODING_BIG_ENDIAN) != machine_is_big;
}

static inline void ply_split_row(const struct ply_element *element, size_t row,
                                 struct ply_field fields[PLY_PROPERTY_LIMIT]) {
    const char *at = element->rows;
    at += element->stride ? row * element->stride : element->row_offsets.items[row];
    for (size_t i = 0; i < element->properties.count; i++) {
        const struct ply_property *property = &element->properties.items[i];
        size_t count = 1;
        if (property->count_type) {
            count = (uint32_t)ply_load(at, property->count_type, element->swap);
            at += ply_types[property->count_type].size;
        }
        fields[i] = (struct ply_field){at, count};
        at += count * ply_types[property->stored].size;
    }
}

static inline double ply_item(const struct ply_element *element, const struct ply_field *fields,
                              size_t place, size_t item) {
    enum ply_type type = element->properties.items[place].stored;
    return ply_load(fields[place].at + item * ply_types[type].size, type, element->swap);
}

/* The `count` properties from role `first` on; further parts are zero. */
static inline vec3 ply_vector(const struct ply_element *element, const struct ply_field *fields,
                              enum ply_role first, size_t count) {
    vec3 vector = {{0}};
    for (size_t i = 0; i < count; i++)
        vector.at[i] = ply_item(element, fields, element->place[first + i], 0);
    return vector;
}

#endif
