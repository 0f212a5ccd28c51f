"""Every built-in scenario does what it says, and can be found."""

import json
import unittest

from support import ROOT, SANITIZED, ProgramTest, sample, sets

PATHS = sorted((ROOT / "scenarios").glob("*.json"))


class Catalogue(ProgramTest):
    def listed(self, *words):
        return [item["name"] for item in self.json("list", *words)["scenarios"]]

    def test_every_file_is_built_in(self):
        self.assertCountEqual(self.listed(), [path.stem for path in PATHS])
        for path in PATHS:
            self.assertEqual(self.rebalsim("show", path.stem).stdout, path.read_text())

    def test_every_expectation_holds_and_every_story_fits_a_screen(self):
        for path in sample(PATHS):
            scenario = json.loads(path.read_text())
            with self.subTest(path.stem):
                self.assertEqual(scenario["name"], path.stem)
                self.assertTrue(scenario["description"] and scenario["symptoms"] and scenario["expect"])
                for seed in [1] if SANITIZED else [1, 2]:
                    done = self.rebalsim("run", path.stem, "--seed", seed)
                    self.assertEqual(done.stderr, "")
                    self.assertLessEqual(len(done.stdout.splitlines()), 50)
                    self.assertLessEqual(max(map(len, done.stdout.splitlines())), 100)

    def test_a_word_from_a_log_finds_its_scenarios(self):
        for words, name in [
            (["CommitFailedException"], "poll-timeout-livelock"),
            (["MemberIdRequiredException"], "gc-pauses"),
            (["NOT_COORDINATOR"], "failover-restart"),
            (["NotCoordinatorException"], "failover-restart"),
            (["poll", "timeout"], "slow-database"),
            (["fencing"], "static-fencing"),
            (["Record in retry and not yet recovered"], "spring-backoff"),
            (["Commit of offsets timed out"], "connect-slow-flush"),
        ]:
            self.assertIn(name, self.listed(*words))
            self.assertNotIn("capacity", self.listed(*words))

    def test_a_pasted_line_gets_its_meaning_and_scenarios_that_show_it(self):
        expired = (
            "[2026-03-01 07:29:35,758] INFO [GroupCoordinator 1]: Member app-1-5f3c in group billing "
            "has failed, removing it from the group (kafka.coordinator.group.GroupCoordinator)"
        )
        for line, speaker, meaning, metric in sample(
            [
                (expired, "the broker", "no heartbeat came", "session_expiries"),
                ("The coordinator is not aware of this member", None, "had been expelled", None),
                (
                    "Application maximum poll interval (300000ms) exceeded by 12ms",
                    "librdkafka",
                    "stayed away from poll",
                    "poll_timeouts",
                ),
            ]
        ):
            with self.subTest(line):
                answer = self.json("list", line)
                self.assertEqual((answer.get("logged_by"), len(answer["scenarios"])), (speaker, 5))
                self.assertIn(meaning, answer["meaning"])
                if metric:
                    shown = self.json("run", answer["scenarios"][0]["name"], *sets("warmup=0"))
                    self.assertGreater(shown["metrics"][metric], 0)
        answer = self.json("list", "java.util.concurrent.TimeoutException: the database is away")
        self.assertEqual(answer, {"scenarios": [], "meaning": None})

    def test_the_story_names_errors_and_says_which_are_harmless(self):
        self.assertRegex(self.rebalsim("run", "failover-restart").stdout, "NOT_COORDINATOR: harmless")
        story = self.rebalsim("run", "poll-timeout-livelock").stdout
        self.assertRegex(story, "^LIVELOCK")
        self.assertRegex(story, "MemberIdRequiredException: harmless")
        self.assertRegex(story, "CommitFailedException: the member")
        self.assertRegex(story, r"\d+ like\s+this")


class StickyDuplicate(ProgramTest):
    def test_the_failure(self):
        summary = self.json("run", "sticky-duplicate")
        self.assertEqual([each["members"] for each in summary["rebalances"]], [1, 2, 1, 2])
        self.assertEqual([each["leader"] for each in summary["rebalances"]], ["C1", "C1", "C2", "C2"])
        self.assertEqual(summary["final_assignment"], {"C1": ["test-0"], "C2": ["test-0"]})
        self.assertRegex(summary["rebalances"][2]["why"], "C1 paused.*missed its heartbeats.*expelled")
        later = self.json("run", "sticky-duplicate", *sets("duration=100s", "warmup=50s"))["metrics"]
        self.assertAlmostEqual(later["duplicates"], later["produced"], delta=2)

    def test_the_four_cures(self):
        strategy = "partition.assignment.strategy="
        for cure in [
            ["client=2.3.0"],
            [strategy + "RangeAssignor"],
            [strategy + "org.apache.kafka.clients.consumer.RoundRobinAssignor"],
            [strategy + "CooperativeStickyAssignor", "client=4.3"],
        ]:
            with self.subTest(cure):
                summary = self.json("run", "sticky-duplicate", *sets(*cure))
                self.assertEqual(sorted(summary["final_assignment"].values()), [[], ["test-0"]])
                self.assertEqual(summary["metrics"]["session_expiries"], 1)
                self.assertEqual(summary["metrics"]["double_assigned"], 0)
                self.assertLessEqual(summary["metrics"]["duplicates"], 3)

    def test_the_story_tells_lasting_duplicates_from_one_repeat(self):
        failure = self.unwrapped("run", "sticky-duplicate")
        self.assertRegex(
            failure, "^DOUBLE OWNERSHIP.*do not stop.*KAFKA-7026.*Apart from that, 1 record repeated"
        )
        cure = self.unwrapped("run", "sticky-duplicate-fixed")
        self.assertRegex(cure, "^NO LASTING HARM.*1 record repeated at a hand-over")

    def test_cooperative_is_refused_on_the_old_client(self):
        done = self.rebalsim(
            "run",
            "sticky-duplicate",
            *sets("partition.assignment.strategy=CooperativeStickyAssignor"),
            status=2,
        )
        self.assertIn("the first release with it is 2.4.0", done.stderr)


if __name__ == "__main__":
    unittest.main()
