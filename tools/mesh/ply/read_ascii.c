/* Reads the body of an ASCII PLY file, a row to a line. Chunks are parsed into lines of numbers in
 * parallel. Only as they are merged is it known which element a line belongs to. */
#include "common/portable.h"
#include "mesh/io/chunks.h"
#include "mesh/io/text.h"
#include "mesh/ply/rows.h"

#include <errno.h>

/* Each makes the reader start again, so there must be a limit for the time to stay linear. */
enum { MOST_WIDENINGS = 16 };

struct line {
    const char *at;
    size_t count;
};

struct ply_chunk {
    struct chunk chunk;
    ARRAY_OF(struct line) lines; /* without the blank ones */
    real_array numbers;
};

struct reading {
    struct work *work;
    const struct source *source;
    struct ply_file *file;
    size_t element; /* the one that is being filled */
    unsigned widenings;
    bool must_restart;
};

/* The numbers of one line that have not been stored yet. */
struct numbers {
    const double *next, *end;
    const double *first;
    const char *text;
    bool may_be_cut; /* the file ends within the line */
};

static int parse(void *arg, struct chunk *chunk) {
    const struct reading *reading = arg;
    struct ply_chunk *self = (struct ply_chunk *)chunk;
    self->lines.count = self->numbers.count = 0;
    for (const char *at = chunk->text.items; at < chunk_end(chunk); at = pass_line_end(at)) {
        struct line line = {.at = at};
        for (; !is_line_end(*(at = skip_blanks(at))); line.count++) {
            double value;
            const char *end = parse_any_real(at, &value);
            if (!end && (*at == '#' || is_keyword(at, skip_word(at), "comment")) &&
                work_tolerate(reading->work, FLAW_UNKNOWN_LINE)) {
                at = find_line_end(at);
                break;
            }
            if (!end || !is_space(*end)) {
                describe_bad_number(&chunk->fault, at, "a row");
                chunk->blamed = at;
                return MESH_REFUSED;
            }
            if (!array_push(&self->numbers, value))
                return BOBBIN_NO_MEMORY;
            at = end;
        }
        if (line.count > 0 && !array_push(&self->lines, line))
            return BOBBIN_NO_MEMORY;
    }
    return 0;
}

/* Returns NULL in any case, but may first widen the type, for the next attempt. */
static char *refuse_value(struct reading *reading, const struct ply_property *property,
                          enum ply_type *type, double value) {
    char text[NUMBER_ROOM + 1];
    *print_double(text, value) = '\0';
    fault_describe(&reading->work->fault, 0, "%s does not fit property '%.40s', whose type is %s",
                   text, property->name, ply_types[*type].names[0]);
    bool is_count = type == &property->count_type;
    enum ply_type wider = is_count ? PLY_UINT : ply_can_hold(PLY_INT, value) ? PLY_INT : PLY_DOUBLE;
    bool is_index = is_count || property->role == PLY_CORNERS;
    reading->must_restart = (!is_index || (wider != PLY_DOUBLE && ply_can_hold(PLY_UINT, value))) &&
                            reading->widenings++ < MOST_WIDENINGS &&
                            work_tolerate(reading->work, FLAW_NARROW_TYPE);
    if (reading->must_restart)
        *type = wider;
    return NULL;
}

/* A double has too few digits for 64 bits, so this reads the word again. NULL unless the word is a
 * plain integer that fits. */
static char *store_wide_integer(char *out, enum ply_type type, const char *word) {
    char *end;
    errno = 0;
    uint64_t bits =
        type == PLY_INT64 ? (uint64_t)strtoll(word, &end, 10) : strtoull(word, &end, 10);
    if (errno || !is_space(*end) || (type == PLY_UINT64 && *word == '-'))
        return NULL;
    return append_bytes(out, &bits, sizeof bits);
}

/* This and the next two return the end of what they stored, or NULL. */
static char *store_wide_integers(struct reading *reading, struct ply_property *property,
                                 struct numbers numbers, size_t items, char *out) {
    const char *word = skip_blanks(numbers.text);
    for (const double *at = numbers.first; at < numbers.next + items; at++) {
        if (at >= numbers.next) {
            char *end = store_wide_integer(out, property->type, word);
            if (!end && !ply_can_hold(property->type, *at))
                return refuse_value(reading, property, &property->type, *at);
            out = end ? end : ply_store(out, property->type, false, *at);
        }
        word = skip_blanks(skip_word(word));
    }
    return out;
}

static inline char *store_values(struct reading *reading, struct ply_property *property,
                                 enum ply_type type, const double *values, size_t count,
                                 char *out) {
    for (size_t i = 0; i < count; i++) {
        if (!ply_can_hold(type, values[i]))
            return refuse_value(reading, property, &property->type, values[i]);
        out = ply_store(out, type, false, values[i]);
    }
    return out;
}

