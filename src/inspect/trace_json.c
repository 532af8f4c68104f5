/* Invariant: on each thread's track every slice that begins also ends, slices nest, and times only
 * rise, though the trace may have started, stopped or run out of room in the middle of any. */
#include "inspect/trace_json.h"

#include "base/memory.h"
#include "inspect/text.h"
#include "inspect/trace_zones.h"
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
    struct suspended_zones suspended;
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

/* Writes the event that begins or ends a slice, and leaves the object open. Viewers pair the two by
 * name and category. */
static void json_slice_event(struct json_writer *writer, char phase,
                             const struct trace_event *slice) {
    static const char *const categories[] = {
        [TRACE_SUBMIT] = "submit",     [TRACE_JOB_BEGIN] = "job",
        [TRACE_WAKE] = "wake",         [TRACE_RESUME] = "coroutine",
        [TRACE_FRAME_BEGIN] = "frame", [TRACE_SHARE_BEGIN] = "parallel",
        [TRACE_ZONE_BEGIN] = "zone"};
    const char *name = trace_event_name(slice);
    json_begin_event(writer, phase);
    fprintf(writer->out, ",\"cat\":\"%s\",\"name\":", categories[slice->kind]);
    text_quote(writer->out, name ? name : categories[slice->kind]);
}

static void json_open(struct json_writer *writer, const struct trace_event *event) {
    json_slice_event(writer, 'B', event);
    if (event->kind == TRACE_FRAME_BEGIN)
        fprintf(writer->out, ",\"args\":{\"number\":%" PRIu64 "}", event->id);
    putc('}', writer->out);
    writer->open[writer->depth++] = event;
    if (trace_is_head(event) || trace_is_tail(event))
        json_arrow_end(writer, event);
}

static void json_close_down_to(struct json_writer *writer, size_t depth) {
    while (writer->depth > depth) {
        json_slice_event(writer, 'E', writer->open[--writer->depth]);
        putc('}', writer->out);
    }
}

/* The depth of the innermost job, coroutine or share, or 0. Only frames and zones lie above it. The
 * program begins and ends those, so they may overlap each other, or never end. */
static size_t json_task_depth(const struct json_writer *writer) {
    size_t depth = writer->depth;
    while (depth && (writer->open[depth - 1]->kind == TRACE_FRAME_BEGIN ||
                     writer->open[depth - 1]->kind == TRACE_ZONE_BEGIN))
        depth--;
    return depth;
}

/* The depth of the innermost frame or zone, as `kind` says, within that task; or 0. */
static size_t json_depth_of(const struct json_writer *writer, enum trace_kind kind) {
    const unsigned other = kind == TRACE_ZONE_BEGIN ? TRACE_FRAME_BEGIN : TRACE_ZONE_BEGIN;
    size_t depth = writer->depth;
    while (depth && writer->open[depth - 1]->kind == other)
        depth--;
    return depth && writer->open[depth - 1]->kind == (unsigned)kind ? depth : 0;
}

/* Ends the frame or zone at this depth, if it is not 0. Those above it continue in new slices. */
static void json_close_one(struct json_writer *writer, size_t depth) {
    const size_t top = writer->depth;
    if (!depth)
        return;
    json_close_down_to(writer, depth - 1);
    for (size_t index = depth; index < top; index++)
        json_open(writer, writer->open[index]);
}

/* A coroutine's open zones continue at its next resume. */
static void json_close_slice(struct json_writer *writer) {
    const size_t depth = json_task_depth(writer);
    if (!depth)
        return;
    for (size_t index = writer->depth; index-- > depth;)
        if (writer->open[index]->kind == TRACE_ZONE_BEGIN && writer->open[index]->id)
            suspended_zones_push(&writer->suspended, writer->open[index]);
    json_close_down_to(writer, depth - 1);
}

