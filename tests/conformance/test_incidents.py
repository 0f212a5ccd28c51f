"""`diagnose` on the kept incidents of real Kafka, and the judge that grades it."""

import tempfile
import unittest
from pathlib import Path

from incidents import kept, layouts, scoring
from incidents.causes import Removal, Truth, truth_of
from incidents.drawing import draw_incident
from live.playable import unplayable

KEPT = kept.load(kept.FILE)
DRAWN = range(990, 1089)


class Judge(unittest.TestCase):
    def test_every_drawn_incident_is_playable_and_kept(self):
        for scenario in map(draw_incident, DRAWN):
            self.assertEqual(list(unplayable(scenario)), [])
            self.assertEqual(KEPT[scenario["name"]]["scenario"], scenario)

    def test_the_truth_is_what_was_done_if_it_had_an_effect(self):
        for seed, harms in (
            (990, {}),
            (991, {"slow-processing": {"app-1"}}),
            (994, {"session-expiry": {"app-0"}}),
            (995, {"coordinator": set()}),
            (996, {"topic-change": set()}),
            (997, {"fenced": {"app-3", "twin"}}),
            (1016, {"pause": {"app-1"}, "double-ownership": {"app-0", "app-1"}}),
            (1018, {}),  # kafka-go keeps its place while a record fails
            (1029, {"crash": {"app-1"}}),  # its member id has a space
        ):
            self.assertEqual(truth_of(KEPT[f"incident-{seed}"]).harms, harms, seed)

    def test_each_grade(self):
        truth = Truth({"pause": {"a"}}, {"crash"}, [Removal(9, "expired", "a-1", {"a"})])
        causes = ("pause", "session-expiry", "unknown", "routine", "crash")
        self.assertEqual(tuple(scoring.grade_of(cause, truth) for cause in causes), scoring.GRADES)


class Diagnoses(unittest.TestCase):
    def marks(self, name):
        with tempfile.TemporaryDirectory() as folder:
            layouts.write(KEPT[name], Path(folder))
            return list(scoring.marks(KEPT[name], Path(folder)))

    def check(self, name, *causes):
        """They are for both logs, the consumers' and the broker's."""
        marks = self.marks(name)
        self.assertEqual(tuple(mark.cause for mark in marks), causes)
        self.assertNotIn(False, [mark.blames_rightly for mark in marks])

    def test_no_cause_or_culprit_is_wrong_in_one_round_of_the_kinds(self):
        marks = [mark for seed in DRAWN[:9] for mark in self.marks(f"incident-{seed}")]
        self.assertEqual(
            [mark for mark in marks if mark.grade == "wrong" or mark.blames_rightly is False], []
        )

    def test_two_pods_that_take_a_static_id_from_each_other_in_silence(self):
        self.check("incident-1042", "fenced", "fenced", "unknown")
        self.assertEqual(
            self.marks("incident-1042")[0].culprits,
            ["stock-sync-7d22674e6-d9380", "stock-sync-7d22674e6-99739"],
        )

    def test_a_static_franz_go_that_closes_has_not_crashed(self):
        self.assertEqual(self.marks("drawn-15101")[0].culprits, ["search-indexer-0"])

    def test_a_cut_librdkafka_is_not_frozen_for_having_logged_no_join(self):
        self.check("drawn-15107", *["session-expiry"] * 3)

    def test_a_member_that_revokes_too_late_has_not_missed_its_heartbeats(self):
        self.assertEqual(
            [mark.cause for mark in self.marks("drawn-15050")[:2]], ["slow-processing", "unknown"]
        )


if __name__ == "__main__":
    unittest.main()
