"""gdb commands for programs that use Bobbin: `info bobbin` and `bobbin backtrace N`.

Load them with `source bobbin-gdb.py`. They only read memory, so they also work on a core file. The
offsets come from a table in the library (src/inspect/debugger.c), not from debug information.
"""
from __future__ import annotations

import dataclasses
import itertools
import json
import re
from collections.abc import Iterator

import gdb
import gdb.unwinder


@dataclasses.dataclass
class BobbinTask:
    """A live task, or the hidden group that holds a coroutine's children."""

    record: int
    kind: str
    phase: str
    is_hidden: bool
    coroutine: int  # its struct coroutine, if it has a stack; otherwise 0
    number: int = 0
    depth: int = 0


class BobbinMemory:
    """Reads the library's structs by the names in its table."""

    VERSION = 1
    FACT_NAME_SIZE = 44
    LONGEST_NAME = 63

    def __init__(self) -> None:
        self.inferior = gdb.selected_inferior()
        self.word_size = gdb.lookup_type("char").pointer().sizeof
        self.byte_order = "little" if "little" in gdb.execute("show endian", to_string=True) else "big"
        if not self.inferior.threads():
            raise gdb.GdbError("There is no process or core file.")
        try:
            self.root = int(gdb.parse_and_eval("&bobbin_private_debugger"))
        except gdb.error:
            raise gdb.GdbError("Bobbin 1.1 or later is not loaded, or it is linked into a stripped "
                               "program.") from None
        self.facts: dict[str, int] = {}
        for at in itertools.count(self.integer(self.root + self.word_size), self.FACT_NAME_SIZE + 4):
            name = self.read(at, self.FACT_NAME_SIZE).rstrip(b"\0").decode()
            if not name:
                break
            self.facts[name] = self.integer(at + self.FACT_NAME_SIZE, 4)
        if self.facts["version"] != self.VERSION:
            raise gdb.GdbError("Use the bobbin-gdb.py that came with this program's Bobbin.")

    def read(self, address: int, size: int) -> bytes:
        return bytes(self.inferior.read_memory(address, size))

    def integer(self, address: int, size: int = 0) -> int:
        """The default size is a pointer's."""
        return int.from_bytes(self.read(address, size or self.word_size), self.byte_order)

    def field(self, struct: int, name: str, size: int = 0) -> int:
        return self.integer(struct + self.facts[name], size)

    def chain(self, first: int, link: str) -> Iterator[int]:
        """A thread may have been stopped while it changed the list, so the walk ends at a repeat."""
        seen = set()
        while first and first not in seen:
            seen.add(first)
            yield first
            first = self.field(first, link)

    def quoted(self, address: int) -> str:
        """A name as a JSON string, with nothing in it that a terminal would act on."""
        text = bytearray()
        try:
            while len(text) < self.LONGEST_NAME and (byte := self.integer(address + len(text), 1)):
                text.append(byte)
        except gdb.MemoryError:
            return "(an unreadable name)"
        name = text.decode(errors="replace")
        return json.dumps(name, ensure_ascii=not name.isprintable())

    def pools(self) -> list[int]:
        """Oldest first."""
        links = self.chain(self.integer(self.root), "hlist_node.next")
        return [link - self.facts["pool.link"] for link in links][::-1]

    def live_records(self, pool: int) -> Iterator[int]:
        states = self.field(self.field(pool, "pool.registry"), "registry.states")
        for index in range(self.field(pool, "pool.states_made", 4)):
            cache = self.integer(states + index * self.word_size) + self.facts["thread.records"]
            size = self.field(cache, "slab_cache.segment_size")
            for slab in self.chain(self.field(cache, "slab_cache.newest_slab"), "slab.older"):
                for start in range(slab, slab + self.facts["SLAB_SIZE"], size):
                    first = max(start, slab + self.facts["SLAB_HEADER_SIZE"])
                    yield from self.live_in_segment(first, start + size)

    def live_in_segment(self, first: int, end: int) -> Iterator[int]:
        """A segment that is not in use reads as zeros, which are free records, or is unreadable."""
        try:
            data = self.read(first, end - first)
        except gdb.MemoryError:
            return
        size, state = self.facts["RECORD_SIZE"], self.facts["task.state"]
        for at in range(0, len(data) - size + 1, size):
            word = int.from_bytes(data[at + state:at + state + 8], self.byte_order)
            if word & self.facts["STATE_PHASE"]:
                yield first + at


