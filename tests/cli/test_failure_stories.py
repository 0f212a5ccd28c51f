"""What the story, the verdict and the accounts make of records that fail."""

import json
import unittest

from support import ProgramTest, sets

SCENARIO = {
    "duration": "2m",
    "topics": {"t": {"partitions": 2, "rate": 4, "arrivals": "even"}},
    "consumers": {"app": {"count": 2, "processing": "10ms", "config": {"auto.offset.reset": "earliest"}}},
}
LOOPS = {
    "plain": ["commit=sync"],
    "paused": ["commit=sync", "retry/wait=pause"],
    "workers": ["commit=sync", "workers=2"],
    "spring": ["framework=spring"],
    "spring batches": ["framework=spring", "spring.kafka.listener.type=batch"],
    "connect": ["framework=connect"],
}


def poison(fails):
    """The record arrives at 20 s."""
    return "poison=" + json.dumps([{"offset": 40, "fails": fails}])


def events(*listed):
    return "events=" + json.dumps(listed)


class Failures(ProgramTest):
    def summary(self, *changes):
        return self.json("run", self.write(SCENARIO), *sets(*changes))

    def story(self, *changes):
        return self.unwrapped("run", self.write(SCENARIO), *sets(*changes))

    def test_a_record_counts_once_and_at_the_end_of_its_last_attempt(self):
        for name, changes in LOOPS.items():
            for fails, given_up in [(2, 0), ("always", 1)]:
                with self.subTest(name, fails=fails):
                    summary = self.summary(*changes, poison(fails), "retry/attempts=3", "retry/backoff=10s")
                    metrics = summary["metrics"]
                    counts = [metrics[key] for key in ("processed", "duplicates", "lost", "given_up")]
                    self.assertEqual(counts, [480, 0, 0, given_up])
                    self.assertEqual(summary["verdict_code"], "given_up" if given_up else "healthy")
                    # Spring sees that a pause is over only when its poll of 5 s has returned.
                    self.assertAlmostEqual(metrics["latency_max_s"], 20.6, delta=0.6)

    def test_an_endless_retry_is_blocked_and_loses_nothing(self):
        for name, changes in LOOPS.items():
            with self.subTest(name):
                summary = self.summary(
                    *changes, poison("always"), "retry/attempts=unlimited", "retry/backoff=1s"
                )
                self.assertRegex(
                    summary["verdict"], r"^BLOCKED: the record at offset 40 of t-0 has failed \d+ times"
                )
                self.assertEqual((summary["keeps_up"], summary["metrics"]["lost"]), (False, 0))

    def test_only_a_retry_that_cannot_end_is_called_endless(self):
        retry = ["framework=spring", "retry/attempts=unlimited", "retry/backoff=1s"]
        self.assertIn("so this never ends", self.story(*retry, poison("always")))
        self.assertIn('It was still being retried; lengthen "duration"', self.story(*retry, poison(1000)))
        self.assertNotIn("blocked", self.summary(*retry, poison(1000), "duration=24s")["verdict_codes"])
        self.assertNotIn("blocked", self.summary(*retry, poison(60))["verdict_codes"])

    def test_a_partition_whose_consumer_died_is_not_blocked_by_its_last_failure(self):
        crash = events({"at": "21s", "do": "crash", "who": "app"})
        self.assertNotIn("blocked", self.summary(poison(1), "retry/backoff=5s", crash)["verdict_codes"])

    def test_the_story_counts_attempts_and_records_given_up(self):
        story = self.story("commit=sync", poison("always"), "retry/attempts=4", "retry/backoff=1s")
        self.assertRegex(
            story, r"^GIVEN UP: 1 record was skipped after its last attempt\. It failed on poison\."
        )
        self.assertRegex(story, r"app-\d had 4 attempts fail on poison, the last at 23\.0s\.")
        self.assertIn("Back-offs of up to 1 s came to 3 s. Cost: 1 record given up.", story)
        self.assertIn("failures 4 attempts failed; 1 record given up", story)

    def test_a_warm_up_names_what_it_leaves_out(self):
        story = self.story("commit=sync", poison("always"), "warmup=30s")
        self.assertRegex(story, r"^HEALTHY.* left out 1 abandoned record fell in the warm-up")

    def test_a_backoff_is_named_for_a_poll_timeout_and_for_a_join_that_it_holds_up(self):
        retry = ["framework=spring", poison(1), "retry/backoff=15s"]
        self.assertIn(
            "was away from poll from 20.0s, asleep in a back-off of 15 s, passed max.poll.interval.ms (8 s)",
            self.story(*retry, "max.poll.interval.ms=8s"),
        )
        scale = events({"at": "22s", "do": "scale", "who": "app", "count": 3, "startup": 0})
        self.assertRegex(
            self.story(*retry, scale), r"waiting for app-\d, which .*asleep in a back-off of 15 s"
        )

    def test_many_short_backoffs_in_one_batch_are_named_together(self):
        story = self.story("commit=sync", poison(9), "retry/backoff=2s", "max.poll.interval.ms=10s")
        self.assertIn("asleep in back-offs of up to 2 s, passed max.poll.interval.ms", story)

    def test_a_container_that_stops_itself_is_told_apart_from_a_process_that_ends(self):
        stop = [poison("always"), "retry/exhausted=stop"]
        spring = self.story("framework=spring", *stop)
        self.assertIn("its listener container stopped while the process stayed up", spring)
        self.assertIn("stops whichever consumer reads it, so no restart helps", spring)
        self.assertIn("and its process ended", self.story("commit=sync", *stop))
        self.assertRegex(self.story(*stop), r"^LOST: 1 record .* commits all that it has polled as it closes")

    def test_a_spring_member_whose_joins_are_refused_is_shut_out(self):
        full = ["group.max.size=1", "duration=20s"]
        self.assertEqual(self.summary("framework=spring", *full)["verdict_codes"], ["shut_out"])
        self.assertEqual(self.summary(*full)["verdict_codes"], ["fatal_error"])

    def test_commits_by_a_frameworks_clock_are_no_stall(self):
        timed = [
            "framework=spring",
            "spring.kafka.listener.ack-mode=time",
            "spring.kafka.listener.ack-time=3m",
        ]
        for changes in (["framework=connect", "duration=59s"], timed):
            self.assertEqual(self.summary(*changes)["verdict_code"], "healthy")


if __name__ == "__main__":
    unittest.main()
