"""What a scenario says of Spring's listener container: its release, and the settings that are its own."""

from .scenario import LISTENER, Json, commit_mode, seconds

# The last patch of each line. Before 2.8 there is no DefaultErrorHandler.
PATCHES = {"2.8": 11, "2.9": 13, "3.0": 17, "3.1": 10, "3.2": 10, "3.3": 16, "4.0": 9}
STANDARD_LINE = "3.3"
SHUTDOWN_PHASE = "30s"  # Spring Boot's default, and the harness runs no Boot
WORDS = ("type", "ack-count", "immediate-stop")
LENGTHS = ("ack-time", "poll-timeout", "idle-between-polls")
SETTINGS = ("ack-mode", *WORDS, *LENGTHS)


def release_of(spec: Json) -> str:
    named = str(spec["framework"]).removeprefix("spring").removeprefix("-") or STANDARD_LINE
    return f"{named}.{PATCHES[named]}" if named in PATCHES else named


def is_playable(release: str) -> bool:
    return release.rpartition(".")[0] in PATCHES


def listener_settings(spec: Json) -> Json:
    config = spec.get("config", {})
    return {key.removeprefix(LISTENER): value for key, value in config.items() if key.startswith(LISTENER)}


def is_batch_listener(spec: Json) -> bool:
    return str(listener_settings(spec).get("type")).lower() == "batch"


def container_config(spec: Json) -> Json:
    given = listener_settings(spec)
    config: Json = {key: str(given[key]).lower() for key in WORDS if key in given}
    config |= {key: round(seconds(given[key]) * 1000) for key in LENGTHS if key in given}
    if mode := given.get("ack-mode", "record" if commit_mode(spec) == "record" else None):
        config["ack-mode"] = str(mode).upper().replace("-", "_")
    return config
