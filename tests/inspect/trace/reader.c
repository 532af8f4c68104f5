#include "inspect/trace/reader.h"

#include <yajl/yajl_tree.h>

struct arrow {
    struct slice *tail, *head;
};

struct reading {
    struct trace trace;
    struct arrow *arrows;
    size_t room;
    struct slice *open;
    const char *thread;
    long long thread_id;
    double time;
};

static yajl_val member(yajl_val object, const char *key, yajl_type type) {
    yajl_val value = yajl_tree_get(object, (const char *[]){key, NULL}, type);
    if (!value)
        fail_at(__FILE__, __LINE__, "an object lacks \"%s\"", key);
    return value;
}

static const char *text_of(yajl_val object, const char *key) {
    return member(object, key, yajl_t_string)->u.string;
}

static long long integer_of(yajl_val object, const char *key) {
    return member(object, key, yajl_t_number)->u.number.i;
}

static yajl_val arguments_of(yajl_val event) {
    return member(event, "args", yajl_t_object);
}

static void read_begin(struct reading *reading, yajl_val event) {
    struct slice *slice = &reading->trace.slices[reading->trace.count++];
    *slice = (struct slice){.name = text_of(event, "name"),
                            .category = text_of(event, "cat"),
                            .thread = reading->thread,
                            .begin = reading->time,
                            .outer = reading->open};
    if (strcmp(slice->category, "frame") == 0)
        slice->frame = integer_of(arguments_of(event), "number");
    reading->open = slice;
}

static void read_arrow_end(struct reading *reading, yajl_val event, bool is_head) {
    assert_in_range(integer_of(event, "id"), 1, reading->room - 1);
    struct arrow *arrow = &reading->arrows[integer_of(event, "id")];
    struct slice **end = is_head ? &arrow->head : &arrow->tail;
    assert_null(*end);
    *end = reading->open;
    if (is_head)
        assert_string_equal(text_of(event, "bp"), "e");
}

static void read_event(struct reading *reading, yajl_val event) {
    const char phase = text_of(event, "ph")[0];
    if (phase == 'M') {
        assert_null(reading->open);
        if (strcmp(text_of(event, "name"), "thread_name") == 0) {
            reading->thread = text_of(arguments_of(event), "name");
            reading->thread_id = integer_of(event, "tid");
            reading->time = -1;
        }
        return;
    }
    const double time = member(event, "ts", yajl_t_number)->u.number.d;
    assert_int_equal(integer_of(event, "tid"), reading->thread_id);
    assert_true(time > reading->time);
    reading->time = time;
    if (phase == 'B') {
        read_begin(reading, event);
    } else if (phase == 'i') {
        reading->trace.dropped_on_tracks += integer_of(arguments_of(event), "dropped_events");
    } else if (!reading->open || !strchr("Esf", phase)) {
        fail_at(__FILE__, __LINE__, "a stray event '%c' at %f", phase, time);
    } else if (phase == 'E') {
        assert_string_equal(text_of(event, "name"), reading->open->name);
        assert_string_equal(text_of(event, "cat"), reading->open->category);
        reading->open->end = time;
        reading->open = reading->open->outer;
    } else {
        read_arrow_end(reading, event, phase == 'f');
    }
}

struct trace read_trace(const char *text) {
    static yajl_val document;
    static struct slice *slices;
    char error[200];
    yajl_tree_free(document);
    free(slices);
    if (!(document = yajl_tree_parse(text, error, sizeof error)))
        fail_at(__FILE__, __LINE__, "%s", error);
    yajl_val events = member(document, "traceEvents", yajl_t_array);
    struct reading reading = {.room = events->u.array.len + 1};
    reading.trace.slices = slices = calloc(reading.room, sizeof *slices);
    reading.arrows = calloc(reading.room, sizeof *reading.arrows);
    reading.trace.dropped =
        integer_of(member(document, "otherData", yajl_t_object), "dropped_events");
    for (size_t index = 0; index < events->u.array.len; index++)
        read_event(&reading, events->u.array.values[index]);
    assert_null(reading.open);
    for (size_t index = 0; index < reading.room; index++) {
        const struct arrow arrow = reading.arrows[index];
        assert_int_equal(!arrow.tail, !arrow.head);
        if (arrow.head) {
            arrow.head->cause = arrow.tail;
            reading.trace.arrows++;
        }
    }
    free(reading.arrows);
    return reading.trace;
}

struct trace read_trace_file(const char *path) {
    FILE *in = fopen(path, "rb");
    assert_non_null(in);
    char *text = close_and_read(in);
    const struct trace trace = read_trace(text);
    free(text);
    return trace;
}

struct trace stop_trace(void) {
    FILE *out = open_temporary_file();
    assert_ok(bobbin_trace_stop(world.pool, out));
    char *text = close_and_read(out);
    const struct trace trace = read_trace(text);
    free(text);
    return trace;
}

size_t count_slices(struct trace trace, const char *name) {
    size_t count = 0;
    for (size_t index = 0; index < trace.count; index++)
        count += strcmp(trace.slices[index].name, name) == 0;
    return count;
}

const struct slice *find_slice(struct trace trace, const char *name, size_t skipped) {
    for (size_t index = 0; index < trace.count; index++)
        if (strcmp(trace.slices[index].name, name) == 0 && !skipped--)
            return &trace.slices[index];
    fail_at(__FILE__, __LINE__, "too few slices are called \"%s\"", name);
}

void run_job(const char *name) {
    assert_ok(
        await_unaided(bobbin_submit(world.pool, return_number, NULL, WITH(.name = name))).status);
    wait_for_no_tasks();
}
