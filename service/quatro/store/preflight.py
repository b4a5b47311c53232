"""Whether a Redis can serve at all, and whether it will keep what it acknowledges."""

import re

import orjson

from quatro.settings import SettingError
from quatro.store import keys
from quatro.store.connection import Connection, Script
from quatro.store.failures import Denied, Rejected

_RIGHTS = Script("rights")

_KEY, _CHANNEL = keys.game("0" * 26), keys.game_channel("0" * 26)
_ON_A_KEY = {
    "EXISTS": (),
    "EXPIRE": ("1",),
    "GET": (),
    "HDEL": ("f",),
    "HGET": ("f",),
    "HGETALL": (),
    "HINCRBY": ("f", "1"),
    "HMGET": ("f",),
    "HSET": ("f", "v"),
    "LRANGE": ("0", "0"),
    "LTRIM": ("0", "0"),
    "RPUSH": ("v",),
    "SET": ("v",),
    "UNLINK": (),
    "ZADD": ("0", "m"),
    "ZCARD": (),
    "ZCOUNT": ("0", "0"),
    "ZRANGE": ("0", "0"),
    "ZRANGEBYLEX": ("-", "+"),
    "ZRANGEBYSCORE": ("0", "0"),
    "ZRANK": ("m",),
    "ZREM": ("m",),
    "ZREMRANGEBYSCORE": ("0", "0"),
    "ZREVRANGEBYLEX": ("+", "-"),
    "ZSCORE": ("m",),
}
NEEDED = [
    *((command, _KEY, *rest) for command, rest in _ON_A_KEY.items()),
    *(
        ("HSET", key, "f", "v")
        for key in (keys.HEARTBEAT, keys.ladder("board"), keys.limit("a", "b"))
    ),
    *(
        ("PUBLISH", each, "")
        for each in (_CHANNEL, keys.player_channel("a"), keys.jobs_channel("a"))
    ),
    ("SUBSCRIBE", _CHANNEL),
    ("UNSUBSCRIBE", _CHANNEL),
    ("EVAL", "", "0"),
    ("PING",),
    ("TIME",),
]


def check(connection: Connection) -> list[str]:
    """Returns warnings. Raises SettingError if it cannot serve, Unavailable if it cannot say."""
    warnings = []
    for step, if_rejected in _STEPS:
        try:
            warnings += step(connection)
        except Rejected:  # hosts forbid all sorts of things, in all sorts of words
            warnings.append(if_rejected)
    return list(dict.fromkeys(warnings))


def _version(connection: Connection) -> list[str]:
    for info in connection.info("server"):
        version = info.get("redis_version", "7")
        if int(re.findall("[0-9]+", version)[0]) < 7:
            raise SettingError(f"This Redis is version {version}, and Quatro needs 7.0 or later")
    return []


def _rights(connection: Connection) -> list[str]:
    try:
        places = connection.run(_RIGHTS, [_KEY], orjson.dumps(NEEDED))
        denied = [NEEDED[place - 1][0] for place in places]
    except Denied:
        denied = ["EVALSHA or EVAL"]
    if denied:
        raise SettingError(
            f"The Redis user may not run {', '.join(dict.fromkeys(denied))}, at all or on what is "
            "ours. Redis must have those commands, and the user's ACL must allow them, the keys "
            "~quatro:* and the channels &quatro:*"
        )
    return []


def _wait_command(connection: Connection) -> list[str]:
    """Raise SettingError if changes must wait for a replica and Redis refuses WAIT."""
    try:
        connection.try_waiting_for_replicas()
    except Rejected:
        raise SettingError(
            "The Redis user may not run WAIT, or this Redis has no such command, so no change can "
            "be confirmed on a replica. Allow WAIT, or set QUATRO_REDIS_REPLICAS=0 to acknowledge "
            "a change as soon as the primary has it"
        ) from None
    return []


def _memory(connection: Connection) -> list[str]:
    nodes = connection.info("memory")
    for info in nodes:
        # Even a volatile policy takes receipts, without which a retry would be carried out twice.
        if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
            raise SettingError(
                f"Redis's maxmemory-policy is {policy}, which lets it drop Quatro's keys; "
                "set it to noeviction"
            )
    if all("used_memory" in info for info in nodes):
        return []
    return ["Redis does not say how full it is, so no memory is kept for running games"]


def _log(connection: Connection) -> list[str]:
    is_off = any(info.get("aof_enabled") == "0" for info in connection.info("persistence"))
    return [f"{_CAN_LOSE}: appendonly is no, and should be yes"] if is_off else []


def _fsync(connection: Connection) -> list[str]:
    return [
        f"{_CAN_LOSE}: appendfsync is {value}, and should be always"
        for value in connection.config("appendfsync")
        if value != "always"
    ]


_CAN_LOSE = "Redis can lose acknowledged moves"
_NO_INFO = (
    "The Redis user may not run INFO, so its settings and replicas are unknown, "
    "and no memory is kept for running games"
)
_STEPS = (
    (_version, _NO_INFO),
    (_rights, "Redis does not say what its user may run, so that is not checked"),
    (_wait_command, _NO_INFO),
    (_memory, _NO_INFO),
    (_log, _NO_INFO),
    (_fsync, "The Redis user may not run CONFIG GET, so appendfsync is not checked"),
)
