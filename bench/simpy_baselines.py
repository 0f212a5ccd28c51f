"""Two models in SimPy, as baselines. Prints one rate, per second of CPU time.

usage: simpy_baselines.py hold|heartbeats
"""

import random
import sys
import time
from collections.abc import Generator
from typing import Any

import simpy

Process = Generator[Any, Any, None]

PENDING_EVENTS = 1000
MEMBERS = 100
LATENCY_S = 0.001
HEARTBEAT_S = 3.0
SESSION_S = 45.0


def hold() -> float:
    """Events a second: each one sets the next, an exponential time later."""
    env = simpy.Environment()
    rng = random.Random(1)
    fired = 0

    def holder() -> Process:
        nonlocal fired
        while True:
            yield env.timeout(rng.expovariate(1))
            fired += 1

    for _ in range(PENDING_EVENTS):
        env.process(holder())
    began = time.process_time()
    env.run(until=1000)
    return fired / (time.process_time() - began)


def heartbeats() -> float:
    """Simulated seconds a second: members heartbeat to a coordinator that keeps their sessions."""
    env = simpy.Environment()
    requests = simpy.Store(env)
    deadlines = [SESSION_S] * MEMBERS

    def coordinator() -> Process:
        while True:
            number, reply = yield requests.get()
            deadlines[number] = env.now + SESSION_S
            reply.succeed()

    def session(number: int) -> Process:
        while deadlines[number] > env.now:
            yield env.timeout(deadlines[number] - env.now)
        raise AssertionError("a session expired")

    def member(number: int) -> Process:
        while True:
            due = env.now + HEARTBEAT_S
            reply = env.event()
            yield env.timeout(LATENCY_S)
            requests.put((number, reply))
            yield reply
            yield env.timeout(LATENCY_S)
            yield env.timeout(due - env.now)

    env.process(coordinator())
    for number in range(MEMBERS):
        env.process(session(number))
        env.process(member(number))
    simulated_s = 3600
    began = time.process_time()
    env.run(until=simulated_s)
    return simulated_s / (time.process_time() - began)


if __name__ == "__main__":
    print({"hold": hold, "heartbeats": heartbeats}[sys.argv[1]]())
