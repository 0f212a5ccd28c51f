"""Seeded random scenarios, over every feature of the model."""

import random

CLIENTS = [
    "0.10.0.1",
    "0.11.0.3",
    "2.2.2",
    "2.3.1",
    "2.4.1",
    "2.5.0",
    "2.6.1",
    "2.8.0",
    "3.2.0",
    "3.3.1",
    "3.9",
    "4.3",
]
RDKAFKA_CLIENTS = ["1.6", "2.0.2", "2.6", "2.10", "2.14", "2.15"]
WIRE_NAMES = {
    "RangeAssignor": "range",
    "RoundRobinAssignor": "roundrobin",
    "StickyAssignor": "range,roundrobin",
}


def ms(value):
    return f"{value:.3f}ms"


def duration_like(rng, mean_ms):
    return rng.choice(
        [
            ms(mean_ms),
            {"distribution": "exponential", "mean": ms(mean_ms)},
            {"distribution": "lognormal", "mean": ms(mean_ms), "p99": ms(4 * mean_ms)},
            {"distribution": "uniform", "min": ms(mean_ms / 2), "max": ms(1.5 * mean_ms)},
            {"distribution": "percentiles", "p50": ms(0.8 * mean_ms), "p99": ms(2.4 * mean_ms)},
        ]
    )


def settings(rng, client, kip848):
    release = tuple(int(number) for number in client.split("."))
    assignors = ["RangeAssignor", "RoundRobinAssignor"]
    assignors += ["StickyAssignor"] * (release >= (0, 11)) + ["CooperativeStickyAssignor"] * 2 * (
        release >= (2, 4)
    )
    config = {
        "partition.assignment.strategy": rng.choice(assignors),
        "session.timeout.ms": rng.choice([6000, 10000, 20000]),
        "auto.offset.reset": rng.choice(["earliest", "earliest", "latest"]),
        "max.poll.records": rng.choice([1, 20, 500, 500]),
        "metadata.max.age.ms": 30000,
    }
    if release >= (0, 10, 1):
        config["max.poll.interval.ms"] = rng.choice([15000, 30000, 300000])
    if release >= (2, 3) and rng.random() < 0.25:
        config["group.instance.id"] = "{name}"
    if rng.random() < 0.1:
        config["fetch.min.bytes"] = 2000
    if kip848:
        del config["partition.assignment.strategy"], config["session.timeout.ms"]
        config |= {"group.protocol": "consumer", "group.remote.assignor": rng.choice(["uniform", "range"])}
    return config


def consumer_entry(rng, count, work_ms):
    kip848 = rng.random() < 0.25
    client = "4.3" if kip848 else rng.choice(CLIENTS)
    entry = {"count": count, "client": client, "commit": rng.choice(["auto", "auto", "sync", "async"])}
    entry["config"] = settings(rng, client, kip848)
    if rng.random() < 0.2:
        entry["workers"] = {"size": 4, "queue": rng.choice([50, 2000])}
        work_ms *= 4
    entry["processing"] = duration_like(rng, work_ms)
    extras = {
        "threads": 2,
        "batch_cost": "1ms",
        "on_assigned": duration_like(rng, 300),
        "on_revoked": "200ms",
        "restart_after": "5s",
        "slow_records": {"share": 2e-5, "takes": "2s"},
        "gc": {"every": duration_like(rng, 20000), "pause": duration_like(rng, 200)},
    }
    return entry | {key: value for key, value in extras.items() if rng.random() < 0.2}


def faults(rng, count, seconds, brokers, number):
    events = []
    for _ in range(number):
        at, length = round(rng.uniform(1, seconds - 1), 3), round(rng.uniform(0.5, 35), 3)
        who = {"at": f"{at}s", "who": f"app-{rng.randrange(count)}"}
        later = f"{at + length:.3f}s"
        events += rng.choice(
            [
                [who | {"do": rng.choice(["pause", "stall", "network_cut"]), "for": f"{length}s"}],
                [who | {"do": rng.choice(["pause", "stall", "network_cut"]), "for": f"{length}s"}],
                [who | {"do": "slow", "factor": 3, "for": f"{length}s"}],
                [who | {"do": "network_slow", "latency": "150ms", "for": f"{length}s"}],
                [who | {"do": rng.choice(["crash", "stop"])}, who | {"do": "start", "at": later}],
                [who | {"do": rng.choice(["crash", "stop"])}, who | {"do": "start", "at": later}],
                [
                    {
                        "at": f"{at}s",
                        "do": rng.choice(["broker_crash", "broker_stop"]),
                        "broker": rng.randrange(brokers),
                    },
                    {"at": later, "do": "broker_start"},
                ],
            ]
        )
    return events


