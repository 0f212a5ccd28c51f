"""Results of Kafka's own assignor classes, which `scripts/conformance --assignors --record` kept."""

import sys
import unittest
from pathlib import Path

from assignors import check, trials

PROGRAM = Path(sys.argv.pop()).resolve()


class Vectors(unittest.TestCase):
    def test_every_member_gets_what_kafka_gave_it(self) -> None:
        differing = [trial for trial in trials.simulate(PROGRAM, trials.load_vectors()) if not trial.agrees()]
        self.assertEqual(differing, [])

    def test_every_assignor_and_release_has_vectors(self) -> None:
        covered = [case.split()[:2] for case, _ in trials.load_vectors()]
        self.assertEqual({assignor for assignor, _ in covered}, set(check.FIRST_RELEASE))
        self.assertEqual({release for _, release in covered}, {*check.CLIENTS, *check.BROKERS})


if __name__ == "__main__":
    unittest.main()
