/* Invariant: on each thread's track every slice that begins also ends, slices nest, and times only
 * rise, though the trace may have started, stopped or run out of room in the middle of any. */
#include "inspect/trace_json.h"

#include "base/memory.h"
#include "inspect/text.h"
#include "os/os.h"

#include <inttypes.h>

struct json_writer {
    FILE *out;
    int process;
    double true_per_rough;
    const uint32_t *next_arrow;
    uint64_t thread;
    uint64_t now, written;           /* in true nanoseconds */
    const struct trace_event **open; /* slices, outermost first */
    size_t depth;
};

/* Leaves the object open. A viewer sorts by time, so no two events of a thread share one. */
static void json_begin_event(struct json_writer *writer, char phase) {
    const uint64_t time = writer->now > writer->written ? writer->now : writer->written + 1;
    writer->written = time;
    fprintf(writer->out, ",\n{\"ph\":\"%c\",\"pid\":%d,\"tid\":%" PRIu64 ",\"ts\":%" PRIu64 ".%03u",
            phase, writer->process, writer->thread, time / 1000, (unsigned)(time % 1000));
}

static void json_arrow_end(struct json_writer *writer, const struct trace_event *event) {
    const uint32_t number = *writer->next_arrow++;
    if (!number)
        return;
    const bool is_submit = event->kind == TRACE_SUBMIT || event->kind == TRACE_JOB_BEGIN;
    json_begin_event(writer, trace_is_head(event) ? 'f' : 's');
    fprintf(writer->out, ",\"cat\":\"arrow\",\"name\":\"%s\",\"id\":%" PRIu32 "%s}",
            is_submit ? "submit" : "wake", number, trace_is_head(event) ? ",\"bp\":\"e\"" : "");
}

static void json_open(struct json_writer *writer, const struct trace_event *event,
                      const char *category) {
    const char *name = trace_event_name(event);
    json_begin_event(writer, 'B');
    fprintf(writer->out, ",\"cat\":\"%s\",\"name\":", category);
    text_quote(writer->out, name ? name : category);
    if (event->kind == TRACE_FRAME_BEGIN)
        fprintf(writer->out, ",\"args\":{\"number\":%" PRIu64 "}", event->id);
    putc('}', writer->out);
    writer->open[writer->depth++] = event;
    if (event->kind != TRACE_FRAME_BEGIN)
        json_arrow_end(writer, event);
}

static void json_close_down_to(struct json_writer *writer, size_t depth) {
    for (; writer->depth > depth; writer->depth--) {
        json_begin_event(writer, 'E');
        putc('}', writer->out);
    }
}

/* NULL unless the innermost open slice is a frame. */
static const struct trace_event *json_open_frame(const struct json_writer *writer) {
    const struct trace_event *innermost = writer->depth ? writer->open[writer->depth - 1] : NULL;
    return innermost && innermost->kind == TRACE_FRAME_BEGIN ? innermost : NULL;
}

/* A host need not end its frames, so one may still be open in the slice that ends. */
static void json_close_slice(struct json_writer *writer) {
    size_t depth = writer->depth;
    while (depth && writer->open[depth - 1]->kind == TRACE_FRAME_BEGIN)
        depth--;
    if (depth)
        json_close_down_to(writer, depth - 1);
}

/* An arrow must start in a slice. Outside a job or a coroutine, it gets an empty slice of its own.
 */
static void json_tail(struct json_writer *writer, const struct trace_event *event) {
    if (writer->depth && !json_open_frame(writer)) {
        json_arrow_end(writer, event);
        return;
    }
    json_open(writer, event, event->kind == TRACE_SUBMIT ? "submit" : "wake");
    json_close_down_to(writer, writer->depth - 1);
}

/* A job wakes its waiters after its body has returned. Its slice includes those wake-ups. */
static const struct trace_event *json_last_of_job(const struct trace_event *job_end,
                                                  const struct trace_event *end) {
    const struct trace_event *next = trace_event_after(job_end);
    while (next != end && trace_is_tail(next))
        next = trace_event_after(next);
    return next != end && next->kind == TRACE_JOB_SETTLED && next->id == job_end->id ? next
                                                                                     : job_end;
}

