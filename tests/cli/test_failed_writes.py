"""A full disk or an unwritable --out is a clear error, and leaves earlier results as they were."""

import os
import re
import resource
import shutil
import subprocess
import unittest

from sample_logs import deploy, files_of
from support import NO_PICTURES, PROGRAM, ProgramTest

NOBODY = 65534
TINY = {
    "duration": "10s",
    "topics": {"t": {"partitions": 2, "rate": 5}},
    "consumers": {"app": {"count": 2, "config": {"auto.offset.reset": "earliest"}}},
}
SWEEP = "sweep tiny.json --vary count=1,2"

# Each command, and what makes its second results differ from its first.
COMMANDS = {
    "run": ("run tiny.json", "--seed 2"),
    "compare": ("compare tiny.json --case a:count=1 --runs 1", "--seed 2"),
    "protocols": ("protocols tiny.json --runs 1", "--seed 2"),
    "sweep": (SWEEP, "--slo lost<=0"),
    "merge": ("merge shard", "--slo lost<=0"),
    "plan": ("plan tiny.json --find count=1:2 --slo lost<=0 --runs 1", "--seed 2"),
    "capacity": ("capacity tiny.json --runs 1", "--seed 2"),
    "calibrate": ("calibrate tiny.json --lag lag.csv --fit processing=1ms:4ms", "--seed 2"),
    "hunt": ("hunt tiny.json --runs 1", "--seed 2"),
    "tune": ("tune tiny.json --slo lost<=0 --runs 2", "--seed 2"),
    "check": ("check tiny.json", "--seed 2"),
    "diagnose": ("diagnose server.log", "--to 23:59:50"),
    "import": ("import consumer.properties", "--set rate=7"),
}


def files_up_to(size):
    """Stands for a full disk: a write past this size fails."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


class FailedWrites(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write(TINY, "tiny.json")
        self.write("max.poll.records=5\n", "consumer.properties")
        self.write("time,lag\n" + "".join(f"{i}s,{5 * i}\n" for i in range(5)), "lag.csv")
        self.write(files_of(deploy().logs())["server.log"], "server.log")
        self.rebalsim(*SWEEP.split(), "--out", "shard", env=NO_PICTURES)

    def commands(self):
        names = re.findall(r"(?m)^  rebalsim ([a-z]+) .*\.$", self.rebalsim("--help").stdout)
        names = [name for name in names if "  --out=" in self.rebalsim(name, "--help").stdout]
        self.assertIn("run", names)
        return [(name, *(part.split() for part in COMMANDS[name])) for name in names]

    def attempt(self, *arguments, program=PROGRAM, **options):
        return subprocess.run(
            [program, *arguments], cwd=self.folder, capture_output=True, text=True, **options
        )

    def check_fails(self, message, out, *arguments, **options):
        before = self.files(out)
        done = self.attempt(*arguments, "--out", out, **options)
        self.assertEqual(done.returncode, 3, done.stderr)
        self.assertRegex(done.stderr, f"rebalsim: cannot .*{out}.*: {message}")
        self.assertEqual(self.files(out), before)

    def test_every_command_that_has_out(self):
        # Root may write anywhere, so the program then runs as another user, from where that one can reach it.
        as_user = {"program": shutil.copy(PROGRAM, self.folder)} | (
            {"user": NOBODY} if os.geteuid() == 0 else {}
        )
        self.folder.chmod(0o755)
        for name, first, change in self.commands():
            with self.subTest(name):
                out = self.folder / name
                self.assertLess(self.attempt(*first, "--out", name, env=NO_PICTURES).returncode, 2)
                sizes = sorted(map(len, self.files(name).values()))
                for size in (0, sizes[-1] // 2):
                    self.check_fails(
                        "File too large", name, *first, *change, env=NO_PICTURES, preexec_fn=files_up_to(size)
                    )

                out.chmod(0o555)
                self.check_fails("Permission denied", name, *first, *change, **as_user)
                out.chmod(0o755)

                (out / "report.html").unlink()
                (out / "report.html").mkdir()
                done = self.rebalsim(*first, *change, "--out", name, status=2)
                self.assertIn(f"{name}/report.html: --out would replace it", done.stderr)

                done = self.attempt(*first, "--out", "tiny.json/out")
                self.assertEqual(done.returncode, 3)
                self.assertRegex(done.stderr, "cannot write .*tiny.json/out.*: Not a directory")

    def test_a_picture_that_does_not_fit(self):
        self.rebalsim("run", "tiny.json", "--out", "out")
        sizes = {name: len(data) for name, data in self.files("out").items()}
        for name in ("timeline.svg", "timeline.png"):
            with self.subTest(name):
                limit = files_up_to(sizes[name] - 100)
                self.check_fails(
                    ".*disk full", "out", "run", "tiny.json", "--set", "name=tiny.json", preexec_fn=limit
                )

    def test_a_sweep_goes_on_once_there_is_room(self):
        sweep = [*SWEEP.split(), "--runs", "40", "--out"]
        stopped = self.rebalsim(*sweep, "out", status=3, preexec_fn=files_up_to(4000))
        self.assertIn("cannot write out/runs.csv: File too large", stopped.stderr)
        self.assertIn("resuming", self.rebalsim(*sweep, "out", env=NO_PICTURES).stderr)
        self.rebalsim(*sweep, "whole", env=NO_PICTURES)
        self.assertEqual(self.files("out"), self.files("whole"))

    def test_standard_output(self):
        for arguments in (["run", "tiny.json"], ["schema"], ["import", "consumer.properties"]):
            with open(self.folder / "printed", "w") as file:
                done = subprocess.run(
                    [PROGRAM, *arguments],
                    cwd=self.folder,
                    stdout=file,
                    stderr=subprocess.PIPE,
                    text=True,
                    preexec_fn=files_up_to(10),
                )
            self.assertEqual(done.returncode, 3)
            self.assertIn("cannot write to standard output", done.stderr)


if __name__ == "__main__":
    unittest.main()