class BobbinTasks:
    """The live tasks of every pool, numbered in the order of their lines."""

    KINDS = ("job", "coroutine", "promise", "group", "all", "any", "race")
    PHASES = ("done", "waiting", "queued", "running")
    # Each kind of wait, and the queue that its `waits_for` points at.
    WAITS = (("", ""), ("waits for a guard", "guard.queue"), ("waits to send on a channel", "channel.senders"),
             ("waits to receive from a channel", "channel.receivers"), ("waits in a select", ""))
    UNREADABLE = "its memory cannot be read; gcore may leave out stacks, but the kernel does not"
    SHOWN_INPUTS = 4
    # A call or a push faults before it moves the stack pointer, and a leaf function has a red zone.
    OVERFLOW_MARGIN = 512
    # Enough to get past the program's own handler of SIGSEGV, which runs on another stack.
    FRAMES_SEARCHED = 32

    def __init__(self) -> None:
        self.memory = BobbinMemory()
        self.by_record: dict[int, BobbinTask] = {}
        self.by_pool = {pool: self.arrange(pool) for pool in self.memory.pools()}
        self.numbered = [task for tasks in self.by_pool.values() for task in tasks]
        for number, task in enumerate(self.numbered, 1):
            task.number = number
        self.stack_pointers = self.find_stack_pointers()

    def read_task(self, record: int) -> BobbinTask:
        field, facts = self.memory.field, self.memory.facts
        kind = self.KINDS[field(record, "task.kind", 1)]
        phase = self.PHASES[field(record, "task.state", 8) & facts["STATE_PHASE"]]
        has_stack = kind == "coroutine" and phase == "running"
        return BobbinTask(record, kind, phase, bool(field(record, "task.traits", 2) & facts["TRAIT_HIDDEN"]),
                          field(record, "task.coroutine.running") if has_stack else 0)

    def arrange(self, pool: int) -> list[BobbinTask]:
        """The pool's tasks in the order of a tree, with children after their parent, oldest first."""
        field = self.memory.field
        records = sorted(self.memory.live_records(pool),
                         key=lambda record: (field(record, "task.created_ms", 4), record))
        tasks = {record: self.read_task(record) for record in records}
        self.by_record.update(tasks)
        owners = {field(task.record, "task.coroutine.scope"): task.record
                  for task in tasks.values() if task.coroutine}
        children: dict[int, list[BobbinTask]] = {}
        for task in tasks.values():
            parent = field(task.record, "task.parent") & ~self.memory.facts["PARENT_TAGS"]
            parent = owners.get(task.record, parent)
            children.setdefault(parent if parent in tasks else 0, []).append(task)
        lines, pending = [], children.get(0, [])[::-1]
        while pending:
            task = pending.pop()
            lines += [] if task.is_hidden else [task]
            for child in reversed(children.get(task.record, [])):
                child.depth = task.depth + (not task.is_hidden)
                pending.append(child)
        return lines

    def find_stack_pointers(self) -> list[tuple[gdb.InferiorThread, int]]:
        """Each thread's stack pointer, and those that its signal handlers have interrupted."""
        found = []
        selected_thread, selected_frame = gdb.selected_thread(), gdb.selected_frame()
        for thread in self.memory.inferior.threads():
            if thread.is_running():
                raise gdb.GdbError("Interrupt every thread first.")
        for thread in self.memory.inferior.threads():
            thread.switch()
            frame, is_interrupted = gdb.newest_frame(), True
            for _ in range(self.FRAMES_SEARCHED):
                if is_interrupted:
                    found.append((thread, int(frame.read_register("sp"))))
                try:
                    is_interrupted, frame = frame.type() == gdb.SIGTRAMP_FRAME, frame.older()
                except gdb.error:
                    break
                if frame is None:
                    break
        selected_thread.switch()
        selected_frame.select()
        return found

    def stack(self, task: BobbinTask) -> range:
        stack = range(self.memory.field(task.coroutine, "coroutine.stack.base"),
                      self.memory.field(task.coroutine, "coroutine.stack.top"))
        if task.coroutine not in stack:  # a coroutine lies on its own stack
            raise gdb.MemoryError("the stack is missing")
        return stack

    def thread_on_stack(self, task: BobbinTask) -> tuple[gdb.InferiorThread | None, bool]:
        """The thread that is on the coroutine's stack, and whether it has overflowed it."""
        stack = self.stack(task)
        for thread, pointer in self.stack_pointers:
            if stack.start - self.memory.facts["OS_STACK_GUARD_BYTES"] <= pointer < stack.stop:
                return thread, pointer < stack.start + self.OVERFLOW_MARGIN
        return None, False

    def title(self, record: int) -> str:
        task = self.by_record.get(record)
        if not task or not task.number:
            return "a task that has ended"
        name = self.memory.field(record, "task.name")
        if name:
            return f"#{task.number} {task.kind} {self.memory.quoted(name)}"
        function = self.memory.field(record, "task.fn") if task.kind in self.KINDS[:2] else 0
        return f"#{task.number} {task.kind}" + (f" {gdb.format_address(function)}" if function else "")

    def wait(self, task: BobbinTask) -> str:
        """The task, guard or channel that the body waits for; or an empty string."""
        field, facts = self.memory.field, self.memory.facts
        target = field(task.record, "task.waits_for")
        kind = target & facts["WAIT_KIND_MASK"]
        if not kind:
            return f"awaits {self.title(target)}" if target else ""
        verb, queue = self.WAITS[kind]
        if not queue:
            return verb
        struct, address = queue.split(".")[0], target - kind - facts[queue]
        name = field(address, f"{struct}.name")
        holder = field(address, "guard.holder") if struct == "guard" else 0
        return (f"{verb} {self.memory.quoted(name) if name else f'at {address:#x}'}"
                + (f", held by {self.title(holder)}" if holder else ""))

    def inputs(self, task: BobbinTask) -> str:
        """The tasks that it depends on, and that have not ended; or an empty string."""
        field, titles = self.memory.field, []
        for edge in self.memory.chain(field(task.record, "task.edges"), "edge.next"):
            record = field(edge, "edge.input.record")
            if (record in self.by_record and
                    field(record, "task.state", 8) >> 32 == field(edge, "edge.input.generation", 8)):
                titles.append(self.title(record))
        more = len(titles) - self.SHOWN_INPUTS
        return ", ".join(titles[:self.SHOWN_INPUTS]) + (f" and {more} more" if more > 0 else "")

    def suspension(self, task: BobbinTask) -> str:
        """Why a coroutine is suspended; an empty string if it is not."""
        field = self.memory.field
        if field(task.coroutine, "coroutine.stage", 4):
            return "stopping"
        if wait := self.wait(task):
            return wait
        if field(task.coroutine, "coroutine.until"):
            return "waits for a predicate"
        if field(task.coroutine, "coroutine.alarm.place"):
            return "waits for a time or a number of frames"
        return "waits for its turn in a frame" if field(task.coroutine, "coroutine.turn.next") else ""

    def state(self, task: BobbinTask) -> str:
        if task.coroutine:
            thread, has_overflowed = self.thread_on_stack(task)
            # Its size is a power of two, and the stack has up to a page more.
            kibibytes = 1 << len(self.stack(task)).bit_length() - 11
            if thread and has_overflowed:
                return f"OVERFLOWED its stack of {kibibytes} KiB, on thread {thread.num}"
            if thread:
                return f"running on thread {thread.num}"
            return self.suspension(task) or "running a generator or another coroutine"
        if task.kind == "group":
            return "has not ended"
        if task.phase == "waiting" and (inputs := self.inputs(task)):
            return ("starts after " if task.kind in self.KINDS[:2] else "waits for ") + inputs
        if task.kind == "job":
            return self.wait(task) or ("has not started" if task.phase == "waiting" else task.phase)
        if task.phase == "waiting":
            return "unresolved" if task.kind == "promise" else "has not started"
        return "ending"

    def line(self, task: BobbinTask) -> str:
        is_cancelled = self.memory.field(task.record, "task.state", 8) & self.memory.facts["STATE_CANCELLED"]
        try:
            state = self.state(task)
        except gdb.MemoryError:
            state = self.UNREADABLE
        return f"{'  ' * min(task.depth, 32)}{self.title(task.record)}{', cancelled' if is_cancelled else ''}: {state}"

    def saved_registers(self, task: BobbinTask) -> dict[str, int]:
        """The registers with which a coroutine that no thread is running would go on."""
        memory = self.memory
        saved_names = {"i386:x86-64": ["rbx", "rbp", "r12", "r13", "r14", "r15"],
                       "aarch64": [f"x{number}" for number in range(19, 30)]}
        names = saved_names.get(gdb.newest_frame().architecture().name())
        if not names or "fiber.machine.saved" not in memory.facts:
            raise gdb.GdbError("This needs x86-64 or AArch64, and a library built without BOBBIN_UCONTEXT.")
        fiber = task.coroutine + memory.facts["coroutine.fiber"]
        if not self.suspension(task):
            # If it has started the coroutine that is running, it is saved as that one's resumer.
            fiber = memory.field(memory.field(task.coroutine, "coroutine.loop"), "loop.resumer")
            if fiber not in self.stack(task):
                raise gdb.GdbError(f"{self.title(task.record)} is running a generator or another "
                                   "coroutine, and its own frames cannot be found.")
        saved = fiber + memory.facts["fiber.machine.saved"]
        return {"sp": memory.field(fiber, "fiber.machine.stack_pointer"),
                "pc": memory.field(fiber, "fiber.machine.resume_at"),
                **{name: memory.integer(saved + 8 * index) for index, name in enumerate(names)}}


