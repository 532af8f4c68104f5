#!/usr/bin/env python3
"""Checks the structure of the tree at the given root, and prints each breach of these rules.

- A folder of src/ uses only itself and the layers before it.
- There is no cycle between modules, by includes or by calls. A module is x.h together with x.c,
  or the whole of src/os/.
- Only src/os/ includes a system header, tests for an operating system or uses a compiler extension.
- The public headers, tools, benchmarks and examples use nothing in src/.
- The public headers call no min or max in a way that the macros of <windows.h> would replace.
"""

import graphlib
import os
import re
import sys
from collections import defaultdict
from pathlib import Path
from typing import Iterator, Optional

LAYERS = (
    "os base fiber sched task group depend job coroutine wait loop sync parallel graph watch "
    "inspect replay pool"
).split()
ISO_C = set(
    "assert ctype errno fenv float inttypes limits math setjmp stdalign stdarg stdatomic stdbool "
    "stddef stdint stdio stdlib string time".split()
)
OTHER_ALLOWED_HEADERS = re.compile(r"bobbin[./]|ck_|sanitizer/|valgrind/|model/")
OS_MACROS = re.compile(r"\b(__linux__|_WIN32|_WIN64|__APPLE__|__\w+BSD__|__GLIBC__|__MINGW\d+__)\b")
EXTENSIONS = re.compile(r"\b(__attribute__|__builtin_\w+|__declspec|__asm__)\b")
MIN_OR_MAX_CALL = re.compile(r"\b(min|max)\(")

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*[<"]([^>"]+)', re.M)
COMMENT_OR_STRING = re.compile(r'/\*.*?\*/|"(?:[^"\\\n]|\\.)*"', re.S)
# Relies on clang-format: a definition begins in the first column.
FUNCTION = re.compile(r"^(?!typedef|static)\w[^;{}()=#]*?\b(\w+)\([^;{}]*\) \{", re.M)
VARIABLE = re.compile(r"^DEFINE_SHARED [^;=]*?(\w+)(?:\[\w*\])? ?[=;]", re.M)
# Neither a member nor the declaration of a pointer to a function.
NAME = re.compile(r"(?<![.>\w])(?<!\(\*)[A-Za-z_]\w*")
DECLARATION = re.compile(r"^(?:DECLARE_SHARED\b[^;{]*|[a-zA-Z][^;{}#=]*\));", re.M)


def layer_of(path: Path) -> Optional[str]:
    return path.parts[1] if path.parts[0] == "src" else None


def module_of(path: Path) -> str:
    """The files of os/ are each system's parts of one interface, and so are one module."""
    return "os" if layer_of(path) == "os" else path.relative_to("src").with_suffix("").as_posix()


class Tree:
    def __init__(self, root: Path) -> None:
        self.texts: dict[Path, str] = {
            path.relative_to(root): path.read_text(encoding="utf-8")
            for folder in ("src", "include", "tools", "bench", "examples")
            for path in sorted((root / folder).rglob("*"))
            if path.suffix in (".c", ".h", ".S", ".cpp", ".hpp")
        }
        self.code: dict[Path, str] = {
            path: COMMENT_OR_STRING.sub("", text)
            for path, text in self.texts.items()
            if layer_of(path) and path.suffix != ".S"
        }
        self.definers: dict[str, set[Path]] = defaultdict(set)
        for path, code in self.code.items():
            if path.suffix == ".c":
                for name in FUNCTION.findall(code) + VARIABLE.findall(code):
                    self.definers[name].add(path)

    def find_in_src(self, path: Path, header: str) -> Optional[Path]:
        for folder in (path.parent, Path("src")):
            found = Path(os.path.normpath(folder / header))
            if found in self.texts:
                return found if layer_of(found) else None
        return None

    def uses(self, path: Path) -> Iterator[tuple[Path, str]]:
        """The files of src/ that `path` includes or calls, each with the header or the name."""
        for header in INCLUDE.findall(self.texts[path]):
            if found := self.find_in_src(path, header):
                yield found, header
        names = NAME.findall(DECLARATION.sub("", self.code.get(path, "")))
        for name in sorted(set(names) & self.definers.keys()):
            if path not in self.definers[name]:
                for definer in sorted(self.definers[name]):
                    yield definer, name


def check_outsider(tree: Tree, path: Path) -> Iterator[str]:
    for header in INCLUDE.findall(tree.texts[path]):
        if tree.find_in_src(path, header) or (path.parts[0] == "include" and header[:3] == "ck_"):
            yield f"{header} is private to the library"
    if path.parts[0] == "include":
        for name in sorted(set(MIN_OR_MAX_CALL.findall(tree.texts[path]))):
            yield f"<windows.h> defines {name} as a macro; write (std::{name})(...)"


def check_layers(tree: Tree, path: Path) -> Iterator[str]:
    own = path.parts[1]
    if own not in LAYERS:
        yield f"{own} is not a layer"
        return
    for used, reason in tree.uses(path):
        if used.parts[1] in LAYERS[LAYERS.index(own) + 1 :]:
            yield f"{own} may not use {used.parts[1]} ({reason})"


def check_portable(tree: Tree, path: Path) -> Iterator[str]:
    for header in INCLUDE.findall(tree.texts[path]):
        if not (
            header.removesuffix(".h") in ISO_C
            or OTHER_ALLOWED_HEADERS.match(header)
            or tree.find_in_src(path, header)
        ):
            yield f"only os may include {header}"
    for word in sorted(set(OS_MACROS.findall(tree.code[path]) + EXTENSIONS.findall(tree.code[path]))):
        yield f"only os may use {word}"


def check_cycles(tree: Tree) -> Iterator[str]:
    reasons: dict[str, dict[str, str]] = defaultdict(dict)
    for path in tree.code:
        for used, reason in tree.uses(path):
            if module_of(used) != module_of(path):
                reasons[module_of(path)][module_of(used)] = reason
    try:
        graphlib.TopologicalSorter(reasons).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        steps = [f"{a} uses {b} ({reasons[a][b]})" for a, b in zip(cycle, cycle[1:])]
        yield "a cycle: " + ", ".join(steps)


def check(root: Path) -> Iterator[str]:
    tree = Tree(root)
    if not tree.code:
        yield f"there is no source under {root}"
    for path in tree.texts:
        found = list(check_layers(tree, path) if layer_of(path) else check_outsider(tree, path))
        if path in tree.code and layer_of(path) != "os":
            found += check_portable(tree, path)
        yield from (f"{path.as_posix()}: {complaint}" for complaint in found)
    yield from check_cycles(tree)


if __name__ == "__main__":
    complaints = list(check(Path(sys.argv[1])))
    print(*complaints, sep="\n")
    sys.exit(1 if complaints else 0)