static void json_switch_thread(struct json_writer *writer, const struct trace_event *event) {
    json_close_down_to(writer, 0);
    writer->thread = event->id;
    fprintf(writer->out,
            ",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%" PRIu64
            ",\"name\":\"thread_name\",\"args\":{\"name\":",
            writer->process, writer->thread);
    text_quote(writer->out, event->name_slots ? trace_event_name(event) : "");
    fputs("}}", writer->out);
}

static void json_event(struct json_writer *writer, const struct trace_event *event) {
    const struct trace_event *frame = json_open_frame(writer);
    switch ((enum trace_kind)event->kind) {
    case TRACE_THREAD:
        json_switch_thread(writer, event);
        break;
    case TRACE_SUBMIT:
    case TRACE_WAKE:
        json_tail(writer, event);
        break;
    case TRACE_JOB_BEGIN:
    case TRACE_RESUME:
        json_open(writer, event, event->kind == TRACE_RESUME ? "coroutine" : "job");
        break;
    case TRACE_SUSPEND:
        json_close_slice(writer);
        break;
    case TRACE_FRAME_BEGIN:
        if (frame && frame->id + 1 == event->id)
            json_close_down_to(writer, writer->depth - 1);
        json_open(writer, event, "frame");
        break;
    case TRACE_FRAME_END:
        if (frame)
            json_close_down_to(writer, writer->depth - 1);
        break;
    case TRACE_JOB_END:
    case TRACE_JOB_SETTLED:
        break;
    }
}

static void json_track(struct json_writer *writer, const struct trace_track *track,
                       uint64_t stopped_at) {
    const struct trace_event *last_of_job = NULL;
    writer->written = 0;
    for (const struct trace_event *at = track->begin; at != track->end;
         at = trace_event_after(at)) {
        writer->now = (uint64_t)((double)at->time * writer->true_per_rough);
        if (at->kind == TRACE_JOB_END)
            last_of_job = json_last_of_job(at, track->end);
        if (at == last_of_job)
            json_close_slice(writer);
        json_event(writer, at);
    }
    if (!track->dropped)
        writer->now = stopped_at;
    json_close_down_to(writer, 0);
    if (track->dropped && track->end != track->begin) {
        json_begin_event(writer, 'i');
        fprintf(writer->out, ",\"name\":\"buffer full\",\"args\":{\"dropped_events\":%" PRIu64 "}}",
                track->dropped);
    }
}

static void json_document(struct json_writer *writer, const struct recording *recording) {
    fprintf(writer->out,
            "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"Bobbin\"}}",
            writer->process);
    uint64_t dropped = 0;
    for (size_t index = 0; index < recording->track_count; index++) {
        json_track(writer, &recording->tracks[index], recording->length.true_ns);
        dropped += recording->tracks[index].dropped;
    }
    fprintf(writer->out, "\n],\"otherData\":{\"dropped_events\":%" PRIu64 "}}\n", dropped);
}

bool trace_write_json(const struct recording *recording, FILE *out) {
    size_t longest = 0;
    for (size_t index = 0; index < recording->track_count; index++) {
        const struct trace_track *track = &recording->tracks[index];
        if (track->end != track->begin && (size_t)(track->end - track->begin) > longest)
            longest = (size_t)(track->end - track->begin);
    }
    const size_t slot_size = sizeof(const struct trace_event *);
    const struct trace_arrows arrows = trace_match_arrows(recording);
    struct json_writer writer = {
        .out = out,
        .process = (int)os_process_id(),
        .true_per_rough =
            (double)recording->length.true_ns / ((double)recording->length.rough_ns + 1),
        .next_arrow = arrows.numbers,
        .open = memory_alloc_array(recording->allocator, longest + 1, slot_size)};
    const bool has_memory = arrows.numbers && writer.open;
    if (has_memory) {
        os_stream_lock(out);
        json_document(&writer, recording);
        os_stream_unlock(out);
    }
    memory_free(recording->allocator, writer.open, (longest + 1) * slot_size);
    trace_free_arrows(recording, arrows);
    return has_memory;
}
