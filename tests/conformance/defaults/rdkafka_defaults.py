"""Prints `librdkafka RELEASE name=default` for each property. usage: rdkafka_defaults.py LIBRARY RELEASE"""

import ctypes
import sys


def dump(library: ctypes.CDLL, kind: str) -> tuple[ctypes.c_void_p, dict[str, str]]:
    new, read = library[f"{kind}_new"], library[f"{kind}_dump"]
    new.restype, read.restype = ctypes.c_void_p, ctypes.POINTER(ctypes.c_char_p)
    conf, count = ctypes.c_void_p(new()), ctypes.c_size_t()
    words = [word.decode() for word in read(conf, ctypes.byref(count))[: count.value]]
    return conf, dict(zip(words[::2], words[1::2], strict=True))


def main(path: str, release: str) -> None:
    library = ctypes.CDLL(path)
    number = library.rd_kafka_version()
    found = f"{number >> 24}.{number >> 16 & 255}.{number >> 8 & 255}"
    if found != release:
        raise SystemExit(f"{path} is librdkafka {found}, not {release}")
    conf, values = dump(library, "rd_kafka_conf")
    values = dump(library, "rd_kafka_topic_conf")[1] | values
    # A dump leaves out the properties that have no value, but setting one shows that it exists.
    for name in ("group.id", "group.instance.id", "group.remote.assignor"):
        if library.rd_kafka_conf_set(conf, name.encode(), b"x", ctypes.create_string_buffer(1), 1) == 0:
            values[name] = ""
    for name, value in sorted(values.items()):
        if not value.startswith("0x"):  # callbacks
            print(f"librdkafka {release} {name}={value}")


if __name__ == "__main__":
    main(*sys.argv[1:])
