"""Replaces pods as Kubernetes does. It shares no code with the simulator's controller."""

import asyncio
import math
from collections.abc import Callable
from dataclasses import dataclass

from .host import Host
from .member import Member
from .scenario import Json, seconds


def pods_of(amount: str | int, replicas: int, rounding: Callable[[float], int]) -> int:
    text = str(amount)
    return rounding(float(text[:-1]) * replicas / 100) if text.endswith("%") else int(text)


@dataclass
class Deploy:
    host: Host
    event: Json
    old: dict[str, Member | None]  # by the name of its slot
    launch: Callable[[str], Member]

    def length(self, key: str, default: str = "0s") -> float:
        return seconds(self.event.get(key, default))

    async def terminate(self, slot: str) -> None:
        member = self.old[slot]
        if member is None:
            return
        if self.event.get("shutdown") != "kill":
            member.stop()
            deadline = self.host.now() + self.length("grace", "30s")
            while member.is_running() and not member.has_closed() and self.host.now() < deadline:
                await asyncio.sleep(0.02)
        member.crash()

    async def create(self, slot: str) -> None:
        """Returns when the new pod is available, which one that has failed never is."""
        await asyncio.sleep(self.length("startup"))
        member = self.launch(slot)
        await asyncio.sleep(self.length("ready"))
        if not member.is_running():
            await asyncio.Event().wait()

    async def run(self) -> None:
        strategy = self.event.get("strategy", "rolling")
        if strategy == "statefulset":
            for slot in reversed(self.old):
                await self.terminate(slot)
                await self.create(slot)
        elif strategy == "recreate":
            await asyncio.gather(*map(self.terminate, self.old))
            await asyncio.gather(*map(self.create, self.old))
        else:
            await self.roll()

    async def roll(self) -> None:
        replicas = len(self.old)
        surge = pods_of(self.event.get("surge", "25%"), replicas, math.ceil)
        unavailable = pods_of(self.event.get("unavailable", "25%"), replicas, math.floor) or int(surge == 0)
        staying, unborn = list(self.old), list(self.old)
        starting: set[asyncio.Task[None]] = set()
        while staying or unborn:
            available = len(staying) + replicas - len(unborn) - len(starting)
            if unborn and available + len(starting) < replicas + surge:
                starting.add(self.host.background(self.create(unborn.pop(0))))
            elif staying and available > replicas - unavailable:
                self.host.background(self.terminate(staying.pop(0)))
            else:
                _, starting = await asyncio.wait(starting, return_when=asyncio.FIRST_COMPLETED)
