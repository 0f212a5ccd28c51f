"""A run tells of the races that decide it. Each case is played on both sides of its margin, and what each
side says of the other must be what the other does."""

import unittest

from support import NO_PICTURES, ProgramTest, sets

COUNTS = ("rebalances", "session_expiries", "poll_timeouts")
JITTER = sets("jitter=typical")


def group(*events, rate=0, duration="60s", config=None, version="3.9", **entry):
    """Two members that have their partitions at 6.008 s, and whose heartbeats arrive at 9.007 s and so on."""
    consumer = {"client": version, "config": {"auto.offset.reset": "earliest", **(config or {})}, **entry}
    return {
        "duration": duration,
        "cluster": {"version": version},
        "topics": {"orders": {"partitions": 12, "rate": rate, "arrivals": "even"}},
        "consumers": {"app": {"count": 2, **consumer}, "late": {**consumer, "start": "never"}},
        "events": list(events),
    }


def event(at, do, who, length=None):
    return {"at": at, "do": do, "who": who, **({} if length is None else {"for": length})}


def paused(length):
    """The last heartbeat arrives at 9.007 s, so the session ends at 19.007 s."""
    return group(event(10_000, "pause", "app-0", length), config={"session.timeout.ms": 10_000})


def slow_batch(processing):
    scenario = group(processing=processing, commit="sync", config={"max.poll.interval.ms": 10_000})
    scenario["topics"]["orders"] |= {"partitions": 1, "backlog": 1}
    return scenario


class RaceTest(ProgramTest):
    def run_of(self, scenario, *arguments):
        return self.json("run", self.write(scenario), *arguments)

    def assert_sides(self, kind, winner, loser, told_by, metrics=COUNTS):
        """Returns the two runs. `told_by` is a metric in which they must differ."""
        runs = [self.run_of(winner), self.run_of(loser)]
        self.assertNotEqual(*(run["metrics"][told_by] for run in runs))
        for run, opposite, won in ((*runs, True), (*reversed(runs), False)):
            (race,) = (race for race in run["races"] if race["kind"] == kind)
            self.assertEqual(race["won"], won)
            self.assertLess(race["margin_s"], 0.02)
            self.assertEqual(race["other"]["verdict_code"], opposite["verdict_code"])
            for metric in {*metrics, told_by}:
                self.assertAlmostEqual(
                    race["other"]["metrics"][metric], opposite["metrics"][metric], delta=0.5, msg=metric
                )
        return runs


