"""Whether a Redis can serve at all, and whether it will keep what it acknowledges."""

import re
from contextlib import suppress

import orjson

from quatro.settings import SettingError, Settings
from quatro.store import keys
from quatro.store.connection import Connection, Denied, Script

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
        for key in (keys.HEARTBEAT, keys.ladder("ranks"), keys.limit("a", "b"))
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
_DURABLE = {"appendonly": "yes", "appendfsync": "always", "maxmemory-policy": "noeviction"}


def check(connection: Connection, settings: Settings) -> list[str]:
    """Returns warnings. Raises SettingError if it cannot serve, Unavailable if it cannot say."""
    _check_version(connection)
    _check_rights(connection)
    return _warnings(connection, settings)


def _check_version(connection: Connection) -> None:
    with suppress(Denied):
        for info in connection.info("server"):
            version = info.get("redis_version", "7")
            if int(re.findall("[0-9]+", version)[0]) < 7:
                raise SettingError(
                    f"This Redis is version {version}, and Quatro needs 7.0 or later"
                )


def _check_rights(connection: Connection) -> None:
    try:
        denied = [
            NEEDED[place - 1] for place in connection.run(_RIGHTS, [_KEY], orjson.dumps(NEEDED))
        ]
    except Denied:
        denied = [("EVALSHA or EVAL", _KEY)]
    if denied:
        commands = ", ".join(dict.fromkeys(command[0] for command in denied))
        raise SettingError(
            f"The Redis user may not run {commands}, at all or on what is ours. "
            "Its ACL needs those commands, the keys ~quatro:* and the channels &quatro:*"
        )


def _warnings(connection: Connection, settings: Settings) -> list[str]:
    warnings = []
    try:
        connection.info("memory")
    except Denied:
        warnings.append("The Redis user may not run INFO, so no room is kept for running games")
    try:
        nodes = connection.config(*_DURABLE, "min-replicas-to-write")
    except Denied:
        return [*warnings, "The Redis user may not run CONFIG GET, so durability is not checked"]
    for config in nodes:
        warnings += [
            f"Redis can lose acknowledged moves: {name} is {config[name]}, and should be {wanted}"
            for name, wanted in _DURABLE.items()
            if config.get(name, wanted) != wanted
        ]
        if settings.redis_mode == "sentinel" and config.get("min-replicas-to-write") == "0":
            warnings.append(
                "Redis can lose acknowledged moves: min-replicas-to-write is 0, and should be 1"
            )
    return list(dict.fromkeys(warnings))
