"""A small Redis Cluster, and a master with replicas under Sentinels."""

import signal
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import redis
from redis.crc import key_slot

from tests.support import needs
from tests.support.servers import DURABLE, Process, RedisServer, eventually, free_port

LAG_SECONDS = 1.5
BALLAST_BYTES = 40_000_000  # more than the kernel buffers between two sockets


def urls_of(ports):
    return "redis://" + ",".join(f"127.0.0.1:{port}" for port in ports)


def kill_ahead_of(replicas, master, key, outage=0):
    """Kills a master whose last writes have reached no replica. `key` is a spare one of its own.

    The replicas stall one after another, so only the last is fresh. A frozen process's socket still
    takes data, so ballast fills it, and what follows stays in the master's memory.
    """
    for replica in replicas:
        replica.signal_all(signal.SIGSTOP)
        master.client.set(key, bytes(BALLAST_BYTES), px=1)
        time.sleep(LAG_SECONDS)
    master.kill()
    time.sleep(outage)
    for replica in replicas:
        replica.signal_all(signal.SIGCONT)


def is_master(node):
    return node.client.info("replication")["role"] == "master"


def follows(replica, master):
    with suppress(redis.RedisError):
        state = replica.client.info("replication")
        return (state.get("master_port"), state.get("master_link_status")) == (master.port, "up")


class Cluster:
    OPTIONS = ("--cluster-enabled", "yes", "--cluster-require-full-coverage", "no", *DURABLE)

    def __init__(self, launch, alone=None):
        """If a key is given, the third node has only that key's slot."""
        self._buses = buses = [free_port() for _ in range(3)]
        self.nodes = [launch(RedisServer, *self.OPTIONS, "--cluster-port", bus) for bus in buses]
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


class ReplicatedCluster(Cluster):
    """Each of the `nodes` is a master, and has the one of `replicas` in the same place."""

    OPTIONS = (
        *Cluster.OPTIONS,
        *("--cluster-node-timeout", 3000, "--cluster-replica-validity-factor", 0),
        *("--repl-diskless-sync-delay", 0),
    )

    def __init__(self, launch):
        super().__init__(launch)
        self.replicas = [
            launch(RedisServer, *self.OPTIONS, "--cluster-port", free_port()) for _ in self.nodes
        ]
        for master, bus, replica in zip(self.nodes, self._buses, self.replicas, strict=True):
            command = replica.client.execute_command
            master_id = master.client.execute_command("CLUSTER", "MYID")
            command("CLUSTER", "MEET", "127.0.0.1", master.port, bus)
            eventually(lambda: master_id in command("CLUSTER", "NODES"))  # noqa: B023 - called at once
            command("CLUSTER", "REPLICATE", master_id)
        eventually(self._is_ready, 60)
        self.url = urls_of(node.port for node in (*self.nodes, *self.replicas))

    def crash(self, key, outage=0):
        """An unplanned failover of this key's shard. It returns once the old master follows."""
        shard = self.nodes.index(self.node_of(key))
        old, new = self.nodes[shard], self.replicas[shard]
        tag = key.partition("{")[2].partition("}")[0] or key
        kill_ahead_of([new], old, f"ballast:{{{tag}}}", outage)
        eventually(lambda: is_master(new), 60)
        self.nodes[shard], self.replicas[shard] = new, old
        old.start()
        eventually(self._is_ready, 60)

    def _is_ready(self):
        """A master votes only for a replica that it knows as one."""
        views = [node.client.execute_command("CLUSTER", "NODES") for node in self.nodes]
        return (
            all(view.count(b"slave ") == len(self.replicas) for view in views)
            and all(map(follows, self.replicas, self.nodes))
            and self.is_whole()
        )


class Watched:
    """A master and two replicas."""

    def __init__(self, launch, *options, sentinels=3, down_after_seconds=30):
        program = needs.program("redis-server")
        options = (*options, "--repl-diskless-sync-delay", 0)
        master = launch(RedisServer, *options)
        follow = ("--replicaof", "127.0.0.1", master.port)
        self.nodes = [master, *(launch(RedisServer, *options, *follow) for _ in range(2))]
        eventually(self._replicas_follow)
        self.folder, ports = tempfile.TemporaryDirectory(), [free_port() for _ in range(sentinels)]
        for port in ports:
            config = Path(self.folder.name, f"{port}.conf")
            config.write_text(
                f"sentinel monitor quatro 127.0.0.1 {master.port} {sentinels // 2 + 1}\n"
                f"sentinel down-after-milliseconds quatro {1000 * down_after_seconds}\n"
                f"sentinel failover-timeout quatro {5000 * down_after_seconds}\n"
            )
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

    def crash(self):
        """An unplanned failover. It returns once the old master follows the new one."""
        eventually(self._is_ready, 60)
        old = self.master()
        kill_ahead_of([node for node in self.nodes if node is not old], old, "ballast")
        eventually(lambda: self.master() is not old, 90)
        old.start()
        old.client.replicaof("127.0.0.1", self.master().port)  # sooner than a Sentinel would
        eventually(self._replicas_follow, 60)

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