class Margins(RaceTest):
    def test_a_heartbeat_and_the_end_of_the_session(self):
        won, _ = self.assert_sides("session", paused(9_003), paused(9_013), "session_expiries")
        (race,) = won["races"]
        self.assertEqual((race["at_s"], race["consumer"], race["margin_s"]), (19.007, "app-0", 0.003))

    def test_the_same_under_the_consumer_protocol(self):
        def scenario(length):
            config = {"group.protocol": "consumer"}
            return group(event(7_000, "pause", "app-0", length), version="4.1", config=config, duration="80s")

        self.assert_sides("session", scenario(43_291), scenario(43_311), "session_expiries")

    def test_a_poll_and_its_interval(self):
        self.assert_sides("poll_interval", slow_batch(9_990), slow_batch(10_003), "poll_timeouts")

    def test_a_join_and_the_rebalance_timeout(self):
        def scenario(length):
            events = event(10_000, "start", "late"), event(10_500, "pause", "app-0", length)
            return group(*events, config={"max.poll.interval.ms": 10_000})

        self.assert_sides("rebalance_timeout", scenario(9_490), scenario(9_510), "rebalances")

    def test_a_join_and_the_initial_delay(self):
        def scenario(start):
            return group(event(start, "start", "late"), count=1)

        self.assert_sides("initial_delay", scenario(2_995), scenario(3_005), "rebalances")

    def test_a_heartbeat_and_the_start_of_a_rebalance(self):
        def scenario(session):
            crash = event(10_000, "crash", "app-0")
            return group(crash, config={"session.timeout.ms": session}) | {"warmup": "8s"}

        self.assert_sides("heartbeat", scenario(9_005), scenario(8_995), "unowned_partition_s")

    def test_a_commit_and_a_new_generation(self):
        """The member's callback makes it miss the rebalance either way, but its commit may be in time."""

        def scenario(start):
            config = {"max.poll.interval.ms": 10_000, "heartbeat.interval.ms": 5_000, "max.poll.records": 20}
            entry = {"count": 1, "processing": 450, "commit": "sync", "on_revoked": "1s"}
            scenario = group(event(start, "start", "late"), config=config, **entry)
            scenario["topics"]["orders"] |= {"partitions": 1, "backlog": 40}
            return scenario

        self.assert_sides("commit", scenario(11_020), scenario(11_000), "duplicates")

    def test_a_late_poll_escapes_under_jitter_until_the_heartbeat_thread_looks(self):
        escaped, caught = (self.run_of(slow_batch(ms), *JITTER) for ms in (10_040, 10_140))
        self.assertEqual(escaped["metrics"]["poll_timeouts"], 0)
        self.assertGreater(caught["metrics"]["poll_timeouts"], 0)
        self.assertIn("late, but before the client had looked", escaped["races"][0]["text"])
        self.assertGreater(escaped["races"][0]["other"]["metrics"]["poll_timeouts"], 0)

    def test_the_story_and_the_saved_files_tell_it(self):
        story = self.unwrapped("run", self.write(paused(9_003)), "--out", "out", env=NO_PICTURES)
        told = (
            "At 19.0s a heartbeat of app-0 came 3 ms before the end of its session. Played with it just"
            " after, the run is NO LASTING HARM, with 2 rebalances instead of 1, 1 expired session"
        )
        self.assertIn(f"race {told}", story)
        for name in ("story.txt", "summary.json", "report.html"):
            self.assertIn(told, " ".join(self.files("out")[name].decode().split()), name)

    def test_a_long_replay_goes_on_while_the_sides_differ(self):
        """Both sides are calm for most of the run, whose rest is dear enough to be left out."""
        scenario = paused(9_004) | {"duration": "10m"}
        scenario["topics"]["orders"]["rate"] = 60
        (race,) = self.run_of(scenario, "--exact")["races"]
        self.assertEqual((race["kind"], race["other"]["metrics"]["session_expiries"]), ("session", 1))

    def test_a_wide_margin_is_no_race(self):
        for length in (8_900, 9_100):
            self.assertEqual(self.run_of(paused(length))["races"], [])

    def test_a_race_that_changes_nothing_is_not_told(self):
        """Eager members give up their partitions when they hear of the rebalance, whenever that is."""
        runs = [self.run_of(group(event(start, "start", "late"))) for start in (11_995, 12_005)]
        self.assertAlmostEqual(runs[1]["rebalances"][1]["at_s"] - runs[0]["rebalances"][1]["at_s"], 3, 1)
        self.assertEqual([(run["races"], run["races_unplayed"]) for run in runs], [([], 0), ([], 0)])


class Seeds(RaceTest):
    def assert_both_sides(self, outcomes, runs):
        self.assertEqual(sum(outcome["runs"] for outcome in outcomes), runs)
        self.assertEqual({outcome["expulsions"] for outcome in outcomes}, {0, 1})

    def close_call(self):
        """Under jitter the group forms some 70 ms later, and by another time with each seed."""
        return self.write(paused(9_070))

    def test_a_study_counts_each_outcome(self):
        study = ("compare", self.close_call(), "--case", "exact: jitter=0", "--case", "real: jitter=typical")
        without, with_jitter = self.json(*study)["cases"]
        self.assertEqual(
            without["outcomes"],
            [{"verdict_code": "no_lasting_harm", "rebalances": 2, "expulsions": 1, "runs": 20}],
        )
        self.assert_both_sides(with_jitter["outcomes"], 20)
        expelled = sum(each["runs"] for each in with_jitter["outcomes"] if each["expulsions"])
        self.assertEqual(expelled / 20, with_jitter["share_with_expulsion"])
        self.assertRegex(self.unwrapped(*study), rf'"real" is .*and 1 expulsion in {expelled}\b')

    def test_check_plays_a_close_race_with_other_seeds(self):
        report = self.json("check", self.write(paused(9_003)), status=None)
        drills = {drill["name"]: drill["outcomes"] for drill in report["drills"]}
        self.assertEqual(sum(outcome["runs"] for outcome in drills["as-written"]), 10)
        self.assertEqual(sum(outcome["runs"] for outcome in drills["backlog"]), 1)

    def test_check_warns_if_another_seed_does_worse(self):
        seeds = (n for n in range(20) if not self.expels(n))
        report = self.json("check", self.close_call(), *JITTER, "--seed", next(seeds), status=None)
        self.assert_both_sides(report["drills"][-1]["outcomes"], 10)
        (finding,) = (finding for finding in report["findings"] if finding["id"] == "close-race")
        self.assertIn("the run as written", finding["evidence"])

    def expels(self, seed):
        return self.json("run", self.close_call(), *JITTER, "--seed", seed)["metrics"]["session_expiries"]


if __name__ == "__main__":
    unittest.main()
