/* Finds the rows in the body of a binary PLY file. They stay where they are. */
#include "mesh/io/text.h"
#include "mesh/ply/rows.h"

/* Returns the size of the row at `at`, or 0 if that is more than is `left`. */
static size_t measure_row(const struct ply_element *element, const char *at, size_t left) {
    uint64_t size = 0;
    for (size_t i = 0; i < element->properties.count; i++) {
        const struct ply_property *property = &element->properties.items[i];
        double items = 1;
        if (property->count_type) {
            size_t count_size = ply_types[property->count_type].size;
            if (size + count_size > left)
                return 0;
            items = ply_load(at + size, property->count_type, element->swap);
            size += count_size;
        }
        if (items < 0 || items > UINT32_MAX)
            return 0;
        size += (uint64_t)(uint32_t)items * ply_types[property->stored].size;
    }
    return size <= left ? (size_t)size : 0;
}

static int refuse_row(struct work *work, const struct ply_element *element, size_t row) {
    return refuse(&work->fault, 0,
                  "row %zu of %zu of '%.40s' runs past the end; is the file cut off?", row + 1,
                  element->count, element->name);
}

static int find_rows(struct work *work, struct ply_element *element, size_t left, size_t *size) {
    if (element->stride) {
        *size = element->count * element->stride;
        return *size <= left ? 0 : refuse_row(work, element, left / element->stride);
    }
    if (!array_reserve(&element->row_offsets, element->count))
        return BOBBIN_NO_MEMORY;
    size_t offset = 0;
    for (size_t row = 0; row < element->count; row++) {
        if (work_cancelled_at(row))
            return BOBBIN_CANCELLED;
        size_t row_size = measure_row(element, element->rows + offset, left - offset);
        if (row_size == 0)
            return refuse_row(work, element, row);
        element->row_offsets.items[element->row_offsets.count++] = offset;
        offset += row_size;
    }
    *size = offset;
    return 0;
}

int ply_read_binary(struct work *work, struct source *source, struct ply_file *file) {
    int status = source_load(work, source);
    size_t offset = file->body;
    for (size_t i = 0; i < file->elements.count && !status; i++) {
        struct ply_element *element = &file->elements.items[i];
        size_t size = 0;
        element->rows = source->memory.items + offset;
        status = find_rows(work, element, source->end - offset, &size);
        work_advance(work, size);
        offset += size;
    }
    /* A last line end or padding is harmless. Anything else means that the header is wrong. */
    for (size_t i = offset; i < source->end && !status; i++)
        if (!is_space(source->memory.items[i]) && source->memory.items[i] != '\0')
            return refuse(&work->fault, 0, "there are %zu bytes more than the header declares",
                          source->end - offset);
    return status;
}
