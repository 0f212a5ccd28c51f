"""Puts `tune` beside a coarse full grid on one service of bench/tune, and prints the outcome as JSON.

The grid's winner is its point with the fewest late records among those that keep up. Both answers are then
played on seeds that neither has seen. Run it as `tune_grid.py PROGRAM SERVICE`.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

GRID_SEEDS = 4
JUDGING = ["--seed", "5000", "--runs", "60"]

TIMERS = ["session.timeout.ms=6000,20000,45000", "heartbeat.interval.ms=1000,3000"]
JAVA = [*TIMERS, "partition.assignment.strategy=RangeAssignor,CooperativeStickyAssignor"]
NAMED = [*TIMERS, "partition.assignment.strategy=range,roundrobin,cooperative-sticky"]
STATIC = "group.instance.id=null,{name}"
POLL_INTERVAL = "max.poll.interval.ms=30000,300000"
GRIDS = {
    "java": [
        *JAVA,
        "max.poll.records=10,500",
        "commit=auto,sync",
        "events/0/surge=25%,100%",
        "events/0/unavailable=0,25%",
        "events/0/grace=30s,2m",
    ],
    "spring": [*JAVA, STATIC, POLL_INTERVAL, "max.poll.records=5,20,100,500", "commit=sync,record"],
    "librdkafka": [*NAMED, STATIC, "max.poll.interval.ms=45000,300000,900000", "commit=auto,sync,async"],
    "sarama": [*NAMED, STATIC, "rebalance.timeout.ms=30000,60000,300000", "commit=auto,sync"],
    "autoscaled": [
        *JAVA,
        "max.poll.records=10,500",
        "commit=auto,sync",
        "autoscale/lag_threshold=10,50,200,1000",
        "autoscale/scale_down_window=1m,10m",
    ],
}


def answer_of(*command: str | Path) -> Any:
    done = subprocess.run([*command, "--json"], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return json.loads(done.stdout)


def main(program: str, service: str) -> None:
    scenario = Path(__file__).parent / "tune" / f"{service}.json"
    axes = [word for axis in GRIDS[service] for word in ("--vary", axis)]
    grid = answer_of(program, "sweep", scenario, *axes, "--runs", str(GRID_SEEDS), "--seed", "100")
    assert grid["points_omitted"] == 0
    played = [point for point in grid["points"] if point["verdict"] != "refused"]
    best = min(played, key=lambda point: (-point["share_passing"], point["metrics"]["late"]["mean"]))
    tuned = answer_of(program, "tune", scenario)
    settings = {
        "grid": [f"{key}={value}" for key, value in best["values"].items()],
        "tune": tuned["set"],
        "present": [],
    }
    cases = [word for name, words in settings.items() for word in ("--case", f"{name}: {' '.join(words)}")]
    judged = {
        case["label"]: case for case in answer_of(program, "compare", scenario, *cases, *JUDGING)["cases"]
    }
    outcome = {
        "set": settings,
        "late": {name: case["metrics"]["late"]["mean"] for name, case in judged.items()},
        "excess_at_least": judged["tune"]["differences"]["late"]["low"],
        "grid_runs": GRID_SEEDS * len(played),
        "search_runs": tuned["search"]["runs"],
        "tune_runs": tuned["total_runs"],
    }
    print(json.dumps(outcome))


if __name__ == "__main__":
    main(*sys.argv[1:])