def curve(rng, rate, seconds):
    """Its mean is near `rate`, and its peaks may well be more than the consumers can take."""
    times = [0, *sorted(rng.sample(range(1, seconds), rng.randint(1, 6)))]
    points = [[f"{time}s", round(rate * rng.choice([0, 0.3, 0.6, 1, 1, 1.3, 1.8]), 2)] for time in times]
    points[0][1] = rate
    cycle = {
        "low": rate * rng.choice([0, 0.5]),
        "high": 1.5 * rate,
        "period": f"{seconds // rng.randint(1, 3)}s",
    }
    shape = rng.choice([{"steps": points}, {"points": points}, {"daily": cycle}])
    burst = {"at": f"{rng.randrange(seconds)}s", "for": f"{rng.randint(1, 20)}s"}
    burst |= rng.choice([{"factor": 4}, {"add": 2 * rate, "every": "150s"}])
    return rng.choice([shape, shape | {"bursts": [burst]}, {"base": rate, "bursts": [burst]}])


def vary_traffic(rng, scenario, seconds, chance):
    for name, topic in scenario["topics"].items():
        grown = [event["partitions"] for event in scenario["events"] if event.get("topic") == name]
        listed = [1] + [rng.choice([0, 1, 1, 2]) for _ in range(max([topic["partitions"], *grown]) - 1)]
        if rng.random() < chance:
            topic["rate"] = curve(rng, topic["rate"], seconds)
        if rng.random() < chance / 2:
            topic["weights"] = rng.choice([listed, {"zipf": rng.choice([0.3, 1.1])}, {"hot": 0.4}])
    return scenario


def long_tailed(rng, mean_ms):
    """Its mean is near `mean_ms`, and its rarest draws are tens or hundreds of times that."""
    return rng.choice(
        [
            {"distribution": "lognormal", "mean": ms(mean_ms), "p99": ms(rng.choice([6, 10]) * mean_ms)},
            {"distribution": "pareto", "mean": ms(mean_ms), "shape": rng.choice([2.7, 3.5])},
            {"distribution": "percentiles", "p50": ms(0.5 * mean_ms), "p99": ms(2 * mean_ms)}
            | {"p99.9": ms(8 * mean_ms), "max": ms(100 * mean_ms)},
        ]
    )


def with_tails(seed, scenario):
    """Gives some scenarios a `batch_cost` with a long tail, where batches can grow to make up for it."""
    rng = random.Random(f"tails {seed}")
    entry = scenario["consumers"]["app"]
    if entry.get("batch", entry["config"].get("max.poll.records")) >= 20 and rng.random() < 0.5:
        entry["batch_cost"] = long_tailed(rng, rng.choice([1, 3, 8]))
    return scenario