class BobbinUnwinder(gdb.unwinder.Unwinder):
    """Presents saved registers as the caller of the selected thread's innermost frame. Unlike setting
    the thread's registers, that works on a core file and cannot harm a process."""

    @dataclasses.dataclass
    class FrameId:
        sp: gdb.Value
        pc: gdb.Value

    def __init__(self) -> None:
        super().__init__("bobbin")
        self.registers: dict[str, int] = {}
        self.innermost_level = 0

    def __call__(self, pending: gdb.PendingFrame) -> gdb.UnwindInfo | None:
        if not self.registers or pending.level() > self.innermost_level:
            return None
        # gdb stops at a caller whose frame lies below its callee's, so this frame gets a low address.
        lowest = gdb.Value(16).cast(pending.read_register("sp").type)
        info = pending.create_unwind_info(self.FrameId(lowest, pending.read_register("pc")))
        for name, value in self.registers.items():
            name = {"sp": "rsp", "pc": "rip"}.get(name, name) if "rbx" in self.registers else name
            info.add_saved_register(name, gdb.Value(value).cast(pending.read_register(name).type))
        return info

    def backtrace(self, registers: dict[str, int]) -> str:
        selected_level, frame = gdb.selected_frame().level(), gdb.newest_frame()
        while frame.type() == gdb.INLINE_FRAME:
            frame = frame.older()
        self.innermost_level, self.registers = frame.level(), registers
        try:
            gdb.invalidate_cached_frames()
            text = gdb.execute("backtrace -full", to_string=True)
        finally:
            self.registers = {}
            gdb.invalidate_cached_frames()
            gdb.execute(f"select-frame level {selected_level}")
        frames = re.split(r"^#\d+ +", text, flags=re.MULTILINE)[self.innermost_level + 2:]
        return "".join(f"#{number:<2} {frame}" for number, frame in enumerate(frames))


