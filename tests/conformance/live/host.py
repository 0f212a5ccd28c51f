"""What a run takes from this machine: processes, ports, a folder and a clock. All of it is given back."""

import asyncio
import contextlib
import copy
import os
import random
import socket
import subprocess
import time
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

LOOPBACK = "127.0.0.1"
PORTS = range(15000, 32000)  # below those of outgoing connections, which could take a stopped broker's
PATIENCE = 300.0
PRIORITY = -12


class Failed(Exception):
    """Real Kafka did not come up, or a part of the harness died."""


class Host:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.zero = 0.0  # the wall time of time 0
        self.processes: list[subprocess.Popen[bytes]] = []
        self.tasks: list[asyncio.Task[None]] = []
        self.servers: list[asyncio.Server] = []
        self.ports = random.sample(PORTS, 2000)

    def with_own_clock(self) -> "Host":
        """The same processes, tasks and ports, with a time 0 that can be set apart."""
        return copy.copy(self)

    def now(self) -> float:
        return time.time() - self.zero

    async def until(self, moment: float) -> None:
        await asyncio.sleep(moment - self.now())

    def free_port(self) -> int:
        while True:
            port = self.ports.pop()
            with socket.socket() as probe, contextlib.suppress(OSError):
                probe.bind((LOOPBACK, port))
                return port

    def spawn(self, name: str, command: list[str]) -> subprocess.Popen[bytes]:
        """In a session of its own, for a full share of the processors. It dies if the harness is killed."""
        with (self.folder / f"{name}.out").open("ab") as out, (self.folder / f"{name}.log").open("ab") as log:
            process = subprocess.Popen(
                ["setpriv", "--pdeathsig", "KILL", *command],
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=log,
                bufsize=0,
                cwd=self.folder,
                env={**os.environ, "TMPDIR": str(self.folder), "TZ": "UTC"},
                start_new_session=True,
            )
        self.processes.append(process)
        return process

    def put_first(self) -> None:
        """Where it is allowed, other work on the machine then delays a run less."""
        living = [process.pid for process in self.processes if process.poll() is None]
        own_session = [os.getpid()] if os.getsid(0) == os.getpid() else []
        for pid in own_session + living:
            with contextlib.suppress(OSError):
                Path(f"/proc/{pid}/autogroup").write_text(str(PRIORITY))

    def read(self, file_name: str) -> str:
        return (self.folder / file_name).read_text(errors="replace")

    def failure(self, name: str, what: str) -> Failed:
        return Failed("\n".join([f"{name} {what}:", *self.read(f"{name}.log").splitlines()[-25:]]))

    async def wait_for(self, name: str, process: subprocess.Popen[bytes], done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not done():
            if (process.poll() is not None and not done()) or time.monotonic() > deadline:
                raise self.failure(name, "hangs" if process.poll() is None else "ended")
            await asyncio.sleep(0.1)

    def background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self.tasks.append(asyncio.create_task(work))
        return self.tasks[-1]

    def raise_background_errors(self) -> None:
        for task in self.tasks:
            if task.done():
                task.result()

    def release(self) -> None:
        for server in self.servers:
            server.close()
        for task in self.tasks:
            task.cancel()
        for process in self.processes:
            process.kill()
        while self.processes:
            self.processes.pop().communicate()


def tell(process: subprocess.Popen[bytes], *lines: str) -> None:
    assert process.stdin
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write("".join(f"{line}\n" for line in lines).encode())


def processor_time(process: subprocess.Popen[bytes]) -> float:
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
