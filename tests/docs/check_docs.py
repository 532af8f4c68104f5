"""Holds the manual to the tree: its C snippets, its links and the library names that it uses.

Usage: check_docs.py ROOT COMPILER [LIBRARY]

A ```c or ```cpp block quotes a run of whole lines, at any indentation, from a file under examples/
that its page links to. A ```c block that quotes nothing says so in the line before it, and is then
compiled after prelude.h:

    <!-- compile -->             declarations and functions
    <!-- compile statements -->  the inside of a function

A whole file stands alone, without the prelude. It is saved in a folder that belongs to its page:

    <!-- compile as NAME.c -->   a program, which is linked with the shared LIBRARY into ./NAME
    <!-- compile as NAME.h -->   a header for the page's later programs

A ```console block is run in that folder. Each "$ " line is a command, which must succeed, and the
other lines are what the commands must print. Without LIBRARY, nothing is linked or run.
"""

import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import Iterator, Tuple
from urllib.parse import unquote

PRELUDE = Path(__file__).with_name("prelude.h")
FENCE = re.compile(r"^(?:<!-- (compile[^>\n]*) -->\n)? *```([^\n]*)\n(.*?)^ *```$", re.M | re.S)
LINK = re.compile(r"\]\(([^)\s]+)[^)]*\)|\b(?:src|href)=\"([^\"]+)\"")
NAME = re.compile(r"\b(?:bobbin_[a-z0-9_]*[a-z0-9]|BOBBIN_[A-Z0-9_]*[A-Z0-9])\b")
WRAPPERS = {"compile": ("", ""), "compile statements": ("void snippet(void) {", "}")}
WHOLE_FILE = re.compile(r"compile as (\w+\.[ch])")
FLAGS = ["-std=c11", "-D_GNU_SOURCE", "-Werror", "-Wall", "-Wconversion"]
# Where a name may be defined: besides the interface there are build options and variables.
NAMING_PLACES = ["CMakeLists.txt", "include", "src", "cmake", "tools", "bench", "tests"]


def line_of(text, match):
    return text.count("\n", 0, match.start()) + 1


def prose_of(text):
    """The text with its code blocks emptied, and every line still in its place."""
    return FENCE.sub(lambda block: "\n" * block[0].count("\n"), text)


def anchors_of(page):
    """The anchors that GitHub makes for a page's headings."""
    headings = re.findall(r"^#+ +(.*)$", prose_of(page.read_text("utf-8")), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page, text):
    """Yields the line, the file and the anchor of each link into the tree."""
    prose = prose_of(text)
    for link in LINK.finditer(prose):
        target = link[1] or link[2]
        if not re.match(r"[a-z]+:", target):
            path, _, anchor = unquote(target).partition("#")
            yield line_of(prose, link), (page.parent / path).resolve() if path else page, anchor


def is_quoted(code, source):
    wanted = textwrap.dedent(code).splitlines()
    lines = source.read_text("utf-8").splitlines()
    return bool(wanted) and any(
        textwrap.dedent("\n".join(lines[at : at + len(wanted)])).splitlines() == wanted
        for at in range(len(lines))
    )


def complaints_of(command: list, source: str = "") -> str:
    """Runs the compiler, and returns its messages if it fails."""
    run = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    return (run.stderr or "the compiler failed") if run.returncode else ""


def replay(session: str, folder: Path) -> str:
    """Runs a console block's commands, and returns how the outcome differs from the block."""
    lines = textwrap.dedent(session).splitlines(keepends=True)
    script = "".join(line[2:] for line in lines if line.startswith("$ "))
    wanted = "".join(line for line in lines if not line.startswith("$ "))
    command = ["sh", "-ec", "exec 2>&1\n" + script]
    run = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, timeout=60, check=False
    )
    if run.returncode:
        return f"fails with status {run.returncode}\n{run.stdout}"
    return "" if run.stdout == wanted else f"prints something else\n{run.stdout}"


