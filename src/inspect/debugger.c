#include "inspect/debugger.h"

#include "coroutine/state.h"
#include "sync/channel.h"
#include "sync/guard.h"
#include "task/edge.h"

#define DEBUGGER_FIELD(type, field)                                                                \
    { #type "." #field, offsetof(struct type, field) }
#define DEBUGGER_CONSTANT(name)                                                                    \
    { #name, name }

/* Raise the version if a fact goes away or changes its meaning, or if enum task_kind, enum phase or
 * enum wait_kind is renumbered. */
static const struct debugger_fact debugger_facts[] = {
    {"version", 1},
    {"pool.link", offsetof(bobbin_pool, live.link)},
    {"pool.registry", offsetof(bobbin_pool, scheduler.registry)},
    {"pool.states_made", offsetof(bobbin_pool, scheduler.states_made)},
    {"thread.records", offsetof(struct task_thread, caches[STORE_RECORD])},
    {"loop.resumer", offsetof(bobbin_loop, switcher.resumer)},
    {"guard.queue", offsetof(bobbin_guard, queue)},
    {"guard.name", offsetof(bobbin_guard, name)},
    {"guard.holder", offsetof(bobbin_guard, holding_task)},
    {"channel.senders", offsetof(bobbin_channel, queues[END_SEND])},
    {"channel.receivers", offsetof(bobbin_channel, queues[END_RECEIVE])},
    {"channel.name", offsetof(bobbin_channel, name)},
    DEBUGGER_FIELD(hlist_node, next),
    DEBUGGER_FIELD(registry, states),
    DEBUGGER_FIELD(slab_cache, newest_slab),
    DEBUGGER_FIELD(slab_cache, segment_size),
    DEBUGGER_FIELD(slab, older),
    DEBUGGER_FIELD(task, state),
    DEBUGGER_FIELD(task, fn),
    DEBUGGER_FIELD(task, parent),
    DEBUGGER_FIELD(task, kind),
    DEBUGGER_FIELD(task, traits),
    DEBUGGER_FIELD(task, name),
    DEBUGGER_FIELD(task, created_ms),
    DEBUGGER_FIELD(task, edges),
    DEBUGGER_FIELD(task, waits_for),
    DEBUGGER_FIELD(task, coroutine.running),
    DEBUGGER_FIELD(task, coroutine.scope),
    DEBUGGER_FIELD(edge, next),
    DEBUGGER_FIELD(edge, input.record),
    DEBUGGER_FIELD(edge, input.generation),
    DEBUGGER_FIELD(coroutine, turn.next),
    DEBUGGER_FIELD(coroutine, loop),
    DEBUGGER_FIELD(coroutine, fiber),
    DEBUGGER_FIELD(coroutine, stage),
    DEBUGGER_FIELD(coroutine, until),
    DEBUGGER_FIELD(coroutine, alarm.place),
    DEBUGGER_FIELD(coroutine, stack.base),
    DEBUGGER_FIELD(coroutine, stack.top),
#if defined(MACHINE_X86_64) || defined(MACHINE_AARCH64)
    DEBUGGER_FIELD(fiber, machine.stack_pointer),
    DEBUGGER_FIELD(fiber, machine.resume_at),
    DEBUGGER_FIELD(fiber, machine.saved),
#endif
    DEBUGGER_CONSTANT(SLAB_SIZE),
    DEBUGGER_CONSTANT(SLAB_HEADER_SIZE),
    DEBUGGER_CONSTANT(RECORD_SIZE),
    DEBUGGER_CONSTANT(OS_STACK_GUARD_BYTES),
    DEBUGGER_CONSTANT(STATE_PHASE),
    DEBUGGER_CONSTANT(STATE_CANCELLED),
    DEBUGGER_CONSTANT(TRAIT_HIDDEN),
    DEBUGGER_CONSTANT(PARENT_TAGS),
    DEBUGGER_CONSTANT(WAIT_KIND_MASK),
    {"", 0},
};

struct debugger_root bobbin_private_debugger = {NULL, debugger_facts};