def random_scenario(seed, records, most_faults, curves=0.4):
    rng = random.Random(seed)
    seconds, count, brokers = rng.choice([200, 400, 600]), rng.randint(1, 5), rng.choice([1, 3])
    rate = records / seconds * rng.uniform(0.4, 1)
    topic_count = rng.choice([1, 1, 2])
    topics = {
        f"t{number}": {
            "partitions": count * rng.randint(1, 4),
            "rate": round(rate / topic_count, 2),
            "arrivals": rng.choice(["poisson", "poisson", "even"]),
            "backlog": rng.choice([0, 0, records // 10]),
        }
        for number in range(topic_count)
    }
    events = faults(rng, count, seconds, brokers, rng.randint(0, most_faults))
    if rng.random() < 0.2:
        events.append({"at": "61.3s", "do": "add_partitions", "topic": "t0", "partitions": 4 * count + 2})
    entry = consumer_entry(rng, count, 1000 * rng.uniform(0.1, 0.8) * count / rate)
    # Some restarts go back to the classic protocol, so that groups are mixed and migrate both ways.
    for event in events:
        if event["do"] == "start" and "group.protocol" in entry["config"] and rng.random() < 0.4:
            event["set"] = {"config": {"group.protocol": None, "group.remote.assignor": None}}
    scenario = {
        "duration": f"{seconds}s",
        "warmup": rng.choice([0, "60s"]),
        "cluster": {"brokers": brokers, "latency": rng.choice(["0ms", "250us", "1ms", "3ms"])},
        "topics": topics,
        "consumers": {"app": entry},
        "events": events,
    }
    return vary_traffic(random.Random(f"traffic {seed}"), scenario, seconds, curves)


def rdkafka_scenario(seed, records, most_faults, curves=0.4):
    """The same, with librdkafka in place of the Java client."""
    scenario = random_scenario(seed, records, most_faults, curves)
    rng = random.Random(f"librdkafka {seed}")
    entry = scenario["consumers"]["app"]
    config = entry["config"]
    kip848 = "group.protocol" in config
    entry["client"] = "librdkafka-" + rng.choice(RDKAFKA_CLIENTS[-2:] if kip848 else RDKAFKA_CLIENTS)
    entry["batch"] = rng.choice([1, 1, config.pop("max.poll.records")])
    config["topic.metadata.refresh.interval.ms"] = config.pop("metadata.max.age.ms")
    config["max.poll.interval.ms"] = rng.choice([45000 if kip848 else 20000, 50000, 300000])
    config["enable.auto.offset.store"] = rng.random() < 0.5
    if not kip848:
        strategy = config["partition.assignment.strategy"]
        config["partition.assignment.strategy"] = WIRE_NAMES.get(strategy, "cooperative-sticky")
    if rng.random() < 0.2:
        config |= {"queued.min.messages": rng.choice([1, 300]), "fetch.error.backoff.ms": 50}
    if rng.random() < 0.4:
        entry["rebalance_callback"] = False
        entry.pop("on_assigned", None)
        entry.pop("on_revoked", None)
    if entry["commit"] == "sync" and "workers" not in entry and rng.random() < 0.4:
        entry["commit"] = "record"
    # Some restarts bring a Java client, so that groups hold both families.
    java = {"client": "4.3", "batch": None, "rebalance_callback": None}
    java["config"] = {
        name: None for name in config if name.startswith(("topic.", "enable.", "queued.", "fetch.e"))
    }
    if not kip848:
        java["config"]["partition.assignment.strategy"] = (
            "RangeAssignor" if strategy == "StickyAssignor" else strategy
        )
    for event in scenario["events"]:
        if event["do"] == "start" and "set" not in event and rng.random() < 0.3:
            event["set"] = java
    return scenario


SPRING_RELEASES = ["2.7.14", "2.8.11", "2.9.13", "3.1.10", "3.3.10", "3.3.16", "4.0.9"]
ACK_MODES = ["batch", "batch", "record", "time", "count", "count_time", "manual", "manual_immediate"]


def under_spring(rng, entry):
    is_batch = rng.random() < 0.3
    mode = rng.choice([mode for mode in ACK_MODES if not (is_batch and mode == "record")])
    listener = {
        "type": "batch" if is_batch else "single",
        "ack-mode": mode,
        "ack-count": rng.choice([1, 40, 1000]),
        "ack-time": rng.choice([500, 5000]),
        "poll-timeout": rng.choice([300, 5000]),
        "immediate-stop": rng.random() < 0.3,
        "idle-between-polls": rng.choice([0] * 9 + [200]),
    }
    entry["framework"] = "spring-" + rng.choice(SPRING_RELEASES)
    entry["commit"] = rng.choice(["sync"] * 4 + ["async"] + ["auto"] * (mode == "batch"))
    entry["config"] |= {f"spring.kafka.listener.{key}": value for key, value in listener.items()}


def under_connect(rng, entry):
    del entry["commit"]
    entry |= {"framework": "connect", "on_commit": rng.choice([0, "40ms", duration_like(rng, 400)])}
    entry["config"]["offset.flush.interval.ms"] = rng.choice([5000, 20000, 60000])


def framework_scenario(seed, records, most_faults, curves=0.4):
    """As random_scenario, in Spring's container or, for every fourth seed, in a sink task of Connect."""
    scenario = random_scenario(seed, records, most_faults, curves)
    rng = random.Random(f"framework {seed}")
    entry = scenario["consumers"]["app"]
    if entry.pop("workers", None):
        scenario["topics"] = {name: topic | {"backlog": 0} for name, topic in scenario["topics"].items()}
        entry["processing"] = "1ms"
    if entry["client"] in CLIENTS[:4]:
        entry["client"] = "3.9"
    (under_connect if seed % 4 == 3 else under_spring)(rng, entry)
    return scenario


def with_failures(seed, scenario):
    """Has records fail in each of the three ways, in whichever loop the scenario has."""
    rng = random.Random(f"failures {seed}")
    entry = scenario["consumers"]["app"]
    framework = entry.get("framework", "")
    waits = ["sleep", "sleep", "inline"] + ["pause"] * (not "spring" < framework < "spring-2.9")
    if entry["client"].startswith(("sarama", "franz-go", "kafka-go", "kafkajs")):
        waits = ["sleep"]
    entry["retry"] = {
        "attempts": rng.choice([1, 3, 10]),
        "backoff": rng.choice(["1ms", "200ms", "2s"]),
        "multiplier": rng.choice([1, 2]),
        "max_backoff": "20s",
        "wait": rng.choice(waits),
        "exhausted": rng.choice(["skip"] * 5 + ["stop"]),
    }
    if framework.startswith("spring") and entry["retry"]["wait"] == "inline" and rng.random() < 0.5:
        entry["retry"]["exhausted"] = "rethrow"
    if rng.random() < 0.4:
        entry["failure_share"] = rng.choice([2e-5, 3e-4])
    if rng.random() < 0.4:
        scenario["topics"]["t0"]["poison"] = [{"offset": rng.randrange(500), "fails": rng.choice([2, 25])}]
    for _ in range(rng.randint(1, 2)):
        at = round(rng.uniform(1, int(scenario["duration"][:-1]) - 1), 3)
        who = rng.choice(["app", "app-0"])
        scenario["events"].append({"at": f"{at}s", "do": "fail", "who": who, "for": f"{rng.randint(1, 20)}s"})
    return scenario


LIBRARIES = {
    "sarama": (["1.45", "1.62", "1.62"], ["range", "roundrobin", "sticky", "cooperative-sticky"]),
    "franz-go": (["1.22"], ["range", "sticky", "cooperative-sticky", "cooperative-sticky,range"]),
    "kafka-go": (["0.4.51"], ["range", "roundrobin"]),
    "kafkajs": (["2.2"], ["RoundRobinAssigner"]),
    "aiokafka": (["0.15"], ["range", "roundrobin", "sticky", "range,roundrobin"]),
    "kafka-python": (["2.3", "3.0", "3.0"], ["range", "roundrobin", "sticky", "cooperative-sticky"]),
}


def own_ways(rng, library, entry):
    """What only that library has: its handlers, and its ways of committing."""
    config = entry["config"]
    is_auto = entry["commit"] == "auto"
    if library == "franz-go":
        config |= rng.choice([{}, {}, {"BlockRebalanceOnPoll": True}, {"PollRecords": 20}])
        config |= rng.choice([{}, {}, {"AutoCommitMarks": is_auto}, {"GreedyAutoCommit": is_auto}])
        if "workers" not in entry and entry["commit"] != "async" and rng.random() < 0.2:
            entry["handler"] = "per_partition"
    elif library == "kafka-go":
        config |= {"WatchPartitionChanges": True, "MaxWait": rng.choice([500, 10000])}
        config["CommitInterval"] = 1000 if "workers" in entry else rng.choice([0, 0, 1000])
    elif library == "kafkajs":
        config |= rng.choice([{}, {}, {"eachBatch": True}, {"partitionsConsumedConcurrently": 3}])
        config |= rng.choice([{}, {}, {"autoCommitInterval": 500}, {"autoCommitThreshold": 50}])
    elif library in ("aiokafka", "kafka-python"):
        config |= {
            "max_poll_interval_ms": rng.choice([15000, 300000]),
            "max_poll_records": rng.choice([1, 500]),
        }
    if library in ("kafkajs", "aiokafka") and "workers" not in entry and rng.random() < 0.3:
        entry["handler"] = "blocks"


def library_scenario(seed, records, most_faults, curves=0.4):
    """As random_scenario, with each of the libraries for Go, Node and Python in turn."""
    scenario = random_scenario(seed, records, most_faults, curves)
    rng = random.Random(f"library {seed}")
    library = list(LIBRARIES)[seed % len(LIBRARIES)]
    release, assignor = (rng.choice(choices) for choices in LIBRARIES[library])
    entry = scenario["consumers"]["app"]
    config = entry["config"]
    entry["client"] = f"{library}-{release}"
    for name in ("max.poll.records", "max.poll.interval.ms", "group.remote.assignor"):
        config.pop(name, None)
    if library != "franz-go":
        config.pop("group.protocol", None)
    config["partition.assignment.strategy"] = "range" if release in ("1.45", "2.3") else assignor
    if library in ("kafka-go", "kafkajs"):
        for key in ("on_assigned", "on_revoked"):
            entry.pop(key, None)
        config.pop("group.instance.id", None)
    if library in ("sarama", "kafkajs") and entry.pop("workers", None):
        entry["processing"] = "1ms"
    if entry["commit"] == "async" and library not in ("franz-go", "kafka-python"):
        entry["commit"] = "auto"
    own_ways(rng, library, entry)
    for event in scenario["events"]:
        if library != "franz-go":
            event.pop("set", None)
    return scenario
