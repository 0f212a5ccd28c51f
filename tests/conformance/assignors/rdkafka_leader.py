"""Runs the assignors of the librdkafka whose path is given: a case on each line of standard input, its result
on a line of standard output.

The library does not export its assignors. So each case starts a real consumer, and plays its coordinator on
loopback: it makes the consumer the leader of the case's members, and reads the result from its SyncGroup.
"""

import ctypes
import io
import os
import resource
import selectors
import signal
import socket
import struct
import sys
from collections import deque
from collections.abc import Iterable

from assignors.group import Group, Joiner, Partition

METADATA, FIND_COORDINATOR, JOIN_GROUP, SYNC_GROUP, API_VERSIONS = 3, 10, 11, 14, 18
# The newest version of each request. It is the oldest that will do, and a consumer must see them all.
NEWEST = {
    1: 4,
    2: 0,
    METADATA: 1,
    8: 2,
    9: 1,
    FIND_COORDINATOR: 0,
    JOIN_GROUP: 5,
    12: 0,
    13: 0,
    SYNC_GROUP: 0,
}
UNSUPPORTED_VERSION = 35
PATIENCE_S = 1  # of CPU time
WAIT_S = 120
AT_ONCE = 50  # a consumer spends most of its start waiting
CONSUMER, NODE = 1, 1


def int16(number: int) -> bytes:
    return struct.pack(">h", number)


def int32(number: int) -> bytes:
    return struct.pack(">i", number)


def string(text: str | None) -> bytes:
    return int16(-1) if text is None else int16(len(text)) + text.encode()


def sized(data: bytes) -> bytes:
    return int32(len(data)) + data


def array(items: Iterable[bytes]) -> bytes:
    listed = list(items)
    return int32(len(listed)) + b"".join(listed)


class Request(io.BytesIO):
    def number(self, size: int) -> int:
        return int.from_bytes(self.read(size), "big", signed=True)

    def string(self) -> str:
        return self.read(max(self.number(2), 0)).decode()

    def items(self) -> range:
        return range(self.number(4))


def subscription(member: Joiner) -> bytes:
    claims = member.claims or []
    owned = (
        string(topic) + array(int32(number) for name, number in claims if name == topic)
        for topic in dict(claims)
    )
    return int16(2) + array(map(string, member.topics)) + sized(b"") + array(owned) + int32(member.generation)


def joined_reply(group: Group, version: int) -> bytes:
    members = (
        string(member.id) + string(member.instance_id) * (version >= 5) + sized(subscription(member))
        for member in group.members
    )
    leader = string(group.members[0].id)
    return (
        int32(0) * (version >= 2) + int16(0) + int32(1) + string(group.assignor) + leader * 2 + array(members)
    )


def metadata_reply(group: Group, request: Request, broker: bytes) -> bytes:
    def topic(name: str) -> bytes:
        held = int32(NODE) + array([int32(NODE)]) * 2
        partitions = (int16(0) + int32(number) + held for number in range(group.sizes[name]))
        return int16(0) + string(name) + b"\0" + array(partitions)

    asked = [request.string() for _ in request.items()]
    return array([broker + string(None)]) + int32(NODE) + array(map(topic, asked))


def reply_to(group: Group, api: int, version: int, request: Request, broker: bytes) -> bytes:
    if api == API_VERSIONS:
        versions = (int16(key) + int16(0) + int16(newest) for key, newest in NEWEST.items())
        return int16(UNSUPPORTED_VERSION) + array([]) if version > 0 else int16(0) + array(versions)
    if api == METADATA:
        return metadata_reply(group, request, broker)
    if api == FIND_COORDINATOR:
        return int16(0) + broker
    assert api == JOIN_GROUP, api
    return joined_reply(group, version)


def read_plan(request: Request) -> dict[str, list[Partition]]:
    _group, _generation, _leader = request.string(), request.number(4), request.string()
    plan: dict[str, list[Partition]] = {}
    for _ in request.items():
        share = plan[request.string()] = []
        assignment = Request(request.read(request.number(4))[2:])
        for _ in assignment.items():
            topic = assignment.string()
            share += [(topic, assignment.number(4)) for _ in assignment.items()]
    return plan


def coordinate(group: Group, listener: socket.socket) -> str:
    host, port = listener.getsockname()
    broker = int32(NODE) + string(host) + int32(port)
    selector = selectors.DefaultSelector()
    selector.register(listener, selectors.EVENT_READ)
    while ready := selector.select(WAIT_S):
        connection = ready[0][0].fileobj
        assert isinstance(connection, socket.socket)
        if connection is listener:
            selector.register(listener.accept()[0], selectors.EVENT_READ)
            continue
        try:
            size = int.from_bytes(connection.recv(4, socket.MSG_WAITALL), "big")
            if size == 0:
                raise ConnectionError
            request = Request(connection.recv(size, socket.MSG_WAITALL))
            api, version, serial, _client = (
                request.number(2),
                request.number(2),
                request.read(4),
                request.string(),
            )
            if api == SYNC_GROUP:
                return group.result(read_plan(request))
            connection.sendall(sized(serial + reply_to(group, api, version, request, broker)))
        except ConnectionError:  # newer releases drop their connection to the bootstrap broker
            selector.unregister(connection)
    raise TimeoutError("the consumer sends no SyncGroup")


def start_consumer(library: ctypes.CDLL, group: Group, port: int) -> None:
    for maker in (library.rd_kafka_conf_new, library.rd_kafka_new, library.rd_kafka_topic_partition_list_new):
        maker.restype = ctypes.c_void_p
    settings = {
        "bootstrap.servers": f"127.0.0.1:{port}",
        "group.id": "g",
        "partition.assignment.strategy": group.assignor,
        "log_level": "0",
    }
    config = ctypes.c_void_p(library.rd_kafka_conf_new())
    for key, value in settings.items():
        assert library.rd_kafka_conf_set(config, key.encode(), value.encode(), None, 0) == 0, key
    consumer = ctypes.c_void_p(library.rd_kafka_new(CONSUMER, config, None, 0))
    topics = ctypes.c_void_p(library.rd_kafka_topic_partition_list_new(1))
    for topic in group.members[0].topics:
        library.rd_kafka_topic_partition_list_add(topics, topic.encode(), -1)
    assert library.rd_kafka_subscribe(consumer, topics) == 0


def begin(library: ctypes.CDLL, case: str) -> tuple[int, int]:
    """Each case has a process of its own, because the library may crash or never finish."""
    reader, writer = os.pipe()
    if child := os.fork():
        os.close(writer)
        return child, reader
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE_S, PATIENCE_S))
    group, listener = Group(case), socket.create_server(("127.0.0.1", 0))
    start_consumer(library, group, listener.getsockname()[1])
    os.write(writer, coordinate(group, listener).encode())
    os._exit(0)


def finish(child: int, reader: int) -> str:
    with open(reader) as pipe:
        result = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    return {0: result, -signal.SIGKILL: "hangs", -signal.SIGABRT: "crashes", -signal.SIGSEGV: "crashes"}[
        status
    ]


def main() -> None:
    library = ctypes.CDLL(sys.argv[1])
    running: deque[tuple[int, int]] = deque()
    for case in sys.stdin.readlines():
        running.append(begin(library, case))
        if len(running) == AT_ONCE:
            print(finish(*running.popleft()), flush=True)
    for child, reader in running:
        print(finish(child, reader), flush=True)


if __name__ == "__main__":
    main()
