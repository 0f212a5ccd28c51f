"""A relay between one process and the broker, which notes when each request and each reply passes."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass, field

from live.host import LOOPBACK, Host
from live.relay import Relay


@dataclass
class Call:
    api: int
    sent: float
    answered: float = float("inf")


@dataclass
class Connection:
    opened: float
    calls: dict[bytes, Call] = field(default_factory=dict)  # by correlation id, in the order of sending


async def pass_frames(
    source: asyncio.StreamReader, sink: asyncio.StreamWriter, note: Callable[[bytes], None]
) -> None:
    with contextlib.suppress(OSError, asyncio.IncompleteReadError), contextlib.closing(sink):
        while True:
            size = await source.readexactly(4)
            frame = await source.readexactly(int.from_bytes(size, "big"))
            note(frame)
            sink.write(size + frame)


class Tap(Relay):
    def __init__(self, host: Host) -> None:
        super().__init__(host, brokers=1)
        self.connections: list[Connection] = []

    async def listen(self, broker: int) -> None:
        async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            connection = Connection(self.host.now())
            self.connections.append(connection)

            def note_request(frame: bytes) -> None:
                connection.calls[frame[4:8]] = Call(int.from_bytes(frame[:2], "big"), self.host.now())

            def note_reply(frame: bytes) -> None:
                connection.calls[frame[:4]].answered = self.host.now()

            with contextlib.suppress(OSError, asyncio.CancelledError):
                far_reader, far_writer = await asyncio.open_connection(LOOPBACK, self.broker_ports[broker])
                await asyncio.gather(
                    pass_frames(reader, far_writer, note_request), pass_frames(far_reader, writer, note_reply)
                )

        self.host.servers.append(await asyncio.start_server(connect, LOOPBACK, self.front_ports[broker]))

    def calls(self) -> list[Call]:
        return sorted((c for each in self.connections for c in each.calls.values()), key=lambda c: c.sent)
