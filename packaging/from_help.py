"""Fill in the man page or the bash completion from what the program says of itself.

usage: from_help.py PROGRAM TEMPLATE OUTPUT DATADIR
"""

import json
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Flag:
    short: str
    name: str
    value: str
    help: str


@dataclass
class Command:
    name: str
    operands: str
    summary: str
    flags: list[Flag]
    example: str


def ask(program: str, *arguments: str) -> str:
    return subprocess.run([program, *arguments], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def read_command(program: str, name: str) -> Command:
    text = ask(program, name, "--help")
    usage, summary = text.split("\n\n")[:2]
    options, example = text.split("Example:\n")
    flags = re.findall(r"^  (?:(-\w), )?(--[\w-]+)(?:=(.+?))?  +(.+)$", options, re.MULTILINE)
    operands = usage.partition("]")[2].strip()
    return Command(name, operands, summary, [Flag(*flag) for flag in flags], example.strip())


def read_metrics(program: str) -> list[str]:
    return list(json.loads(ask(program, "schema"))["definitions"]["expect"]["properties"])


def read_keys(program: str) -> list[str]:
    """Those that --set takes bare. A setting that is not modelled has no type."""
    schema = json.loads(ask(program, "schema"))
    top, parts = schema["properties"], schema["definitions"]
    keys = {"duration", "warmup"}
    for part in (top["cluster"], top["topics"]["additionalProperties"], parts["consumer"]):
        keys |= part["properties"].keys() - {"config"}
    for side in ("java", "librdkafka", "broker"):
        keys |= {name for name, setting in parts[f"{side}_config"]["properties"].items() if "type" in setting}
    return sorted(keys)


def roff(text: str) -> str:
    """Dashes and quotes stay ASCII, so that what is copied from the page works."""
    escapes = {"\\": r"\e", "-": r"\-", "'": r"\(aq", '"': r"\(dq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha"}
    return re.sub(r"(?m)^\.", r"\\&.", "".join(escapes.get(letter, letter) for letter in text))


def roff_command(command: Command) -> str:
    lines = [f'.SS "{roff(f"{command.name} {command.operands}".strip())}"', roff(command.summary)]
    for flag in command.flags:
        if flag.name != "--help":
            names = ", ".join(rf"\fB{roff(name)}\fR" for name in (flag.short, flag.name) if name)
            lines += [".TP", names + (rf" \fI{roff(flag.value)}\fR" if flag.value else ""), roff(flag.help)]
    lines += [".PP", "Example:"]
    for line in command.example.splitlines():
        lines += [".IP", rf"\fB{roff(line.strip())}\fR"]
    return "\n".join(lines)


def man_parts(program: str, overview: str, commands: list[Command]) -> dict[str, str]:
    [(notes, statuses)] = re.findall(r"(?s)--version\n\n(.*?)\s+Exit status: (.*?)\.\n", overview)
    synopsis = [rf"\fBrebalsim {c.name}\fR [\fIOPTION\fR...] \fI{roff(c.operands)}\fR" for c in commands]
    return {
        "VERSION": ask(program, "--version").split()[-1],
        "SYNOPSIS": "\n.br\n".join(
            [*synopsis, r"\fBrebalsim\fR [\fICOMMAND\fR] \fB\-\-help\fR", r"\fBrebalsim \-\-version\fR"]
        ),
        "NOTES": roff(notes),
        "COMMANDS": "\n".join(roff_command(command) for command in commands),
        "METRICS": ",\n".join(read_metrics(program)) + ".",
        "STATUSES": "\n".join(
            f".TP\n.B {status[0]}\n{roff(status[2:])}" for status in re.split(r",\s(?=\d )", statuses)
        ),
    }


def completion_parts(program: str, commands: list[Command]) -> dict[str, str]:
    syntax = []
    for command in commands:
        syntax.append(f"{command.name} {command.operands.strip('[]')}")
        for flag in command.flags:
            value = flag.value.strip("'")
            syntax.append(f"{command.name} {flag.name}" + (f"={value}" if value else ""))
    scenarios = json.loads(ask(program, "list", "--json"))["scenarios"]
    return {
        "COMMANDS": " ".join(command.name for command in commands),
        "SYNTAX": "\n".join(syntax),
        "SCENARIOS": " ".join(scenario["name"] for scenario in scenarios),
        "METRICS": " ".join(read_metrics(program)),
        "KEYS": " ".join(read_keys(program)),
    }


def main() -> None:
    program, template, output, datadir = sys.argv[1:]
    program = str(Path(program).resolve())
    overview = ask(program, "--help")
    names = re.findall(r"^  rebalsim ([a-z]+) ", overview.partition("Usage:")[0], re.MULTILINE)
    commands = [read_command(program, name) for name in names]
    if output.endswith(".1"):
        parts = man_parts(program, overview, commands) | {"DATADIR": roff(datadir)}
    else:
        parts = completion_parts(program, commands)
    text = re.sub(r"@([A-Z]+)@", lambda found: parts[found[1]], Path(template).read_text(encoding="utf-8"))
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
