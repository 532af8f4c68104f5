/* Writes a PLY header, with the input's comments where they stood. */
#include "mesh/ply/plan.h"

struct header {
    struct bytes text;
    const struct ply_file *file;
    size_t remarks, declarations; /* of the input, written so far */
};

static void put_remarks(struct header *header) {
    for (; header->remarks < header->file->remarks.count; header->remarks++) {
        const struct ply_remark *remark = &header->file->remarks.items[header->remarks];
        if (remark->after > header->declarations)
            break;
        put_text(&header->text, remark->needs_keyword ? "comment " : "");
        put_text(&header->text, remark->text);
        put_char(&header->text, '\n');
    }
}

static void put_word(struct header *header, const char *word) {
    put_text(&header->text, word);
    put_char(&header->text, ' ');
}

static void end_declaration(struct header *header, bool is_from_input) {
    put_char(&header->text, '\n');
    header->declarations += is_from_input;
    put_remarks(header);
}

static void put_property(struct header *header, const struct ply_column *column) {
    const struct ply_property *property = &column->property;
    put_word(header, "property");
    if (property->count_type) {
        put_word(header, "list");
        put_word(header, ply_types[property->count_type].names[property->count_has_width]);
    }
    put_word(header, ply_types[property->type].names[property->type_has_width]);
    put_text(&header->text, property->name);
    end_declaration(header, column->from != NOT_IN_SOURCE);
}

int ply_write_header(struct writer *writer, const struct ply_plan *plan,
                     const struct ply_file *file) {
    struct header header = {.file = file};
    put_text(&header.text, "ply\nformat ");
    put_word(&header, ply_encoding_names[writer->encoding]);
    put_text(&header.text, "1.0\n");
    put_remarks(&header);
    for (size_t i = 0; i < plan->tables.count; i++) {
        const struct ply_table *table = &plan->tables.items[i];
        put_word(&header, "element");
        put_word(&header, table->name);
        put_integer(&header.text, (int64_t)table->count);
        end_declaration(&header, true);
        for (size_t column = 0; column < table->columns.count; column++)
            put_property(&header, &table->columns.items[column]);
    }
    header.declarations = SIZE_MAX; /* some may have been left out */
    put_remarks(&header);
    put_text(&header.text, "end_header\n");
    return emit_bytes(writer, &header.text);
}
