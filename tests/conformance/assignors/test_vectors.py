"""Results of the real assignors, which `scripts/conformance --assignors --record` kept."""

import sys
import unittest
from pathlib import Path

from assignors import check, libraries, trials

PROGRAM = Path(sys.argv.pop()).resolve()


class Vectors(unittest.TestCase):
    def test_every_member_gets_what_the_real_assignor_gave_it(self) -> None:
        differing = [trial for trial in trials.simulate(PROGRAM, trials.load_vectors()) if not trial.agrees()]
        self.assertEqual(differing, [])

    def test_every_assignor_and_release_has_vectors(self) -> None:
        covered = [case.split()[:2] for case, _ in trials.load_vectors()]
        self.assertEqual({assignor for assignor, _ in covered}, {*check.FIRST_RELEASE, "RoundRobinAssigner"})
        self.assertEqual(
            {release for _, release in covered}, {*check.CLIENTS, *check.BROKERS, *libraries.RELEASES}
        )
        for release, assignors in libraries.RELEASES.items():
            self.assertEqual({name for name, other in covered if other == release}, set(assignors), release)

    def test_a_result_must_have_what_all_real_runs_share(self) -> None:
        case = "sticky sarama-1.62.0 t=4 a/-/0/-1/1/0,1,2,3 b/-/0/-1/-1/-"
        for simulated, runs, likeness in (
            ("[0,1] [2,3]", ["[0,2] [1,3]", "[0,1] [2,3]"], "equal"),
            ("[0,1] [2,3]", ["[0,2] [1,3]", "[0,2] [1,3]"], "differs"),
            ("[0,1] [2,3]", ["[0,2] [1,3]", "[0,3] [1,2]"], "same figures"),
            ("[0] [1,2,3]", ["[0,2] [1,3]", "[0,3] [1,2]"], "differs"),
            ("[0,1,2] [3]", ["[0,2] [1,3]", "[0,1,2,3] []"], "within range"),
            ("[0] [1,2,3]", ["[0,2] [1,3]", "[0,1,2,3] []"], "differs"),
        ):
            self.assertEqual(trials.Trial(case, runs[0], simulated, runs[1:]).likeness(), likeness, runs)


if __name__ == "__main__":
    unittest.main()
