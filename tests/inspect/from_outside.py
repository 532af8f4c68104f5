"""Runs subject.c: under gdb for a dump of its hang, and with BOBBIN_TRACE for a trace at its exit."""
import json
import os
import re
import subprocess
import sys
import tempfile

gdb, subject = sys.argv[1:]


def check_dump_with_every_other_thread_frozen():
    commands = ["set confirm off", "run hang", "set scheduler-locking on",
                "break malloc", "break pthread_mutex_lock", "print (int)bobbin_dump(pool, 0)"]
    run = subprocess.run([gdb, "-nx", "-batch", *(f"--eval-command={c}" for c in commands), subject],
                         capture_output=True, text=True, timeout=100)
    text = run.stdout + run.stderr
    for line in (r'^\$1 = 0$',
                 r'^5 live tasks$',
                 r'^#\d group "level", .*: open$',
                 r'^  #\d coroutine "load", .*: awaits #\d job "parse"$',
                 r'^    #\d job "parse", .*: awaits #\d promise "download"$',
                 r'^  #\d coroutine "fade", .*: waits another 1.500 s of game time$'):
        assert re.search(line, text, re.MULTILINE), f"no {line} in:\n{text}"


def check_trace_is_written_once_at_exit():
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "trace.json")
        subprocess.run([subject], env={**os.environ, "BOBBIN_TRACE": path}, check=True, timeout=100)
        with open(path, encoding="utf-8") as file:
            names = [event["name"] for event in json.load(file)["traceEvents"] if event["ph"] == "B"]
    assert names.count("parse") == 1, names


check_dump_with_every_other_thread_frozen()
check_trace_is_written_once_at_exit()
