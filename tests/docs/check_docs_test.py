"""Shows that check_docs.py accepts a true page and refuses each kind of false one.

Usage: check_docs_test.py ROOT COMPILER [LIBRARY]
"""

import sys
import tempfile
import unittest
from pathlib import Path

from check_docs import Manual

ROOT, COMPILER, *LIBRARY = sys.argv[1:]
EXAMPLE = "int main(void) {\n    int a = 1;\n\n    return a - 1;\n}\n"
LINK = "[a](examples/a.c)\n\n"
PROGRAM = """<!-- compile as greeting.h -->
```c
#define GREETING "hello"
```
<!-- compile as greet.c -->
```c
#include "greeting.h"
#include <bobbin.h>
#include <stdio.h>
int main(void) { return puts(GREETING) < 0 || !bobbin_version(); }
```
"""


class CheckDocs(unittest.TestCase):
    def problems(self, readme):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            (root / "examples").mkdir()
            (root / "examples/a.c").write_text(EXAMPLE)
            (root / "README.md").write_text(readme)
            manual = Manual(root, COMPILER, *LIBRARY)
            manual.names = {"bobbin_await"}
            (root / "include").symlink_to(Path(ROOT, "include").resolve())
            return "\n".join(manual.problems())

    def test_a_true_page_passes(self):
        page = f"# The `bobbin_await` call\n{LINK}[up](#the-bobbin_await-call)\n"
        page += "```c\nint a = 1;\n\nreturn a - 1;\n```\n```sh\n[not](a-link)\n```\n"
        page += "<!-- compile statements -->\n```c\nbobbin_pool_destroy(pool);\n```\n"
        self.assertEqual(self.problems(page), "")

    def test_false_pages_fail(self):
        for page, complaint in [
            (LINK + "```c\nint a = 2;\n```\n", "README.md:3: this snippet is in no example"),
            (LINK + "```c\nint a = 1;\nreturn a - 1;\n```\n", "is in no example"),
            (LINK + "```cpp\nint b;\n```\n", "is in no example"),
            ("```c\nint a = 1;\n```\n", "is in no example"),
            ("<!-- compile -->\n```c\nbobbin_nothing x;\n```\n", "README.md:3:1: error"),
            ("<!-- compile statements -->\n```c\nbobbin_await(pool);\n```\n", "does not compile"),
            ("<!-- compile later -->\n```c\nint a;\n```\n", "the marker is not one of"),
            ("<!-- compile as a.c -->\n```c\nbobbin_task no_prelude;\n```\n", "does not build"),
            ("![chart](docs/none.svg)\n", "docs/none.svg does not exist"),
            ('<img src="none.png">\n', "none.png does not exist"),
            ("[up](..)\n", "leaves the tree"),
            ("# One\n[two](README.md#two)\n", "README.md:2: README.md has no heading #two"),
            ("Call `bobbin_wait`.\n", "nothing is named bobbin_wait"),
        ]:
            with self.subTest(page):
                self.assertIn(complaint, self.problems(page))

    @unittest.skipUnless(LIBRARY, "there is no library to link")
    def test_a_session_must_succeed_and_print_what_the_page_shows(self) -> None:
        self.assertEqual(self.problems(PROGRAM + "```console\n$ ./greet\nhello\n```\n"), "")
        for session, complaint in [
            ("$ ./greet\ngoodbye\n", "README.md:12: this session prints something else"),
            ("$ false\n$ ./greet\nhello\n", "this session fails with status 1"),
        ]:
            with self.subTest(session):
                self.assertIn(complaint, self.problems(f"{PROGRAM}```console\n{session}```\n"))


unittest.main(argv=sys.argv[:1])
