"""A real run's lag and consumed rate, as a dashboard would have sampled them."""

import bisect
import math
import re
from collections import Counter

from .logs import member_events
from .play import Play
from .scenario import seconds


def lag_table(play: Play) -> str:
    """A row for each second at which the coordinator answered.

    The lag is what was produced less what was committed, over all groups. The rate is that of the second
    before.
    """
    rows = re.findall(r"^committed (\S+) (\d+) (\d+)$", play.host.read("operator.log"), re.MULTILINE)
    committed = {(group, int(second)): int(offsets) for group, second, offsets in rows}
    dues = sorted(r.due / 1e6 for topics in play.groups.values() for r in play.records if r.topic in topics)
    events = (event for member in play.members for event in member_events(member))
    consumed = Counter(math.ceil(event.at) for event in events if event.kind == "processed")
    lines = ["time_s,lag,consumed_per_s"]
    for second in range(math.ceil(seconds(play.scenario["duration"]))):
        keys = [(group, second) for group in play.real_groups.values()]
        if all(key in committed for key in keys):
            lag = bisect.bisect(dues, second) - sum(committed[key] for key in keys)
            lines.append(f"{second},{max(lag, 0)},{consumed[second]}")
    return "".join(f"{line}\n" for line in lines)
