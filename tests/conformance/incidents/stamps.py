"""Cuts a log that the harness's programs wrote into entries, each with its time."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime

STAMP = re.compile(
    r"^(?:%\d\|(?P<epoch>[\d.]+)\||(?:\[sarama\] |\{.*?\"timestamp\":\")?"
    r"(?P<date>\d{4}[-/]\d\d[-/]\d\d)[T ](?P<time>[\d:]{8}[.,]\d+))",
    re.MULTILINE,
)


def time_of(stamp: re.Match[str]) -> float:
    if stamp["epoch"]:
        return float(stamp["epoch"])
    written = f"{stamp['date'].replace('/', '-')}T{stamp['time']}"
    return datetime.fromisoformat(written).replace(tzinfo=UTC).timestamp()


def entries(log: str) -> Iterator[tuple[float, str]]:
    """Lines without a time, such as those of a stack trace, belong to the entry before."""
    stamps = list(STAMP.finditer(log))
    for stamp, end in zip(stamps, [*(each.start() for each in stamps[1:]), len(log)], strict=False):
        yield time_of(stamp), log[stamp.start() : end]
