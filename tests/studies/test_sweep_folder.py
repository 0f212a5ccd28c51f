"""Resuming, sharding and merging, and folders that other releases wrote."""

import csv
import io
import json
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from studies import StudyTest
from support import NO_PICTURES, PROGRAM, SAMPLED

SWEEP = ["sweep", "tiny.json", "--vary", "heartbeat.interval.ms=1s,1m,3s", "--runs", "5", "--metric", "lost"]


class FolderTest(StudyTest):
    def keep_lines(self, folder, count, tail=""):
        runs = self.folder / folder / "runs.csv"
        runs.write_text("".join(runs.read_text().splitlines(keepends=True)[:count]) + tail)

    def edit_manifest(self, folder, **fields):
        path = self.folder / folder / "sweep.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | fields))

    def shards(self, count, *flags, prefix="s"):
        for shard in range(count):
            self.rebalsim(*SWEEP, *flags, "--shard", f"{shard}/{count}", "--out", f"{prefix}{shard}")
        return [f"{prefix}{shard}" for shard in range(count)]


class Resume(FolderTest):
    def start(self, command, past_bytes):
        sweep = subprocess.Popen([PROGRAM, *command], cwd=self.folder, stderr=subprocess.PIPE, text=True)
        self.addCleanup(sweep.communicate)
        self.addCleanup(sweep.kill)
        runs = self.folder / "out/runs.csv"
        while sweep.poll() is None and not (runs.exists() and runs.stat().st_size > past_bytes):
            time.sleep(0.002)
        return sweep

    @unittest.skipIf(SAMPLED, "it plays thousands of runs")
    def test_after_an_interruption_and_a_kill(self):
        command = ["sweep", "tiny.json", "--runs", "4000"]
        for past_bytes, number in [(2000, signal.SIGINT), (60000, signal.SIGKILL)]:
            sweep = self.start([*command, "--jobs", "1", "--out", "out"], past_bytes)
            sweep.send_signal(number)
            self.assertEqual(sweep.wait(), -number)
            self.assertEqual("same command resumes" in sweep.stderr.read(), number == signal.SIGINT)
        self.assertIn("resuming", self.rebalsim(*command, "--out", "out").stderr)
        self.rebalsim(*command, "--out", "whole")
        self.assertEqual(self.files("out"), self.files("whole"))

    def test_finished_rows_are_kept_and_a_torn_one_is_played_again(self):
        self.rebalsim(*SWEEP, "--out", "out")
        runs = self.folder / "out/runs.csv"
        marked = runs.read_text().replace("\n1s,2,1,", "\n1s,2,77,")
        self.assertIn(",77,", marked)
        runs.write_text(marked)
        self.keep_lines("out", 4, tail="1s,4,1,0")
        self.rebalsim(*SWEEP, "--out", "out")
        self.assertEqual(runs.read_text(), marked)

    def test_two_processes_do_not_share_a_folder(self):
        command = ["sweep", "tiny.json", "--runs", "10000000", "--jobs", "1", "--out", "out"]
        self.start(command, 1000)
        self.refused("another rebalsim is writing there", *command)

    def test_a_different_sweep_is_never_overwritten(self):
        self.rebalsim(*SWEEP, "--out", "out")
        before = self.files("out")
        for flag, value in [
            ("--seed", 2),
            ("--runs", 6),
            ("--set", "rate=21"),
            ("--vary", "count=1"),
            ("--shard", "0/2"),
        ]:
            self.refused(f"{flag} differs", *SWEEP, flag, value, "--out", "out")
        self.refused("--exact differs", *SWEEP, "--exact", "--out", "out")
        self.refused("it holds a sweep", "run", "tiny.json", "--out", "out")
        self.refused("it holds a sweep", "compare", "tiny.json", "--case", "a:", "--out", "out")
        self.refused("--seed differs", "merge", *self.shards(2, "--seed", 2), "--out", "out")
        self.assertEqual(self.files("out"), before)

    def test_a_foreign_or_damaged_file_is_left_alone(self):
        (self.folder / "mine").mkdir()
        self.write("a,b\n", "mine/runs.csv")
        self.refused("mine/runs.csv: --out would replace it", *SWEEP, "--out", "mine")
        self.assertEqual(self.files("mine"), {"runs.csv": b"a,b\n"})
        self.rebalsim(*SWEEP, "--out", "out")
        self.keep_lines("out", 3, tail="1s,3,oops\n")
        self.refused("runs.csv: line 4", *SWEEP, "--out", "out")

    def test_finished_runs_can_be_judged_afresh(self):
        self.rebalsim(*SWEEP, "--out", "out")
        self.assertEqual(self.json(*SWEEP, "--slo", "rebalances<=9", "--out", "out")["points_passing"], 2)
        judged = self.json("merge", "out", "--slo", "rebalances<=0", "--out", "out", status=1)
        self.assertEqual(judged["points_passing"], 0)
        self.assertEqual(len(self.rows("out/runs.csv")), 15)


class Merge(FolderTest):
    def test_shards_in_any_order_make_the_whole_sweep(self):
        self.rebalsim(*SWEEP, "--out", "whole")
        for count in (4, 17):
            shards = self.shards(count, prefix=f"of-{count}-")
            self.rebalsim("merge", *reversed(shards), "--out", count)
            self.assertEqual(self.files(str(count)), self.files("whole"))

    def test_names_every_problem_and_writes_nothing(self):
        self.shards(5)
        self.shards(5, "--seed", 9, prefix="other")
        self.keep_lines("s4", 2)
        said = self.refused(
            "missing: shard 1/5, 3/5", "merge", "other1", "s0", "s2", "s2", "s4", ".", "--out", "out"
        )
        self.assertIn("other1: foreign: it is of a different sweep (--seed differs)", said)
        self.assertIn("s2: shard 2/5 is given twice", said)
        self.assertIn("s4: shard 4/5 is unfinished, with 1 of 3 runs", said)
        self.assertIn(".: it is not a sweep's folder", said)
        self.assertFalse((self.folder / "out").exists())


