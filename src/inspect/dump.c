/* Prints a snapshot, one line for each task. Numbers never go through the locale. */
#include "base/spin.h"
#include "group/group.h"
#include "inspect/peek.h"
#include "inspect/snapshot.h"
#include "inspect/text.h"
#include "sched/idle.h"
#include "sync/wait_queue.h"

#include <bobbin/inspect.h>
#include <errno.h>
#include <inttypes.h>

enum { DEEPEST_INDENT = 32, STREAM_TRIES = 1000 };

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

static void dump_title(FILE *out, const struct snapshot_entry *entry) {
    static const char *const kinds[] = {[KIND_JOB] = "job",         [KIND_COROUTINE] = "coroutine",
                                        [KIND_PROMISE] = "promise", [KIND_GROUP] = "group",
                                        [KIND_ALL] = "all",         [KIND_ANY] = "any",
                                        [KIND_RACE] = "race"};
    fprintf(out, "#%zu %s%s", entry->number, entry->copy.traits & TRAIT_BLOCKING ? "blocking " : "",
            kinds[entry->copy.kind]);
    if (entry->has_name) {
        putc(' ', out);
        text_quote(out, entry->name);
    }
}

static void dump_reference(FILE *out, const struct snapshot *snapshot, const struct task *record) {
    const struct snapshot_entry *entry = snapshot_find(snapshot, record);
    struct slab slab;
    if (entry && entry->number)
        dump_title(out, entry);
    else if (peek_bytes(&slab, slab_of(record), sizeof slab) && slab.context != snapshot->pool)
        fputs("a task of another pool", out);
    else
        fputs("a task that has ended", out);
}

static void dump_inputs(FILE *out, const struct snapshot *snapshot,
                        const struct snapshot_entry *entry) {
    const enum task_kind kind = (enum task_kind)entry->copy.kind;
    fputs(kind == KIND_JOB || kind == KIND_COROUTINE ? "starts after " : "waits for ", out);
    for (size_t index = 0; index < entry->input_count && index < SHOWN_INPUTS; index++) {
        fputs(index ? ", " : "", out);
        dump_reference(out, snapshot, entry->inputs[index]);
    }
    if (entry->input_count > SHOWN_INPUTS)
        fprintf(out, " and %zu more", entry->input_count - SHOWN_INPUTS);
}

static void dump_stuck_on(FILE *out, const struct snapshot *snapshot, const void *waits_for) {
    static const char *const places[] = {[WAITS_FOR_GUARD] = "waits for a guard",
                                         [WAITS_FOR_SEND] = "waits to send on a channel",
                                         [WAITS_FOR_RECEIVE] = "waits to receive from a channel",
                                         [WAITS_FOR_SELECT] = "waits in a select"};
    if ((uintptr_t)waits_for & WAIT_KIND_MASK) {
        fputs(places[(uintptr_t)waits_for & WAIT_KIND_MASK], out);
    } else {
        fputs("awaits ", out);
        dump_reference(out, snapshot, waits_for);
    }
}

static void dump_time_left(FILE *out, const struct snapshot_entry *entry) {
    if (!(entry->left < 1e15)) {
        fputs("waits for ever", out);
        return;
    }
    const uint64_t thousandths = entry->left > 0 ? (uint64_t)(entry->left * 1e3 + 0.5) : 0;
    fprintf(out, "waits another %" PRIu64, thousandths / 1000);
    if (thousandths % 1000)
        fprintf(out, ".%03u", (unsigned)(thousandths % 1000));
    fprintf(out, " %s", entry->unit);
}

static void dump_group(FILE *out, const struct snapshot_entry *group) {
    fputs(load_relaxed(&group->copy.group.members) & MEMBERS_CLOSED ? "closed" : "open", out);
    if (group->spawned > 0)
        fprintf(out, ", %" PRId64 " spawned job%s", group->spawned,
                plural((uint64_t)group->spawned));
}

static bool dump_is_delayed(const struct task *job) {
    struct task_timers timers;
    return job->timers && peek_bytes(&timers, job->timers, sizeof timers) &&
           timers.delay.node.place;
}

