"""A TCP relay on loopback, between one process and the brokers, that can hold traffic up or delay it."""

import asyncio
import contextlib

from .host import LOOPBACK, Host


class Relay:
    def __init__(self, host: Host, brokers: int) -> None:
        self.host = host
        self.front_ports = [host.free_port() for _ in range(brokers)]
        self.broker_ports = [host.free_port() for _ in range(brokers)]
        self.cut_until = float("-inf")
        self.slow_until = float("-inf")
        self.latency = 0.0

    def delay(self) -> float:
        return self.latency if self.host.now() < self.slow_until else 0

    async def listen(self, broker: int) -> None:
        """The kernel accepts a connection at once, so its first bytes wait for the handshake's round trip."""

        async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            with contextlib.suppress(OSError, asyncio.CancelledError), contextlib.closing(writer):
                opened = self.host.now() + 2 * self.delay()
                far_reader, far_writer = await asyncio.open_connection(LOOPBACK, self.broker_ports[broker])
                await asyncio.gather(
                    self.carry(reader, far_writer, opened), self.carry(far_reader, writer, opened)
                )

        self.host.servers.append(await asyncio.start_server(connect, LOOPBACK, self.front_ports[broker]))

    async def carry(self, source: asyncio.StreamReader, sink: asyncio.StreamWriter, opened: float) -> None:
        """The end of the stream travels like its data."""
        in_flight: asyncio.Queue[tuple[float, bytes]] = asyncio.Queue()

        async def receive() -> None:
            data = b"."
            while data:
                try:
                    data = await source.read(1 << 16)
                except OSError:
                    data = b""
                in_flight.put_nowait((max(self.host.now(), opened) + self.delay(), data))

        async def deliver() -> None:
            data = b"."
            while data:
                due, data = await in_flight.get()
                while self.host.now() < max(due, self.cut_until):
                    await self.host.until(max(due, self.cut_until))
                if not sink.is_closing():
                    sink.write(data)
            sink.close()

        await asyncio.gather(receive(), deliver())
