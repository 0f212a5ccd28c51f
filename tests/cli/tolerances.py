"""How far fast-forward may be from --exact, as docs/performance.md states it."""

import statistics

# Of so many runs, those of this rank from either end are a 97% interval for their median.
FEW, MANY = 6, 29
RANKS = {FEW: 1, MANY: 9}
TOLERANCES = {
    "rebalances": 0,
    "session_expiries": 0,
    "poll_timeouts": 0,
    "processed": 0.01,
    "given_up": 0.1,
    "duplicates": 0.1,
    "unowned_partition_s": 0.1,
    "commit_stall_max_s": 0.1,
    "latency_p50_s": 0.1,
    "latency_p99_s": 0.1,
    "latency_max_s": 0.25,
    "lag_max": 0.25,
}


def agrees(metric, fast, exact):
    reference = sorted(run["metrics"][metric] or 0 for run in exact)
    middle, rank = statistics.median(reference), RANKS.get(len(exact))
    value = statistics.median(run["metrics"][metric] or 0 for run in fast)
    slack = max(TOLERANCES[metric] * middle, metric == "commit_stall_max_s")  # a skip's commits never stall
    return (
        abs(value - middle) <= slack or rank is not None and reference[rank - 1] <= value <= reference[-rank]
    )
