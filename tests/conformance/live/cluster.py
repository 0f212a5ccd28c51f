"""A KRaft cluster on loopback, with its replicas placed as the simulator places them."""

import asyncio
import subprocess

from . import releases
from .host import LOOPBACK, Host, processor_time, tell
from .relay import Relay
from .scenario import Json, property_text, seconds

OFFSETS_TOPIC = "__consumer_offsets"
CLUSTER_ID = "cmViYWxzaW0tY29uZm9ybQ"
CONTROLLER_ID = 100
SERVING = "Kafka Server started"


def java_hash(text: str) -> int:
    value = 0
    for character in text:
        value = (31 * value + ord(character)) % 2**32
    return value - 2**32 if value >= 2**31 else value


class Cluster:
    def __init__(self, host: Host, spec: Json, disturbed: bool) -> None:
        self.host = host
        self.release: str = spec["version"]
        self.size: int = spec.get("brokers", 1)
        self.config = {key: property_text(key, value) for key, value in spec.get("config", {}).items()}
        self.offsets_partitions = int(self.config.get("offsets.topic.num.partitions", 50))
        self.offsets_replicas = min(self.size, int(self.config.get("offsets.topic.replication.factor", 3)))
        self.controller = CONTROLLER_ID if disturbed or self.size > 1 else 0
        self.controller_port = host.free_port()
        self.ports = [host.free_port() for _ in range(self.size)]
        self.relays: list[Relay] = []
        self.nodes: dict[int, subprocess.Popen[bytes]] = {}
        self.down: set[int] = set()
        self.boot_time = 0.0
        self.served_at: list[float] = []
        self.orders = asyncio.Lock()

    def new_relay(self, host: Host) -> Relay:
        """Each has a listener of its own, so that the brokers send its process back through it."""
        self.relays.append(Relay(host, self.size))
        return self.relays[-1]

    def servers(self, relay: Relay | None = None) -> str:
        return ",".join(f"{LOOPBACK}:{port}" for port in (relay.front_ports if relay else self.ports))

    def properties(self, node: int) -> dict[str, object]:
        bound, advertised, roles = {}, {}, []
        if node < self.size:
            roles.append("broker")
            bound["DIRECT"] = advertised["DIRECT"] = self.ports[node]
            for number, relay in enumerate(self.relays):
                bound[f"RELAY{number}"] = relay.broker_ports[node]
                advertised[f"RELAY{number}"] = relay.front_ports[node]
        if node == self.controller:
            roles.append("controller")
            bound["CONTROLLER"] = advertised["CONTROLLER"] = self.controller_port
        names = sorted({"DIRECT", "CONTROLLER", *bound})
        return {
            "broker.heartbeat.interval.ms": 250,  # a crash is then noticed a whole session after it
            "num.network.threads": 2,
            "log.index.size.max.bytes": 1 << 16,
            "log.cleaner.dedupe.buffer.size": 1 << 21,
            **self.config,
            "node.id": node,
            "process.roles": ",".join(roles),
            "controller.quorum.voters": f"{self.controller}@{LOOPBACK}:{self.controller_port}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "DIRECT",
            "listeners": ",".join(f"{name}://{LOOPBACK}:{port}" for name, port in bound.items()),
            "advertised.listeners": ",".join(f"{n}://{LOOPBACK}:{port}" for n, port in advertised.items()),
            "listener.security.protocol.map": ",".join(f"{name}:PLAINTEXT" for name in names),
            "log.dirs": f"node-{node}-data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": self.offsets_replicas,
        }

    async def install(self, node: int) -> None:
        file = f"node-{node}.properties"
        (self.host.folder / file).write_text("".join(f"{k}={v}\n" for k, v in self.properties(node).items()))
        tool = ["kafka.tools.StorageTool", "format", "--cluster-id", CLUSTER_ID, "--config", file]
        process = self.host.spawn(f"format-{node}", [*releases.broker_command(self.release), *tool])
        await self.host.wait_for(f"format-{node}", process, lambda: process.poll() == 0)

    async def boot(self, node: int) -> None:
        name = f"node-{node}"
        command = [*releases.broker_command(self.release), "kafka.Kafka", f"{name}.properties"]
        self.nodes[node] = self.host.spawn(name, command)
        if self.host.zero:
            self.host.put_first()
        before = self.host.read(f"{name}.log").count(SERVING)
        await self.host.wait_for(
            name, self.nodes[node], lambda: self.host.read(f"{name}.log").count(SERVING) > before
        )

    async def start(self) -> None:
        for relay in self.relays:
            for broker in range(self.size):
                await relay.listen(broker)
        nodes = {self.controller, *range(self.size)}
        await asyncio.gather(*map(self.install, nodes))
        await asyncio.gather(*map(self.boot, nodes))
        self.boot_time = processor_time(self.nodes[0])
        command = [*releases.broker_command(self.release), "Operator", self.servers()]
        self.operator = self.host.spawn("operator", command)
        await self.order(
            "create", OFFSETS_TOPIC, self.placement(range(self.offsets_partitions), self.offsets_replicas)
        )

    async def order(self, *words: object) -> str:
        async with self.orders:
            answered = self.host.read("operator.out").count("\n")
            tell(self.operator, " ".join(map(str, words)))
            await self.host.wait_for(
                "operator", self.operator, lambda: self.host.read("operator.out").count("\n") > answered
            )
            return self.host.read("operator.out").splitlines()[-1]

    def placement(self, partitions: range, replicas: int) -> str:
        copies = range(min(replicas, self.size))
        return ";".join(",".join(str((first + n) % self.size) for n in copies) for first in partitions)

    def offsets_partition(self, group: str) -> int:
        return abs(java_hash(group)) % 2**31 % self.offsets_partitions

    async def play(self, events: list[Json]) -> None:
        """A broker is launched ahead of its `broker_start`, and `served_at` keeps when it really served."""
        for event in events:
            at, broker = seconds(event["at"]), event.get("broker")
            if broker == "coordinator" and event["do"] != "broker_start":
                await self.host.until(at - 1)
                broker = await self.order("leader", OFFSETS_TOPIC, self.offsets_partition(event["group"]))
            if event["do"] == "broker_start":
                await self.host.until(at - self.boot_time)
                await self.restart(self.down & {broker} if isinstance(broker, int) else set(self.down))
                continue
            await self.host.until(at)
            if event["do"] == "elect_leaders":
                await self.order("elect")
            elif broker is not None and int(broker) in self.nodes:
                node = self.nodes[int(broker)]
                (node.kill if event["do"] == "broker_crash" else node.terminate)()
                self.down.add(int(broker))

    async def restart(self, brokers: set[int]) -> None:
        self.down -= brokers
        while any(self.nodes[broker].poll() is None for broker in brokers):
            await asyncio.sleep(0.1)
        await asyncio.gather(*map(self.boot, brokers))
        self.served_at.append(round(self.host.now(), 1))

    def check_alive(self) -> None:
        expected = {f"node-{node}": process for node, process in self.nodes.items() if node not in self.down}
        for name, process in {"operator": self.operator, **expected}.items():
            if process.poll() is not None:
                raise self.host.failure(name, "ended")
