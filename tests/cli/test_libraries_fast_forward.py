"""Fast-forward agrees with --exact in the libraries for Go, Node and Python too."""

import unittest

import test_fast_forward as reference
from random_scenarios import LIBRARIES, library_scenario
from support import SANITIZED, ProgramTest


@unittest.skipIf(SANITIZED, "the property tests run both modes under the sanitizers")
class LibrariesAgree(ProgramTest):
    run_seeds = reference.Agreement.run_seeds
    check_agreement = reference.Agreement.check_agreement

    def test_an_ordinary_service_of_each_library_is_skipped(self):
        work = {"distribution": "exponential", "mean": "4ms"}
        for library in LIBRARIES:
            scenario = {
                "duration": "400s",
                "warmup": "40s",
                "cluster": {"brokers": 3},
                "topics": {"t": {"partitions": 6, "rate": 60}},
                "consumers": {"app": {"count": 2, "client": library, "processing": work}},
            }
            with self.subTest(library):
                self.assertGreater(self.check_agreement(scenario), 0.6)

    def test_random_scenarios_of_the_other_libraries(self):
        for seed in range(reference.RANDOM_SCENARIOS // 4):
            with self.subTest(seed=seed):
                self.check_agreement(library_scenario(seed, records=20_000, most_faults=3, curves=0))


if __name__ == "__main__":
    unittest.main()