static void json_resume(struct json_writer *writer, const struct trace_event *event) {
    json_open(writer, event);
    for (const struct trace_event *zone;
         (zone = suspended_zones_pop(&writer->suspended, event->id));)
        json_open(writer, zone);
}

/* A coroutine that was already running when the trace started has no slice to hold its zones. */
static void json_zone(struct json_writer *writer, const struct trace_event *event) {
    const size_t depth = event->id ? json_task_depth(writer) : 0;
    if (event->id && (!depth || writer->open[depth - 1]->id != event->id))
        return;
    if (event->kind == TRACE_ZONE_BEGIN)
        json_open(writer, event);
    else
        json_close_one(writer, json_depth_of(writer, TRACE_ZONE_BEGIN));
}

/* A host need not end its frames. */
static void json_begin_frame(struct json_writer *writer, const struct trace_event *event) {
    const size_t depth = json_depth_of(writer, TRACE_FRAME_BEGIN);
    if (depth && writer->open[depth - 1]->id + 1 == event->id)
        json_close_one(writer, depth);
    json_open(writer, event);
}

/* An arrow must start in a slice. Outside a job or a coroutine, it gets an empty slice of its own.
 */
static void json_tail(struct json_writer *writer, const struct trace_event *event) {
    if (writer->depth && writer->open[writer->depth - 1]->kind != TRACE_FRAME_BEGIN) {
        json_arrow_end(writer, event);
        return;
    }
    json_open(writer, event);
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
            ",\"ts\":0,\"cat\":\"__metadata\",\"name\":\"thread_name\",\"args\":{\"name\":",
            writer->process, writer->thread);
    text_quote(writer->out, event->name_slots ? trace_event_name(event) : "");
    fputs("}}", writer->out);
}

static void json_event(struct json_writer *writer, const struct trace_event *event) {
    switch ((enum trace_kind)event->kind) {
    case TRACE_THREAD:
        json_switch_thread(writer, event);
        break;
    case TRACE_SUBMIT:
    case TRACE_WAKE:
        json_tail(writer, event);
        break;
    case TRACE_JOB_BEGIN:
    case TRACE_SHARE_BEGIN:
        json_open(writer, event);
        break;
    case TRACE_RESUME:
        json_resume(writer, event);
        break;
    case TRACE_SUSPEND:
    case TRACE_SHARE_END:
        json_close_slice(writer);
        break;
    case TRACE_ZONE_BEGIN:
    case TRACE_ZONE_END:
        json_zone(writer, event);
        break;
    case TRACE_FRAME_BEGIN:
        json_begin_frame(writer, event);
        break;
    case TRACE_FRAME_END:
        json_close_one(writer, json_depth_of(writer, TRACE_FRAME_BEGIN));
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
    suspended_zones_reset(&writer->suspended, track->begin);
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
        fprintf(writer->out,
                ",\"cat\":\"trace\",\"name\":\"buffer full\",\"args\":{\"dropped_events\":%" PRIu64
                "}}",
                track->dropped);
    }
}

static void json_document(struct json_writer *writer, const struct recording *recording) {
    fprintf(writer->out,
            "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
            "{\"ph\":\"M\",\"pid\":%d,\"tid\":0,\"ts\":0,\"cat\":\"__metadata\","
            "\"name\":\"process_name\",\"args\":{\"name\":\"Bobbin\"}}",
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
        .open = memory_alloc_array(recording->allocator, longest + 1, slot_size),
        .suspended = suspended_zones_create(recording->allocator, longest)};
    const bool has_memory = arrows.numbers && writer.open && writer.suspended.links;
    if (has_memory) {
        os_stream_lock(out);
        json_document(&writer, recording);
        os_stream_unlock(out);
    }
    memory_free(recording->allocator, writer.open, (longest + 1) * slot_size);
    suspended_zones_destroy(recording->allocator, &writer.suspended);
    trace_free_arrows(recording, arrows);
    return has_memory;
}