class SavedAgain(FolderTest):
    """By an editor, a spreadsheet or git on Windows."""

    def setUp(self):
        super().setUp()
        self.rebalsim(*SWEEP, "--shard", "0/1", "--out", "out", env=NO_PICTURES)
        self.runs = (self.folder / "out/runs.csv").read_text()

    def save(self, name, text):
        (self.folder / "out" / name).write_bytes(text.encode())

    def test_the_same_runs_give_the_same_result(self):
        expected = self.json("merge", "out")
        quoted = io.StringIO()
        csv.writer(quoted, quoting=csv.QUOTE_ALL).writerows(csv.reader(io.StringIO(self.runs)))
        for text in [
            self.runs.replace("\n", "\r\n"),
            "\ufeff" + self.runs,
            self.runs.replace("\n", "\n \n") + ",,,\n\n",
            self.runs.replace(",", " , "),
            quoted.getvalue(),
        ]:
            self.save("runs.csv", text)
            self.assertEqual(self.json("merge", "out"), expected)

    def test_a_sweep_resumes_after_crlf(self):
        self.save("runs.csv", "\r\n".join(self.runs.splitlines()[:4]) + "\r\n")
        self.rebalsim(*SWEEP, "--out", "out", env=NO_PICTURES)
        self.assertEqual((self.folder / "out/runs.csv").read_text(), self.runs)

    def test_other_changes_are_named(self):
        for old, new, message in [
            (",", ";", "line 1: its cells are not separated by commas"),
            ("\n", "\r", "line 1: its lines end in CR alone"),
            (",lost,", ",Lost,", 'line 1: the column "lost" is missing, and "Lost" is unknown'),
            ("\n1s,2,1,", "\n1s,2,NaN,", 'line 3: rebalances: "NaN" is not a number'),
            ("\n1s,2,", "\n1s,3,", 'line 3: column 2 is "3" where this sweep has "2"'),
            ("\n1s,2,1,", "\n1s,2,\0,", "line 3: it holds a NUL byte"),
            (self.runs, self.runs + "total\n", "line 17: the sweep has no more runs"),
            (self.runs, self.runs[:-1], "14 of 15 runs (a last line without a line break does not count)"),
        ]:
            self.save("runs.csv", self.runs.replace(old, new))
            self.refused(message, "merge", "out")

    def test_a_damaged_manifest_is_explained(self):
        self.edit_manifest("out", runs="5")
        self.refused('sweep.json: "runs" is missing, or not as rebalsim writes it', "merge", "out")
        self.save("sweep.json", '{\n"format": 1,\n}')
        self.refused("broken JSON: a comma before a closing bracket", "merge", "out")


class OtherReleases(FolderTest):
    def test_their_results_are_not_mixed_with_ours(self):
        shards = self.shards(2)
        self.edit_manifest("s1", version="0.0.1")
        self.refused("rebalsim 0.0.1 played it", "merge", *shards, "s0")
        self.keep_lines("s1", 3)
        before = self.files("s1")
        self.refused("rebalsim 0.0.1 began this sweep", *SWEEP, "--shard", "1/2", "--out", "s1")
        self.assertEqual(self.files("s1"), before)

    def test_their_columns_survive_a_merge(self):
        shards = self.shards(2)
        for shard in shards:
            self.edit_manifest(shard, version="9.0")
            runs = self.folder / shard / "runs.csv"
            header, *rows = runs.read_text().replace(",imbalance,", ",renamed,").splitlines()
            runs.write_text("".join([f"{header},novel\n", *(f"{row},5\n" for row in rows)]))
        self.rebalsim("merge", *shards, "--out", "out")
        self.assertEqual({row["novel"] for row in self.rows("out/runs.csv")}, {"5"})
        point = self.json(*SWEEP, "--out", "out")["points"][0]
        self.assertEqual((point["metrics"]["imbalance"]["runs"], point["metrics"]["lost"]["runs"]), (0, 5))
        self.assertIn("Played by rebalsim 9.0", (self.folder / "out/report.html").read_text())

    def test_what_release_1_saved_opens_whole(self):
        """release-1/ was written by 1.0.0, and is never remade."""
        shutil.copytree(Path(__file__).parent / "release-1", self.folder / "old")
        self.rebalsim("merge", "old/0", "old/1", "--out", "whole")
        first, second, whole = (
            list(csv.DictReader(io.StringIO((self.folder / name / "runs.csv").read_text())))
            for name in ["old/0", "old/1", "whole"]
        )
        saved, merged = first + second, {(row["count"], row["seed"]): row for row in whole}
        self.assertEqual(len(saved), 4)
        for row in saved:
            self.assertLessEqual(row.items(), merged[row["count"], row["seed"]].items())
        self.assertIn("metrics", self.json("run", "old/scenario.json"))

    def test_a_newer_format_is_refused(self):
        self.edit_manifest(self.shards(1)[0], format=2)
        self.refused("a newer one wrote it", "merge", "s0")


if __name__ == "__main__":
    unittest.main()