class Manual:
    def __init__(self, root, compiler, library=None):
        self.root = Path(root).resolve()
        self.compiler = [compiler, *FLAGS, "-I", self.root / "include"]
        self.library = library and Path(library).resolve()
        self.pages = sorted([*self.root.glob("*.md"), *self.root.glob("docs/*.md")])
        self.names = set()
        for place in NAMING_PLACES:
            for file in [self.root / place, *(self.root / place).rglob("*")]:
                if file.is_file() and PRELUDE.parent.resolve() not in file.parents:
                    self.names.update(NAME.findall(file.read_text("latin-1")))

    def problems(self):
        if not self.pages:
            yield f"{self.root}: no pages"
        for page in self.pages:
            text = page.read_text("utf-8")
            for check in self.check_links, self.check_names, self.check_snippets, self.check_runs:
                for line, problem in check(page, text):
                    yield f"{page.relative_to(self.root)}:{line}: {problem}"

    def check_links(self, page, text):
        for line, file, anchor in relative_links(page, text):
            if self.root not in [file, *file.parents]:
                yield line, f"the link to {file.name} leaves the tree"
            elif not file.exists():
                yield line, f"{file.relative_to(self.root)} does not exist"
            elif anchor and file.suffix == ".md" and anchor not in anchors_of(file):
                yield line, f"{file.name} has no heading #{anchor}"

    def check_names(self, _page, text):
        prose = prose_of(text)
        for name in NAME.finditer(prose):
            if name[0] not in self.names:
                yield line_of(prose, name), f"nothing is named {name[0]}"

    def check_snippets(self, page, text):
        linked = {file for _, file, _ in relative_links(page, text) if file.is_file()}
        examples = [file for file in linked if self.root / "examples" in file.parents]
        for block in FENCE.finditer(text):
            marker, language, code = block.groups()
            line = line_of(text, block)
            if WHOLE_FILE.fullmatch(marker or ""):
                continue
            if marker:
                if errors := self.compile(marker, code, f'#line {line + 2} "{page.name}"'):
                    yield line, f"this snippet does not compile\n{errors}"
            elif language.strip().lower() in ("c", "cpp", "c++"):
                if not any(is_quoted(code, example) for example in examples):
                    yield line, "this snippet is in no example that the page links to"

    def check_runs(self, _page: Path, text: str) -> Iterator[Tuple[int, str]]:
        with tempfile.TemporaryDirectory() as folder:
            for block in FENCE.finditer(text):
                marker, language, code = block.groups()
                if name := WHOLE_FILE.fullmatch(marker or ""):
                    if errors := self.build(Path(folder, name[1]), code):
                        yield line_of(text, block), f"this file does not build\n{errors}"
                elif language == "console" and self.library:
                    if difference := replay(code, Path(folder)):
                        yield line_of(text, block), f"this session {difference}"

    def build(self, file: Path, code: str) -> str:
        """Saves and builds a whole file. Returns the compiler's complaints, if it has any."""
        file.write_text(code, "utf-8")
        if file.suffix == ".h" or not self.library:
            return complaints_of([*self.compiler, "-fsyntax-only", "-Wno-unused", file])
        link = [self.library, f"-Wl,-rpath,{self.library.parent}", "-pthread"]
        return complaints_of([*self.compiler, file, *link, "-o", file.with_suffix("")])

    def compile(self, marker, code, position):
        """The compiler's complaints, if it has any."""
        if marker not in WRAPPERS:
            return f"the marker is not one of: {', '.join(WRAPPERS)}, compile as FILE"
        before, after = WRAPPERS[marker]
        command = [*self.compiler, "-fsyntax-only", "-Wno-unused", "-include", PRELUDE, "-xc", "-"]
        return complaints_of(command, "\n".join([before, position, code, after]))


if __name__ == "__main__":
    sys.exit("\n".join(Manual(*sys.argv[1:]).problems()) or 0)
