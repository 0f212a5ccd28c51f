"""reported.json: what real releases said. A setting lists the releases at which its default changed; null
means that it was gone."""

import json
from pathlib import Path

FILE = Path(__file__).resolve().with_name("reported.json")

Reports = dict[str, dict[str, str]]  # by release, in rising order; then by setting


def changes_of(name: str, reports: Reports) -> dict[str, str | None]:
    changes: dict[str, str | None] = {}
    last = None
    for release, report in reports.items():
        if report.get(name) != last:
            changes[release] = last = report.get(name)
    return changes


def save(families: dict[str, Reports]) -> None:
    """A line for each setting, so that a diff shows what a new release changed."""
    parts = []
    for family, reports in families.items():
        names = sorted({name for report in reports.values() for name in report})
        rows = ",\n".join(f'   "{name}": {json.dumps(changes_of(name, reports))}' for name in names)
        releases = json.dumps(list(reports))
        parts.append(f' "{family}": {{\n  "releases": {releases},\n  "settings": {{\n{rows}\n  }}\n }}')
    FILE.write_text("{\n" + ",\n".join(parts) + "\n}\n")


def load() -> dict[str, Reports]:
    families: dict[str, Reports] = {}
    for family, saved in json.loads(FILE.read_text()).items():
        families[family] = {}
        values: dict[str, str | None] = {}
        for release in saved["releases"]:
            values |= {
                name: changes[release] for name, changes in saved["settings"].items() if release in changes
            }
            families[family][release] = {name: value for name, value in values.items() if value is not None}
    return families
