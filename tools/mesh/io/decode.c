/* Converts wide text with iconv, and finds where text begins and ends. */
#include "mesh/io/decode.h"

#include "mesh/io/text.h"

#include <errno.h>
#include <iconv.h>

const char *marked_encoding(const char *start, size_t size) {
    static const struct {
        const char *mark, *encoding;
        size_t size;
    } marks[] = {{"\xff\xfe\0\0", "UTF-32LE", 4},
                 {"\0\0\xfe\xff", "UTF-32BE", 4},
                 {"\xff\xfe", "UTF-16LE", 2},
                 {"\xfe\xff", "UTF-16BE", 2}};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++)
        if (size >= marks[i].size && memcmp(start, marks[i].mark, marks[i].size) == 0)
            return marks[i].encoding;
    return NULL;
}

static int convert(struct work *work, struct source *source, const char *encoding) {
    int status = source_load(work, source);
    if (status)
        return status;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (converter == (iconv_t)-1)
        return refuse(&work->fault, 0, "this system cannot decode %s text", encoding);
    struct bytes text = {0};
    size_t left = source->end, room = left + left / 2; /* two bytes become at most three */
    int error = ENOMEM;
    if (bytes_reserve(&text, room)) {
        char *in = source->memory.items, *out = text.items;
        error = iconv(converter, &in, &left, &out, &room) == (size_t)-1 ? errno : 0;
        text.count = (size_t)(out - text.items);
    }
    iconv_close(converter);
    source_adopt(source, &text);
    if (error == 0 || error == ENOMEM)
        return error ? BOBBIN_NO_MEMORY : 0;
    return refuse_at(work, source, source->end, "the %s text is %s", encoding,
                     error == EINVAL ? "cut off" : "damaged");
}

int decode_text(struct work *work, struct source *source, const char *encoding) {
    char start[3] = {0};
    int status = encoding ? convert(work, source, encoding) : 0;
    if (!status && source->end >= sizeof start)
        status = source_read(source, 0, start, sizeof start, &work->fault);
    source->begin = (size_t)(skip_mark(start) - start);
    return status;
}

int trim_text(struct work *work, struct source *source) {
    char last = 'x';
    int status = source->end > source->begin
                     ? source_read(source, source->end - 1, &last, 1, &work->fault)
                     : 0;
    source->end -= last == '\0' || last == '\x1a';
    return status;
}