static inline char *store_property(struct reading *reading, const struct ply_element *element,
                                   struct ply_property *property, struct numbers *numbers,
                                   char *out) {
    const enum ply_type count_type = property->count_type, type = property->stored;
    if (type == PLY_DOUBLE && !count_type && numbers->next < numbers->end) /* as most are */
        return append_bytes(out, numbers->next++, sizeof(double));
    size_t items = 1;
    if (count_type && numbers->next < numbers->end) {
        double count = *numbers->next++;
        if (count < 0 || count > UINT32_MAX || !ply_can_hold(count_type, count))
            return refuse_value(reading, property, &property->count_type, count);
        items = (uint32_t)count;
        out = ply_store(out, count_type, false, count);
    } else if (count_type && property->role != PLY_CORNERS && !numbers->may_be_cut &&
               work_tolerate(reading->work, FLAW_ABSENT_LIST)) {
        return ply_store(out, count_type, false, 0);
    }
    const double *values = numbers->next;
    if (items > (size_t)(numbers->end - values)) {
        fault_describe(&reading->work->fault, 0,
                       "a row of '%.40s' has too few numbers; is the file cut off?", element->name);
        return NULL;
    }
    /* With a constant, the usual type of indices gets a loop without tests of the type. */
    out = type == PLY_INT             ? store_values(reading, property, PLY_INT, values, items, out)
          : ply_is_wide_integer(type) ? store_wide_integers(reading, property, *numbers, items, out)
                                      : store_values(reading, property, type, values, items, out);
    numbers->next += items;
    return out;
}

/* There is room in `own_rows` for all the numbers and counts as doubles. */
static int store_row(struct reading *reading, struct ply_element *element, struct numbers numbers) {
    char *out = element->own_rows.items + element->own_rows.count;
    for (size_t i = 0; i < element->properties.count; i++)
        if (!(out = store_property(reading, element, &element->properties.items[i], &numbers, out)))
            return MESH_REFUSED;
    if (numbers.next < numbers.end && !work_tolerate(reading->work, FLAW_EXTRA_NUMBERS))
        return refuse(&reading->work->fault, 0,
                      "a row of '%.40s' has more numbers than the header declares", element->name);
    element->own_rows.count = (size_t)(out - element->own_rows.items);
    element->rows = element->own_rows.items;
    return 0;
}

/* NULL once all are full. */
static struct ply_element *unfinished_element(struct reading *reading) {
    for (; reading->element < reading->file->elements.count; reading->element++) {
        struct ply_element *element = &reading->file->elements.items[reading->element];
        if (element->text_offsets.count < element->count)
            return element;
    }
    return NULL;
}

static int merge(void *arg, struct chunk *chunk) {
    struct reading *reading = arg;
    const struct ply_chunk *self = (const struct ply_chunk *)chunk;
    const double *numbers = self->numbers.items;
    for (size_t i = 0; i < self->lines.count; i++) {
        struct line line = self->lines.items[i];
        size_t offset = chunk_offset_of(chunk, line.at);
        struct ply_element *element = unfinished_element(reading);
        if (!element)
            return refuse_at(reading->work, reading->source, offset,
                             "there are more rows than the header declares");
        if (!array_push(&element->text_offsets, offset) ||
            (!element->stride && !array_push(&element->row_offsets, element->own_rows.count)) ||
            !bytes_reserve(&element->own_rows,
                           (line.count + element->properties.count) * sizeof *numbers))
            return BOBBIN_NO_MEMORY;
        bool may_be_cut = i + 1 == self->lines.count && find_line_end(line.at) == chunk_end(chunk);
        if (store_row(
                reading, element,
                (struct numbers){numbers, numbers + line.count, numbers, line.at, may_be_cut}))
            return source_blame(reading->work, reading->source, offset);
        numbers += line.count;
    }
    return 0;
}

static void release(struct chunk *chunk) {
    struct ply_chunk *self = (struct ply_chunk *)chunk;
    free(self->lines.items);
    free(self->numbers.items);
}

static void start_again(struct reading *reading) {
    for (size_t i = 0; i < reading->file->elements.count; i++) {
        struct ply_element *element = &reading->file->elements.items[i];
        element->own_rows.count = element->row_offsets.count = element->text_offsets.count = 0;
        ply_lay_out(element, ENCODING_TEXT);
    }
    reading->element = 0;
    reading->must_restart = false;
    reading->work->fault = (struct fault){0};
}

int ply_read_ascii(struct work *work, const struct source *source, struct ply_file *file) {
    static const struct chunk_reader reader = {sizeof(struct ply_chunk), parse, merge, release};
    struct reading reading = {.work = work, .source = source, .file = file};
    size_t body = file->body < source->end ? file->body : source->end;
    int status = read_chunks(work, source, body, &reader, &reading);
    while (status == MESH_REFUSED && reading.must_restart) {
        start_again(&reading);
        status = read_chunks(work, source, body, &reader, &reading);
    }
    const struct ply_element *element = status ? NULL : unfinished_element(&reading);
    if (element)
        return refuse_at(work, source, source->end - 1,
                         "the file ends after %zu of %zu rows of '%.40s'; is it cut off?",
                         element->text_offsets.count, element->count, element->name);
    return status;
}
