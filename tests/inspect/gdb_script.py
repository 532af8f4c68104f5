"""Tries bobbin-gdb.py on gdb_subject.c with a stripped library: in a process, and on its core file."""
import os
import re
import shutil
import subprocess
import sys
import tempfile

gdb, strip, script, library, subject = sys.argv[1:]

TASKS = [r'^pool 0x\w+: 9 live tasks$',
         r'^#\d group "level\\u001b\[2J": ',
         r'^  #\d coroutine "load": awaits #\d promise "download"$',
         r'^    #\d promise "download": unresolved$',
         r'^#\d coroutine "save": waits for a guard "scene", held by #\d coroutine "load"$',
         r'^#\d coroutine "input": waits to receive from a channel "events"$',
         r'^#\d job "later": starts after #\d coroutine "load"$',
         r'^#\d coroutine 0x\w+ <count_frames>: waits for its turn in a frame$']
FRAMES = [r'in read_chunk \(chunk=7\) at .*\n +offset = 7000\n(.*\n)*?#\d+ .* in load .*\n +path = .* "castle.map"$',
          r'in count_frames .*\n +frames = 3$',
          r'in start_crash .*\n +how = \{',
          r'^#\d promise "download" has no stack of its own',
          r'^Give the number of a coroutine']


def run_gdb(folder: str, commands: list[str], *files: str) -> str:
    commands = [f"set environment LD_LIBRARY_PATH {folder}", f"source {script}", *commands]
    return subprocess.run([gdb, "-nx", "-batch", *(f"--eval-command={each}" for each in commands), *files],
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=100).stdout


def check(folder: str, arguments: str, expected: list[str]) -> None:
    core = os.path.join(folder, "core")
    looks = ["info sharedlibrary bobbin", "info bobbin", *(f"bobbin backtrace {n}" for n in range(10)),
             "echo afterwards\\n", "backtrace -2"]
    texts = [run_gdb(folder, ["set environment NO_GUARD_MARKERS 1", f"run {arguments}", *looks,
                              f"generate-core-file {core}"], subject),
             run_gdb(folder, looks, subject, core)]
    os.remove(core)
    subprocess.run(["sh", "-c", f'ulimit -c unlimited; exec "$0" {arguments}', subject], cwd=folder,
                   env={**os.environ, "LD_LIBRARY_PATH": folder}, timeout=100)
    if os.path.exists(core):
        texts.append(run_gdb(folder, looks, subject, core))
    else:
        print("This system does not write a file named core, so only gdb's own was tried.")
    for text in texts:
        assert "Python Exception" not in text and "corrupt stack" not in text, text
        for pattern in [rf"\(\*\) +{re.escape(folder)}/", r"^afterwards\n#\d+ ", *TASKS, *FRAMES, *expected]:
            assert re.search(pattern, text, re.MULTILINE), f"no {pattern} in:\n{text}"
        assert text.count("OVERFLOWED") == (2 if arguments else 0), text


def check_core_that_may_lack_stacks(folder: str) -> None:
    core = os.path.join(folder, "partial")
    run_gdb(folder, ["run", f"generate-core-file {core}"], subject)
    text = run_gdb(folder, ["info bobbin", "bobbin backtrace 2"], subject, core)
    assert "Python Exception" not in text and '"download": unresolved' in text, text


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([strip, shutil.copy(library, scratch)], check=True)
    check(scratch, "", [r'^  #\d coroutine "crash": running on thread 1$', r" in crash \(overflows=0x0\)"])
    check(scratch, "overflow", [r'^  #\d coroutine "crash": OVERFLOWED its stack of 64 KiB, on thread 1$'])
    check_core_that_may_lack_stacks(scratch)
