/* Tells a file's format. The text formats differ in their first word, and binary STL has a size
 * that follows from its count. A comment or a name may hold any bytes, so where a file has that
 * size or has control bytes, a trial reading settles whether it is text. */
#include "mesh/io/detect.h"

#include "common/portable.h"
#include "mesh/io/decode.h"
#include "mesh/io/gzip.h"
#include "mesh/io/text.h"

enum { SAMPLE_SIZE = 4096, TRIAL_LINE_LIMIT = 1 << 16 };

struct sample {
    char text[SAMPLE_SIZE + 1 + NUMBER_PADDING]; /* ends in a line feed */
    size_t size;
};

struct detection {
    struct work *work;
    const struct source *source;
    enum format named;
    trial_fn trial;

    bool has_stl_size;
    int status; /* of a trial that could not be finished */
};

static int take_sample(struct work *work, const struct source *source, size_t offset,
                       struct sample *sample) {
    size_t size = source->end - offset;
    *sample = (struct sample){.size = size < SAMPLE_SIZE ? size : SAMPLE_SIZE};
    sample->text[sample->size] = '\n';
    return source_read(source, offset, sample->text, sample->size, &work->fault);
}

/* Programs that write to a pipe leave the count at zero. */
static bool has_stl_size(const struct sample *sample, size_t file_size) {
    uint32_t facets;
    memcpy(&facets, sample->text + STL_HEADER_SIZE, sizeof facets);
    uint64_t size = STL_PREAMBLE_SIZE + (uint64_t)little_endian_32(facets) * STL_FACET_SIZE;
    return file_size >= size && (file_size - size < STL_FACET_SIZE ||
                                 (facets == 0 && (file_size - size) % STL_FACET_SIZE == 0));
}

/* In binary STL the facet count has a zero or other control byte, up to 150 million facets. */
static bool has_control_bytes(const struct sample *sample) {
    size_t size = sample->size < 256 ? sample->size : 256;
    size -= size == sample->size && size > 0; /* see trim_text */
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)sample->text[i] < '\t')
            return true;
    return false;
}

/* Any amount of space may come before the word. */
static int read_first_word(struct work *work, const struct source *source, enum format *format) {
    enum { WORD_ROOM = 16 };
    for (size_t offset = source->begin;;) {
        struct sample sample;
        int status = take_sample(work, source, offset, &sample);
        if (status)
            return status;
        size_t limit = sample.size - (offset + sample.size < source->end ? WORD_ROOM : 0);
        const char *at = sample.text, *end = at + limit;
        while (at < end && (is_space(*at) || skip_mark(at) != at))
            at = is_space(*at) ? at + 1 : skip_mark(at);
        if (at < end || limit == sample.size) {
            *format = format_from_first_word(at);
            return 0;
        }
        if (bobbin_cancelled())
            return BOBBIN_CANCELLED;
        offset += (size_t)(at - sample.text);
    }
}

/* Leaves the source as the reader of `format` takes it. `wide` is an encoding, or NULL. */
static int open_text(struct work *work, struct source *source, const char *wide,
                     enum format *format) {
    int status = decode_text(work, source, wide);
    if (!status)
        status = read_first_word(work, source, format);
    if (!status && *format != FORMAT_PLY)
        status = trim_text(work, source);
    if (!status && source->begin == source->end)
        return refuse(&work->fault, 0, "the file is empty");
    return status;
}

static bool is_named_as_text(const struct detection *self) {
    return self->named == FORMAT_OBJ || self->named == FORMAT_PLY;
}

/* Vertices show that a file is text, even if it is damaged, so that it gets its reader's error.
 * But nearly any bytes of the right size are binary STL too, and then the name has a say. */
static bool proves_text(const struct detection *self, enum format format, bool is_whole,
                        size_t vertices) {
    if (!self->has_stl_size)
        return vertices > 0 || (is_whole && format != FORMAT_OBJ);
    if (self->named == FORMAT_STL)
        return vertices > 0 && is_whole && format == FORMAT_STL;
    return vertices > 0 && (is_whole || format == self->named);
}

static bool reads_as_text(struct detection *self, const char *wide) {
    /* Binary data nearly always fails in its first lines, so small chunks waste little. But a mesh
     * on a grid may have no line end at all, and must not be read whole to find that out. */
    bool may_be_stl = self->has_stl_size && !is_named_as_text(self);
    struct work work = {.pool = self->work->pool,
                        .chunk_size = SAMPLE_SIZE,
                        .line_limit = may_be_stl ? TRIAL_LINE_LIMIT : 0};
    struct source view = source_borrow(self->source);
    enum format format = FORMAT_NONE;
    size_t vertices = 0;
    int status = open_text(&work, &view, wide, &format);
    work.strict = format == FORMAT_STL; /* else it would pass over binary data line by line */
    if (!status && proves_text(self, format, true, 1))
        status = self->trial(&work, &view, format, &vertices);
    source_close(&view);
    if (status && status != MESH_REFUSED)
        self->status = status;
    return proves_text(self, format, !status, vertices);
}

/* Sets *wide to the encoding of text that needs decoding. */
static bool is_text(struct detection *self, const struct sample *sample, const char **wide) {
    enum format by_first_word = FORMAT_NONE;
    self->status = read_first_word(self->work, self->source, &by_first_word);
    if (by_first_word == FORMAT_PLY && (!self->has_stl_size || self->named == FORMAT_PLY))
        return true;
    *wide = marked_encoding(sample->text, sample->size);
    if (!self->has_stl_size && (*wide || !has_control_bytes(sample)))
        return true;
    if (reads_as_text(self, *wide))
        return true;
    /* Without a mark, UTF-16 starts with an ASCII character, one byte of which is zero. */
    if (*wide || !sample->text[0] == !sample->text[1])
        return false;
    *wide = sample->text[0] ? "UTF-16LE" : "UTF-16BE";
    return (is_named_as_text(self) && !self->has_stl_size) || reads_as_text(self, *wide);
}

int detect_format(struct work *work, struct source *source, enum format named, trial_fn trial,
                  enum format *format, enum encoding *encoding) {
    struct sample sample;
    int status = take_sample(work, source, 0, &sample);
    if (!status && memcmp(sample.text, "\x1f\x8b", 2) == 0 && !has_stl_size(&sample, source->end) &&
        !(status = gzip_decompress(work, source)))
        status = take_sample(work, source, 0, &sample);
    if (status)
        return status;
    struct detection self = {work, source, named, trial, has_stl_size(&sample, source->end), 0};
    const char *wide = NULL;
    bool text = is_text(&self, &sample, &wide);
    *format = FORMAT_STL;
    *encoding = text ? ENCODING_TEXT : ENCODING_LITTLE_ENDIAN;
    if (self.status || text)
        return self.status ? self.status : open_text(work, source, wide, format);
    if (!self.has_stl_size && memcmp(sample.text, "PK\3\4", 4) == 0)
        return refuse(&work->fault, 0, "this is a zip archive, not an OBJ, STL or PLY file");
    if (self.has_stl_size || named == FORMAT_STL)
        return 0;
    return refuse(&work->fault, 0, "not an OBJ, STL or PLY file%s",
                  named == FORMAT_GLB ? "; GLB is written but not read"
                                      : ", unless it is binary STL that is cut off");
}
