"""Each command's example runs, and the man page and the completion know every command and flag."""

import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

from support import PROGRAM, ROOT, SANITIZED, ProgramTest

BUILT = Path(PROGRAM).parent / "packaging"

COPY_SAMPLES = f"cp {shlex.quote(str(ROOT))}/tests/import/samples/* ."

# What the user has done before, for the examples that name files.
BEFORE = {
    "merge": "for i in 0 1; do rebalsim sweep crash --runs 2 --shard $i/2 --out shard-$i; done",
    "calibrate": f"for f in burst.json lag.csv; do cp {shlex.quote(str(ROOT))}/docs/example/$f .; done",
    "diagnose": "mkdir pod-logs; echo 14:05:00 Stabilized group billing generation 1 | gzip >server.log.gz",
    "import": COPY_SAMPLES,
    "check": COPY_SAMPLES,
}

# Outside a real Tab press, compopt has nothing to act on.
PRESS_TAB = """
. /usr/share/bash-completion/bash_completion; . "$1"; shift
compopt() { :; }
for COMP_LINE; do
    read -ra COMP_WORDS <<<"${COMP_LINE//=/ = }"
    [[ $COMP_LINE == *' ' ]] && COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE} COMPREPLY=()
    _rebalsim
    echo "${COMPREPLY[*]}"
done
"""


class Help(ProgramTest):
    def setUp(self):
        super().setUp()
        names = sorted(path.stem for path in (ROOT / "sim/cli/commands").glob("*.c"))
        self.assertIn("run", names)
        self.helps = {name: self.rebalsim(name, "--help").stdout for name in names}

    def flags(self, command):
        return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", self.helps[command], re.MULTILINE))

    def shell(self, script, folder):
        path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
        return subprocess.run(
            ["sh", "-ec", script], cwd=folder, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )

    def complete(self, *lines):
        command = ["bash", "-c", PRESS_TAB, "-", BUILT / "rebalsim", *(f"rebalsim {line}" for line in lines)]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=True)
        self.assertEqual(done.stderr, "")
        return [set(line.split()) for line in done.stdout.splitlines()]

    @unittest.skipIf(SANITIZED, "other tests run these commands under the sanitizers")
    def test_every_command_has_an_example_that_runs(self):
        for name, text in self.helps.items():
            with self.subTest(name):
                example = text.partition("Example:\n")[2]
                self.assertEqual(shlex.split(example)[:2], ["rebalsim", name])
                folder = self.folder / name
                folder.mkdir()
                self.assertEqual(self.shell(BEFORE.get(name, ""), folder).returncode, 0)
                done = self.shell(example, folder)
                # These two exit 1 when they find something, and their examples may.
                self.assertIn(done.returncode, (0, 1) if name in ("check", "hunt") else (0,), done.stderr)
                self.assertTrue(done.stdout or ">" in example)

    def test_the_man_page(self):
        page = BUILT / "rebalsim.1"
        subprocess.run(["mandoc", "-Tlint", "-Werror", page], check=True)
        shown = subprocess.run(
            ["mandoc", "-Tascii", "-Owidth=300", page], capture_output=True, text=True
        ).stdout
        shown = re.sub(".\b", "", shown)
        sections = dict(re.findall(r"(?ms)^   ([a-z]+)(.*?)(?=^ {0,3}\S)", shown))
        self.assertCountEqual(sections, self.helps)
        for name, text in self.helps.items():
            listed = set(re.findall(r"(?m)^ {7}(?:-\w, )?(--[\w-]+)", sections[name]))
            self.assertEqual(listed, self.flags(name) - {"--help"})
            self.assertIn(text.splitlines()[-2].strip(), sections[name])
        self.assertRegex(shown, r"EXIT STATUS\s+0 +done\s+1 .*\s+2 +bad input\s+3 ")
        self.assertIn(self.rebalsim("--version").stdout.strip(), shown)

    def test_completion_of_commands_and_flags(self):
        commands, *flags = self.complete("", *(f"{name} --" for name in self.helps))
        self.assertEqual(commands, {*self.helps, "--help", "--version"})
        self.assertEqual(flags, [self.flags(name) for name in self.helps])

    def test_completion_of_values(self):
        scenarios = {item["name"] for item in self.json("list")["scenarios"]}
        metrics = set(self.json("run", "crash")["metrics"])
        (self.folder / "shard-0").mkdir()
        self.write("{}", "sticky.json")
        expected = {
            "show ": scenarios,
            "run --exact ": scenarios | {"shard-0", "sticky.json"},
            "run sticky-dup": {"sticky-duplicate", "sticky-duplicate-fixed"},
            "sweep crash --metric ": metrics,
            "plan crash --slo latency_p9": {"latency_p99_s"},
            "plan crash --slo=latency_p9": {"latency_p99_s"},
            "sweep crash --vary max.poll.r": {"max.poll.records="},
            "run crash --set proc": {"processing="},
            "run crash --out s": {"shard-0"},
            "merge s": {"shard-0"},
            "diagnose s": {"shard-0", "sticky.json"},
            "calibrate crash --lag st": {"sticky.json"},
            "tune crash --pin max.poll.r": {"max.poll.records"},
            "calibrate crash --fit proc": {"processing"},
            "check --format s": {"sarif"},
            "run crash --seed ": set(),
            "nonsense --": set(),
        }
        self.assertEqual(dict(zip(expected, self.complete(*expected), strict=True)), expected)


if __name__ == "__main__":
    unittest.main()
