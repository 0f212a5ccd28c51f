"""The commands in the manual work, and its links lead somewhere.

A page's `sh` blocks run in order, in a folder that holds docs/example/. Each command must succeed,
unless it ends in "# exits 1". A `text` block quotes what one of them prints. CI runs them all, so an
example should take under a second.
"""

import os
import re
import shutil
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor

from support import PROGRAM, ROOT, SANITIZED, ProgramTest

PAGES = [
    ROOT / "README.md",
    ROOT / "CHANGELOG.md",
    ROOT / "results" / "README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    """A command that writes a file with `cat` comes with the file's lines."""
    return re.findall(
        r"(?m)^cat > \S+ <<'END'\n(?s:.*?)^END$|^.+$", "".join(blocks(page, "sh")).replace("\\\n", " ")
    )


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(ProgramTest):
    def follow(self, page):
        """Returns how many commands ran."""
        folder = self.folder / page.parent.name / page.stem
        shutil.copytree(ROOT / "docs" / "example", folder)
        shutil.copy(ROOT / "scenarios" / "sound-group.json", folder / "mine.json")
        shutil.copytree(ROOT / "docs" / "example", folder / "docs" / "example")
        (folder / "build").mkdir()
        (folder / "build" / "rebalsim").symlink_to(PROGRAM)
        environment = os.environ | {"PATH": f"{folder / 'build'}:{os.environ['PATH']}"}
        ours = [line for line in commands(page) if re.match(r"(build/)?rebalsim |cat > ", line)]
        printed = ""
        for line in ours:
            done = subprocess.run(
                line, shell=True, cwd=folder, env=environment, capture_output=True, text=True
            )
            self.assertEqual(done.returncode, "# exits 1" in line, f"{page.name}: {line}\n{done.stderr}")
            printed += done.stdout + done.stderr
        for quoted in blocks(page, "text"):
            self.assertIn(quoted, printed, page.name)
        return len(ours)

    @unittest.skipIf(SANITIZED, "the other tests run each command under the sanitizers")
    def test_every_command_runs_and_prints_what_is_quoted(self):
        with ThreadPoolExecutor(2) as pool:
            followed = {str(page.relative_to(ROOT)): pool.submit(self.follow, page) for page in PAGES}
        ran = 0
        for name, outcome in followed.items():
            with self.subTest(name):
                ran += outcome.result()
        self.assertGreater(ran, 30)

    def test_every_script_that_it_names_is_there(self):
        for page in PAGES:
            for name in re.findall(r"(?<![\w/])(?:scripts|tests|sim|bench)/[\w./*-]*[\w*]", page.read_text()):
                self.assertTrue(list(ROOT.glob(name)), f"{page.name}: {name}")

    def test_the_pages_for_developers_name_real_functions_and_types(self):
        source = "".join(path.read_text() for path in (ROOT / "sim").rglob("*.[ch]"))
        words = set(re.findall(r"\w+", source))
        for page in ["architecture.md", "contributing.md"]:
            named = set(re.findall(r"`(\w+_\w+|[A-Z]\w+)`", (ROOT / "docs" / page).read_text()))
            self.assertEqual(named - words, set(), page)

    def test_every_link_leads_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), f"{page.name}: {path}")
                if anchor:
                    self.assertIn(anchor, anchors(target), page.name)

    def test_the_contents_list_every_page(self):
        contents = ROOT / "docs" / "README.md"
        for page in set((ROOT / "docs").glob("*.md")) - {contents}:
            self.assertIn(f"({page.name})", contents.read_text())


if __name__ == "__main__":
    unittest.main()
