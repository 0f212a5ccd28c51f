"""Runs the program as a user would."""

import json
import os
import subprocess
import tempfile
import unittest
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("REBALSIM", str(ROOT / "build" / "rebalsim"))
SANITIZED = bool(os.environ.get("REBALSIM_SANITIZED"))
# The optimised build plays every test, so the sanitized one may play only a sample of the costly ones.
SAMPLED = bool(os.environ.get("REBALSIM_SAMPLED"))
SAMPLE_ONE_IN = 4
NO_PICTURES = os.environ | {"PATH": ""}  # gnuplot is not found, which saves its time


def is_in_sample(name):
    """The choice goes by the name alone, so that it stays the same when tests are added."""
    return not SAMPLED or zlib.crc32(str(name).encode()) % SAMPLE_ONE_IN == 0


def sample(cases):
    """The cases of a costly table that this run plays, of which there is at least one."""
    cases = list(cases)
    return cases[::SAMPLE_ONE_IN] if SAMPLED else cases


class ProgramTest(unittest.TestCase):
    """Each test runs in an empty folder of its own."""

    COSTLY = False  # a sampled run plays only some tests of a costly class

    def setUp(self):
        if self.COSTLY and not is_in_sample(self._testMethodName):
            self.skipTest("the optimised build plays it")
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def rebalsim(self, *arguments, status=0, **options):
        """A `status` of None is any answer, whether or not a target was met."""
        done = subprocess.run(
            [PROGRAM, *map(str, arguments)], cwd=self.folder, capture_output=True, text=True, **options
        )
        self.assertIn(done.returncode, (0, 1) if status is None else (status,), done.stderr + done.stdout)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.rebalsim(*arguments, "--json", **options).stdout)

    def unwrapped(self, *arguments, **options):
        """Standard output as one line."""
        return " ".join(self.rebalsim(*arguments, **options).stdout.split())

    def files(self, folder):
        return {path.name: path.is_file() and path.read_bytes() for path in (self.folder / folder).iterdir()}

    def write(self, scenario, name="scenario.json"):
        (self.folder / name).write_text(scenario if isinstance(scenario, str) else json.dumps(scenario))
        return name


def sets(*assignments):
    return [word for assignment in assignments for word in ("--set", assignment)]