/* For a task that waits for no other, and has no more to tell than its phase. */
static const char *dump_phase(const struct task *task, enum phase phase) {
    switch ((enum task_kind)task->kind) {
    case KIND_JOB:
        return phase == PHASE_RUNNING ? "running" : dump_is_delayed(task) ? "delayed" : "queued";
    case KIND_COROUTINE:
        return phase == PHASE_RUNNING ? "on another thread's loop" : "posted";
    case KIND_PROMISE:
        return phase == PHASE_WAITING ? "unresolved" : "ending";
    default:
        return "ending";
    }
}

static void dump_line(FILE *out, const struct snapshot *snapshot,
                      const struct snapshot_entry *entry) {
    const struct task *task = &entry->copy;
    const uint64_t state = load_relaxed(&task->state);
    const void *waits_for = load_relaxed(&task->waits_for);
    const uint32_t age = entry_age_ms(snapshot, entry);
    fprintf(out, "%*s", 2 * (entry->depth < DEEPEST_INDENT ? (int)entry->depth : DEEPEST_INDENT),
            "");
    dump_title(out, entry);
    if (task->created_ms)
        fprintf(out, ", %u.%02u s old", (unsigned)age / 1000, (unsigned)age % 1000 / 10);
    if (state & STATE_CANCELLED)
        fputs(state & STATE_TIMED_OUT ? ", timed out" : ", cancelled", out);
    fputs(entry->is_shielded ? ", shielded: " : ": ", out);
    if (task->kind == KIND_GROUP)
        dump_group(out, entry);
    else if (entry->input_count)
        dump_inputs(out, snapshot, entry);
    else if (waits_for && !entry->is_stopping)
        dump_stuck_on(out, snapshot, waits_for);
    else if (entry->unit)
        dump_time_left(out, entry);
    else
        fputs(entry->doing ? entry->doing : dump_phase(task, state_phase(state)), out);
    putc('\n', out);
}

static void dump_threads(FILE *out, const bobbin_pool *pool) {
    const uint64_t counts = load_relaxed(&pool->scheduler.worker_counts);
    const uint32_t threads = counts_threads(counts);
    fprintf(out, "%u thread%s for %u worker%s: %u active, %u in a wait, %u idle", threads,
            plural(threads), pool->scheduler.workers, plural(pool->scheduler.workers),
            counts_active(counts), threads - counts_active(counts) - counts_idle(counts),
            counts_idle(counts));
    struct blocking_pool blocking;
    if (peek_bytes(&blocking, &pool->blocking, sizeof blocking) && blocking.threads)
        fprintf(out, "; %u for blocking jobs: %u idle", blocking.threads, blocking.idle);
    putc('\n', out);
}

/* The thread that holds the stream's lock may be the one that hangs. */
static bool dump_lock_stream(FILE *out) {
    for (int tries = 0; tries < STREAM_TRIES; tries++) {
        if (os_stream_try_lock(out))
            return true;
        sleep_for(1e-3);
    }
    return false;
}

static int dump_snapshot(FILE *out, struct snapshot *snapshot) {
    snapshot_add_own_loops(snapshot);
    snapshot_arrange(snapshot);
    /* A report could wait for the same stream. */
    if (!dump_lock_stream(out))
        return BOBBIN_TIMED_OUT;
    dump_threads(out, snapshot->pool);
    fprintf(out, "%zu live task%s\n", snapshot->lines, plural(snapshot->lines));
    for (const struct snapshot_entry *line = snapshot->first_line; line; line = line->next_line)
        dump_line(out, snapshot, line);
    const int status = text_flush(snapshot->pool, out, "bobbin_dump");
    os_stream_unlock(out);
    return status;
}

int bobbin_dump(bobbin_pool *pool, FILE *out) {
    if (!pool)
        return fail_call(NULL, BOBBIN_INVALID, "bobbin_dump", "the pool is NULL");
    /* Under a debugger, the program goes on from where it was stopped. */
    const int saved_errno = errno;
    struct snapshot snapshot;
    if (!snapshot_take(&snapshot, pool))
        return fail_no_memory(pool, "bobbin_dump");
    const int status = dump_snapshot(out ? out : stderr, &snapshot);
    snapshot_destroy(&snapshot);
    errno = saved_errno;
    return status;
}