class BobbinInfo(gdb.Command):
    """List Bobbin's live tasks, and what each is waiting for.
Usage: info bobbin"""

    def __init__(self) -> None:
        super().__init__("info bobbin", gdb.COMMAND_STATUS, gdb.COMPLETE_NONE)

    def invoke(self, argument: str, from_tty: bool) -> None:
        tasks = BobbinTasks()
        if not tasks.by_pool:
            print("There are no pools.")
        for pool, lines in tasks.by_pool.items():
            print(f"pool {pool:#x}: {len(lines)} live task{'' if len(lines) == 1 else 's'}")
            for task in lines:
                print(tasks.line(task))


class BobbinBacktrace(gdb.Command):
    """Show a coroutine's frames, with their locals.
Usage: bobbin backtrace N
"info bobbin" gives each coroutine its number."""

    RUNNING_FRAMES = 50

    def __init__(self) -> None:
        super().__init__("bobbin backtrace", gdb.COMMAND_STACK, gdb.COMPLETE_NONE)
        self.unwinder = BobbinUnwinder()
        gdb.unwinder.register_unwinder(None, self.unwinder, replace=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        tasks = BobbinTasks()
        if not argument.isdecimal() or not 1 <= int(argument) <= len(tasks.numbered):
            raise gdb.GdbError('Give the number of a coroutine in "info bobbin".')
        task = tasks.numbered[int(argument) - 1]
        if not task.coroutine:
            raise gdb.GdbError(f"{tasks.title(task.record)} has no stack of its own. "
                               'A running job shows in "thread apply all backtrace".')
        line = tasks.line(task).lstrip()
        if line.endswith(tasks.UNREADABLE):
            raise gdb.GdbError(line)
        print(line)
        thread, _ = tasks.thread_on_stack(task)
        if thread:
            gdb.execute(f"thread apply {thread.num} -q backtrace -full {self.RUNNING_FRAMES}")
        else:
            print(self.unwinder.backtrace(tasks.saved_registers(task)), end="")


class BobbinPrefix(gdb.Command):
    """Commands for programs that use Bobbin. "info bobbin" lists their tasks."""

    def __init__(self) -> None:
        super().__init__("bobbin", gdb.COMMAND_STACK, gdb.COMPLETE_NONE, prefix=True)


BobbinPrefix()
BobbinInfo()
BobbinBacktrace()
