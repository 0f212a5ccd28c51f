"""Curves and weights: how many records they make, and how each command copes with them."""

import unittest

from support import ProgramTest, sets

STEPS = {"steps": [["0s", 100], ["40s", 0], ["70s", 300]]}
BURST = {"at": "10s", "for": "5s"}


def scenario(rate, **topic):
    return {
        "duration": "100s",
        "topics": {"t": {"partitions": 4, "rate": rate, "arrivals": "even"} | topic},
        "consumers": {"app": {"config": {"auto.offset.reset": "earliest"}}},
    }


class Curves(ProgramTest):
    COSTLY = True

    def produced(self, rate, *assignments):
        return self.json("run", self.write(scenario(rate)), *sets(*assignments))["metrics"]["produced"]

    def test_the_records_are_the_area_under_the_curve(self):
        for rate, records in [
            (STEPS, 4000 + 9000),
            ({"steps": [["50s", 10]]}, 1000),
            ({"points": [["0s", 0], ["50s", 100]]}, 2500 + 5000),
            ({"points": [["0s", 0], ["50s", 100], ["50s", 10], ["150s", 30]]}, 2500 + 750),
            ({"daily": {"low": 100, "high": 300, "period": "50s", "peak_at": "7s"}}, 20000),
            (STEPS | {"from": "30s"}, 1000 + 18000),
            (STEPS | {"repeat": "50s", "from": "60s", "scale": 0.5}, 4000),
            ({"base": 0, "bursts": [BURST | {"add": 100, "every": "29s"}]}, 1500 + 300),
            ({"base": 10, "bursts": [BURST | {"add": 10}, BURST | {"factor": 3}]}, 950 + 300),
            ({"base": 10, "bursts": [BURST | {"factor": 0}]}, 950),
        ]:
            with self.subTest(rate):
                self.assertEqual(self.produced(rate), records)

    def test_a_daily_cycle_starts_at_its_lowest_unless_told_otherwise(self):
        daily = {"daily": {"low": 10, "high": 500}}
        self.assertAlmostEqual(self.produced(daily), 1000, delta=5)
        self.assertAlmostEqual(self.produced(daily, "rate/from=12h"), 50000, delta=5)
        self.assertAlmostEqual(self.produced(daily, "rate/daily/peak_at=0h"), 50000, delta=5)

    def test_a_factor_scales_the_curve_with_its_bursts(self):
        rate = STEPS | {"bursts": [BURST | {"add": 200}]}
        self.assertEqual(self.produced(rate, "rate=*3", "topics/t/rate=*0.5"), 1.5 * 14000)
        self.assertEqual(self.produced(rate, "rate/bursts/0/for=*2"), 15000)

    def test_a_number_replaces_the_curve_and_says_so(self):
        name = self.write(scenario(STEPS))
        for command in (
            ["run", "--set", "rate=5"],
            ["plan", "--find", "rate=1:9", "--slo", "lag_max<=1e6", "--runs", 1],
        ):
            self.assertIn(
                "a constant rate replaces the scenario's curve",
                self.rebalsim(command[0], name, *command[1:]).stderr,
            )

    def test_plan_finds_the_factor_at_which_the_peak_reaches_capacity(self):
        name = self.write(scenario({"steps": [["0s", 10], ["40s", 50], ["70s", 10]]}) | {"warmup": "10s"})
        flags = ["--set", "processing=10ms", "--slo", "latency_p99_s<=1", "--runs", 2]
        [[_, highest]] = self.json("plan", name, "--find", "rate=*1:*4", *flags)["feasible"]
        self.assertAlmostEqual(float(str(highest).lstrip("*")), 2.03, delta=0.06)

    def test_the_rule_of_thumb_goes_by_the_peak_and_the_hottest_partition(self):
        name = self.write(scenario(STEPS, weights={"hot": 0.5}))
        flags = ["--set", "processing=10ms", "--slo", "latency_p99_s<=1", "--runs", 1]
        rule = self.json("plan", name, "--find", "count=1:4", *flags, status=1)["rule_of_thumb"]
        self.assertAlmostEqual(rule["limit"], 3)
        self.assertRegex(rule["text"], "1.3 on average.* 150% of a consumer")

    def test_waiting_records_count_at_their_real_ages(self):
        """Hardly any are processed, and nine in ten of them come in the first ten seconds."""
        name = self.write(scenario({"steps": [["0s", 810], ["10s", 10]]}))
        self.rebalsim("run", name, "--set", "processing=10s", "--slo", "latency_p50_s<=93", status=1)
        self.rebalsim("run", name, "--set", "processing=10s", "--slo", "latency_p50_s<=96")

    def test_the_lag_of_a_short_burst_is_seen_in_a_long_run(self):
        name = self.write(scenario({"base": 10, "bursts": [{"at": "1000s", "for": "10s", "add": 1090}]}))
        metrics = self.json("run", name, *sets("duration=1d", "processing=10ms", "commit=sync"))["metrics"]
        self.assertAlmostEqual(metrics["lag_max"], 10000, delta=500)

    def test_the_estimate_sees_an_overload_that_the_mean_hides(self):
        heavy = scenario({"daily": {"low": 0, "high": 1.5e6}}) | {"duration": "1d"}
        done = self.rebalsim("run", self.write(heavy), *sets("workers=1000", "processing=1ms"), status=2)
        self.assertIn("records, which cannot be fast-forwarded here", done.stderr)


