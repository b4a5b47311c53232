"""A small Redis Cluster, and a master with replicas under Sentinels."""

import tempfile
from contextlib import suppress
from pathlib import Path

import redis
from redis.crc import key_slot

from tests.support import needs
from tests.support.servers import DURABLE, Process, RedisServer, eventually, free_port


def urls_of(ports):
    return "redis://" + ",".join(f"127.0.0.1:{port}" for port in ports)


class Cluster:
    def __init__(self, launch, alone=None):
        """If a key is given, the third node has only that key's slot."""
        buses = [free_port() for _ in range(3)]
        options = ("--cluster-enabled", "yes", "--cluster-require-full-coverage", "no", *DURABLE)
        self.nodes = [launch(RedisServer, *options, "--cluster-port", bus) for bus in buses]
        ranges = [(0, 5461), (5462, 10923), (10924, 16383)]
        if alone:
            slot = key_slot(alone.encode())
            ranges = [(0, slot - 1), (slot + 1, 16383), (slot, slot)]
        for slots, node in zip(ranges, self.nodes, strict=True):
            node.client.execute_command("CLUSTER", "ADDSLOTSRANGE", *slots)
            node.client.execute_command(
                "CLUSTER", "MEET", "127.0.0.1", self.nodes[0].port, buses[0]
            )
        eventually(self.is_whole)
        self.url = urls_of(node.port for node in self.nodes)
        self.settings = {"redis_mode": "cluster"}

    def is_whole(self):
        states = [node.client.execute_command("CLUSTER", "INFO") for node in self.nodes]
        return all(b"state:ok" in state and b"slots_ok:16384" in state for state in states)

    def node_of(self, key):
        return self.nodes[self.nodes[0].client.execute_command("CLUSTER", "KEYSLOT", key) // 5462]


class Watched:
    """A master and two replicas."""

    def __init__(self, launch, *options, sentinels=3):
        program = needs.program("redis-server")
        options = (*options, "--repl-diskless-sync-delay", 0)
        master = launch(RedisServer, *options)
        follow = ("--replicaof", "127.0.0.1", master.port)
        self.nodes = [master, *(launch(RedisServer, *options, *follow) for _ in range(2))]
        eventually(self._replicas_follow)
        self.folder, ports = tempfile.TemporaryDirectory(), [free_port() for _ in range(sentinels)]
        for port in ports:
            config = Path(self.folder.name, f"{port}.conf")
            config.write_text(f"sentinel monitor quatro 127.0.0.1 {master.port} 1\n")
            launch(Process, [program, config, "--sentinel", "--bind", "127.0.0.1", "--port", port])
        self._leader = redis.Redis("127.0.0.1", ports[-1], protocol=2, retry=None)
        self.url = urls_of(ports)
        self.settings = {"redis_mode": "sentinel"}
        eventually(self._is_ready)

    def master(self):
        _, port = self._leader.sentinel_get_master_addr_by_name("quatro", return_responses=True)
        return next(node for node in self.nodes if node.port == port)

    def fail_over(self):
        """A planned one. It returns once the old master follows the new one."""
        eventually(self._is_ready, 60)
        old = self.master()
        self._leader.execute_command("SENTINEL", "FAILOVER", "quatro")
        eventually(lambda: self.master() is not old and self._replicas_follow(), 60)

    def _replicas_follow(self):
        with suppress(redis.RedisError):
            return (
                sum(node.client.info().get("master_link_status") == "up" for node in self.nodes)
                == 2
            )

    def _is_ready(self):
        with suppress(redis.RedisError):
            replicas = self._leader.sentinel_slaves("quatro")
            return [(r["flags"], r["master-link-status"]) for r in replicas] == [
                ("slave", "ok")
            ] * 2
