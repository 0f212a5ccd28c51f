"""The validation on random scenarios: its judge, its tables, and that no scenario can be left out."""

import copy
import json
import tempfile
import unittest
from pathlib import Path

from draw import TURNS, draw
from live.batch import is_starved
from live.playable import unplayable
from live.recordings import digest_of
from live.scenario import Refused
from validation import kept, ranges, tables

SCENARIO = {"duration": "100s", "topics": {"t": {"partitions": 5}}}
RUN = {"metrics": {"rebalances": 2, "duplicates": 20}, "rebalances_at_s": [6, 20], "shares": [2, 3]}


def summary(times, duplicates):
    return {
        "metrics": {"produced": 1000, "rebalances": len(times), "duplicates": duplicates},
        "rebalances": [{"at_s": at} for at in times],
        "final_assignment": {"a": "xyz", "b": "uv"},
    }


SUMMARIES = [summary([6], 0), summary([6, 17], 5), summary([6, 19.3], 12)]


class Ranges(unittest.TestCase):
    def outside(self, run):
        return [name for name, fit in ranges.fits(SCENARIO, run, SUMMARIES).items() if not fit.inside]

    def test_a_run_within_the_tolerance_of_the_range_is_inside(self):
        self.assertEqual(self.outside(RUN), [])
        widths = [round(fit.width, 1) for fit in ranges.fits(SCENARIO, RUN, SUMMARIES).values()]
        self.assertEqual(widths, [1, 12, 2.3, 0])

    def test_each_figure_can_be_outside(self):
        run = {"metrics": {"rebalances": 3, "duplicates": 21}, "rebalances_at_s": [6, 20.2], "shares": [1, 4]}
        self.assertEqual(self.outside(run), ["rebalances", "duplicates", ranges.TIMES, ranges.SHARES])

    def test_a_rebalance_that_no_seed_has_is_outside(self):
        self.assertEqual(self.outside(RUN | {"rebalances_at_s": [6, 20, 21]}), [ranges.TIMES])

    def test_the_target_is_met_by_19_of_20_and_not_by_18_of_19(self):
        odd = copy.deepcopy(RUN)
        odd["metrics"]["rebalances"] = 0
        good, bad = (tables.Trial("", "", ranges.fits(SCENARIO, run, SUMMARIES), {}) for run in (RUN, odd))
        self.assertEqual(tables.short_of_target([bad] + [good] * 19), [])
        self.assertEqual(tables.short_of_target([bad] + [good] * 18), ["rebalances"])


class NoScreen(unittest.TestCase):
    def test_every_drawn_scenario_can_be_played(self):
        self.assertEqual([each for seed in range(20 * len(TURNS)) for each in unplayable(draw(seed))], [])

    def test_each_kept_seed_has_one_run_that_was_not_starved(self):
        runs = [run for line in kept.load(kept.FILE, kept.SEEDS) for run in line["runs"]]
        self.assertEqual([is_starved(run) for run in runs], [False] * 120)

    def test_a_seed_without_a_run_of_its_own_scenario_is_refused(self):
        lines = [
            {"seed": 1, "scenario": digest_of(draw(1)), "runs": [RUN]},
            {"seed": 2, "scenario": digest_of(draw(2)), "runs": []},
            {"seed": 3, "scenario": digest_of(draw(4)), "runs": [RUN]},
        ]
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "runs.jsonl"
            file.write_text("".join(f"{json.dumps(line)}\n" for line in lines))
            self.assertEqual(kept.load(file, range(1, 2)), lines[:1])
            with self.assertRaisesRegex(Refused, "no run of 3 scenarios, from seed 2"):
                kept.load(file, range(1, 5))


if __name__ == "__main__":
    unittest.main()