class Weights(ProgramTest):
    COSTLY = True

    def by_partition(self, weights, **topic):
        """With a consumer for each partition, a stall of all but one shows how many records that one has."""
        base = scenario(100, weights=weights, **topic)
        counts = []
        for partition in range(4):
            poison = [{"partition": n, "offset": 0, "takes": "1h"} for n in range(4) if n != partition]
            base["topics"]["t"]["poison"] = poison
            flags = sets("count=4")
            counts.append(self.json("run", self.write(base), *flags)["metrics"]["processed"])
        return counts

    def test_each_partition_gets_its_share_of_rate_and_backlog(self):
        zipf = [1 / rank**2 for rank in (1, 2, 3, 4)]
        for weights, shares in [
            ([5, 0, 2, 3], [5, 0, 2, 3]),
            ({"zipf": 2}, zipf),
            ({"hot": 0.7}, [7, 1, 1, 1]),
        ]:
            for count, share in zip(self.by_partition(weights, backlog=2000), shares, strict=True):
                self.assertAlmostEqual(count, 12000 * share / sum(shares), delta=2, msg=weights)

    def test_a_hot_partition_stays_as_hot_when_the_topic_grows(self):
        hot = scenario(200, partitions=2, weights={"hot": 0.75})
        hot["events"] = [{"at": "1s", "do": "add_partitions", "topic": "t", "partitions": 8}]
        flags = sets("count=8", "processing=10ms", "metadata.max.age.ms=1000", "duration=1000s")
        self.assertAlmostEqual(
            self.json("run", self.write(hot), *flags)["metrics"]["unprocessed"], 50000, delta=1000
        )

    def test_an_overloaded_partition_counts_as_growing_lag(self):
        name = self.write(scenario(200, weights={"hot": 0.4}) | {"warmup": "10s"})
        flags = [*sets("count=4", "processing=10ms"), "--slo", "rebalances<=0", "--runs", 1]
        # Near full load, the backlog of a slow start would outlast the run and count as being behind.
        flags += sets("group.initial.rebalance.delay.ms=0", "heartbeat.interval.ms=100")
        [[_, highest]] = self.json("plan", name, "--find", "weights/hot=0.3:0.7", *flags)["feasible"]
        self.assertAlmostEqual(highest, 0.5, delta=0.011)


class BadTraffic(ProgramTest):
    def test_each_fault_is_named_with_its_place(self):
        for topic, message in [
            ({"rate": [1, 2]}, "rate: a curve is an object"),
            ({"rate": {}}, "rate: a curve has exactly one of"),
            ({"rate": STEPS | {"base": 1}}, "rate: a curve has exactly one of"),
            ({"rate": {"step": []}}, 'rate/step: unknown key "step"; the nearest is "steps"'),
            ({"rate": {"steps": []}}, "rate/steps: give at least one"),
            ({"rate": {"points": [5]}}, "rate/points/0: expected a time and a rate"),
            ({"rate": {"points": [["1s", None]]}}, "rate/points/0/1: expected a single value, not null"),
            ({"rate": {"points": [["2s", 1], ["1s", 1]]}}, "rate/points/1: 1s is earlier than"),
            ({"rate": {"steps": [["2s", -1]]}}, "rate/steps/0/1: -1 is too small"),
            ({"rate": {"daily": {"low": 2, "high": 1}}}, 'rate/daily: "low" is above "high"'),
            (
                {"rate": {"daily": {"low": 1, "high": 2, "period": 0}}},
                "rate/daily/period: it must be above 0",
            ),
            (
                {"rate": {"daily": {"low": 1, "high": 2, "period": "1ms"}}},
                "rate: over the duration, the curves are past",
            ),
            ({"rate": {"daily": 5}}, "rate/daily: expected an object"),
            ({"rate": {"base": 1, "bursts": [BURST]}}, 'rate/bursts/0: give either "factor"'),
            (
                {"rate": {"base": 1, "bursts": [BURST | {"add": 1, "every": "1s"}]}},
                'rate/bursts/0: "for" is longer',
            ),
            (
                {"rate": {"base": 1, "bursts": [BURST | {"add": 1}] * 101}},
                "rate/bursts: it is past the limit of 100",
            ),
            (
                {"rate": {"base": 1, "bursts": [BURST | {"factor": 1e13}] * 40, "scale": 0}},
                "rate: over the duration this is past",
            ),
            ({"rate": {"base": 1e12}}, "rate: over the duration this is past the limit of 1e+13"),
            ({"rate": {"csv": 5}}, 'rate: "csv" and "column" are names'),
            ({"rate": {"csv": "."}}, "rate: .: it is not a file"),
            ({"weights": [1, 2]}, "weights: it has 2 weights for 4 partitions"),
            ({"weights": [0, 0, 0, 0]}, "weights: some partition"),
            ({"weights": [1, -1, 1, 1]}, "weights/1: -1 is too small"),
            ({"weights": "zipf"}, "weights: give a list"),
            ({"weights": {"zipf": 1, "hot": 0.5}}, "weights: give a list"),
            ({"weights": {"hot": 30}}, "weights/hot: 30 is past the limit of 1"),
        ]:
            with self.subTest(message):
                bad = scenario(1)
                bad["topics"]["t"] |= topic
                self.assertIn(
                    f"scenario.json: topics/t/{message}",
                    self.rebalsim("run", self.write(bad), status=2).stderr,
                )

    def test_a_list_covers_the_partitions_that_are_added(self):
        growing = scenario(1, weights=[1] * 4)
        growing["events"] = [{"at": "1s", "do": "add_partitions", "topic": "t", "partitions": 6}]
        self.assertIn(
            "for 6 partitions, counting those", self.rebalsim("run", self.write(growing), status=2).stderr
        )
        self.rebalsim("run", "scenario.json", "--set", "weights=[1,1,1,1,2,2]")


if __name__ == "__main__":
    unittest.main()
