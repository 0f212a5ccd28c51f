"""The scripts that spread a sweep over many machines."""

import os
import shutil
import subprocess
import unittest

from studies import StudyTest
from support import PROGRAM, ROOT

# Braces are GNU parallel's replacement strings, and quotes are the shell's.
SWEEP = [
    *("tiny.json", "--vary", 'processing=1ms,{"distribution": "exponential", "mean": "5ms"}'),
    *("--set", "client.id=it's {} {#} $HOME", "--runs", "5", "--slo", "lost<=0"),
]

# Stands in for Slurm: runs each job at once, from a copy of its script.
SBATCH = """#!/bin/sh
last=0
while :; do
    case $1 in
    --array=*) last=${1##*-} ;;
    --as-*) exit 9 ;;
    --*) ;;
    *) break ;;
    esac
    shift
done
cp "$1" spooled
shift
for task in $(seq 0 "$last"); do SLURM_ARRAY_TASK_ID=$task sh spooled "$@" >&2 || exit; done
echo '42;cluster'
"""


class Cluster(StudyTest):
    def script(self, name, *arguments):
        path = f"{self.folder}{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"REBALSIM": PROGRAM, "PATH": path, "PARALLEL_HOME": str(self.folder)}
        command = [ROOT / "scripts" / name, *arguments]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)

    def assert_makes_the_whole_sweep(self, name):
        done = self.script(name, "3", "my out", *SWEEP)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.rebalsim("sweep", *SWEEP, "--out", "whole")
        self.assertEqual(self.files("my out"), self.files("whole"))

    @unittest.skipUnless(shutil.which("parallel"), "GNU parallel is not installed")
    def test_gnu_parallel(self):
        self.assert_makes_the_whole_sweep("sweep-parallel")
        shutil.rmtree(self.folder / "my out/shards/1")
        again = self.script("sweep-parallel", "3", "my out", *SWEEP)
        self.assertEqual((again.returncode, again.stderr.count("resuming")), (0, 2))
        bad = self.script("sweep-parallel", "3", "bad", "tiny.json", "--vary", "cuont=1")
        self.assertEqual(bad.returncode, 2)
        self.assertIn('the nearest is "count"', bad.stderr)

    def test_slurm(self):
        (self.folder / self.write(SBATCH, "sbatch")).chmod(0o755)
        self.assert_makes_the_whole_sweep("sweep-slurm")

    def test_usage(self):
        for name in ("sweep-parallel", "sweep-slurm"):
            done = self.script(name, "many", "out", "tiny.json")
            self.assertEqual(done.returncode, 2)
            self.assertIn(f"usage: {name} SHARDS", done.stderr)


if __name__ == "__main__":
    unittest.main()
