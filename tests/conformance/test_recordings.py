"""The simulator against the recordings of real Kafka. No Java is needed."""

import json
import os
import unittest

import draw_spring
from live import recordings
from live.batch import is_starved
from live.simulator import ROOT
from live.verdict import judge

KNOWN = json.loads((recordings.HOME / "known-differences.json").read_text())


class Recordings(unittest.TestCase):
    def test_each_agrees_or_differs_just_as_is_known(self):
        every = 6 if os.environ.get("REBALSIM_SAMPLED") else 1  # the figures are the same, and slow to come
        for name in recordings.names()[::every]:
            with self.subTest(name):
                verdict = judge(recordings.scenario(name), recordings.load(name))
                found = {row.figure: row.simulated for row in verdict.differences()}
                self.assertEqual(found, KNOWN.get(name, {}), verdict.differences())

    def test_each_has_three_runs_that_were_not_starved(self):
        self.assertGreaterEqual(len(recordings.names()), 25)
        self.assertEqual(
            sorted(path.stem for path in recordings.HOME.glob("recordings/*")), recordings.names()
        )
        for name in recordings.names():
            self.assertGreaterEqual(sum(not is_starved(run) for run in recordings.load(name)), 3, name)

    def test_the_drawn_scenarios_are_those_of_their_seeds_with_none_left_out(self):
        home = recordings.HOME / "drawn"
        drawn = {each["name"]: each for each in map(draw_spring.draw, [*range(1, 37), *range(101, 131)])}
        self.assertEqual({name: recordings.scenario(name, home) for name in recordings.names(home)}, drawn)
        self.assertEqual({len(recordings.load(name, home)) for name in drawn}, {1})

    def test_the_manual_has_each_and_explains_each_difference(self):
        page = (ROOT / "docs" / "validation.md").read_text()
        for name in recordings.names():
            verdict = r"\*\*no\*\*" if name in KNOWN else "yes"
            self.assertRegex(page, rf"\| `{name}` \|.*\| {verdict} \|\n")
        for name in KNOWN:
            self.assertIn(f"`{name}`", page.partition("### Known differences")[2])


if __name__ == "__main__":
    unittest.main()
