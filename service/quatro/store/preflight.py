"""Checks at startup that a Redis can serve at all, and will keep what it acknowledges."""

import re

import orjson

from quatro.settings import SettingError
from quatro.store import keys
from quatro.store.connection import Connection, Script
from quatro.store.failures import CommandDenied, CommandRejected

_RIGHTS = Script("rights")

_KEY, _CHANNEL = keys.game("0" * 26), keys.game_channel("0" * 26)
# These are the commands that we run on keys, each with sample arguments for the ACL check.
_KEY_COMMANDS = {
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
REQUIRED_COMMANDS = [
    *((command, _KEY, *rest) for command, rest in _KEY_COMMANDS.items()),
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
    """Check Redis's version, permissions and settings, and return a list of warnings.

    This raises SettingError if Redis is unfit, and StorageUnavailable if it does not answer.
    """
    warnings = []
    for run_check, warning_if_rejected in _CHECKS:
        try:
            warnings += run_check(connection)
        except (
            CommandRejected
        ):  # Hosting providers forbid many commands, with many different errors.
            warnings.append(warning_if_rejected)
    return list(dict.fromkeys(warnings))


def _check_version(connection: Connection) -> list[str]:
    """Raise SettingError if Redis is older than 7.0. There are no warnings to return."""
    for info in connection.info("server"):
        version = info.get("redis_version", "7")
        if int(re.findall("[0-9]+", version)[0]) < 7:
            raise SettingError(f"This Redis is version {version}, and Quatro needs 7.0 or later")
    return []


def _check_permissions(connection: Connection) -> list[str]:
    """Raise SettingError if the Redis user may not run every command that we need."""
    try:
        positions = connection.run(_RIGHTS, [_KEY], orjson.dumps(REQUIRED_COMMANDS))
        denied = [REQUIRED_COMMANDS[position - 1][0] for position in positions]
    except CommandDenied:
        denied = ["EVALSHA or EVAL"]
    if denied:
        raise SettingError(
            f"The Redis user may not run {', '.join(dict.fromkeys(denied))}, at all or on what is "
            "ours. Redis must have those commands, and the user's ACL must allow them, the keys "
            "~quatro:* and the channels &quatro:*"
        )
    return []


def _check_wait_command(connection: Connection) -> list[str]:
    """Raise SettingError if changes must wait for a replica and Redis refuses WAIT."""
    try:
        connection.try_waiting_for_replicas()
    except CommandRejected:
        raise SettingError(
            "The Redis user may not run WAIT, or this Redis has no such command, so no change can "
            "be confirmed on a replica. Allow WAIT, or set QUATRO_REDIS_REPLICAS=0 to acknowledge "
            "a change as soon as the primary has it"
        ) from None
    return []


def _check_memory(connection: Connection) -> list[str]:
    """Raise SettingError if Redis may evict keys. Return a warning if it hides its memory use."""
    nodes = connection.info("memory")
    for info in nodes:
        # Even a volatile policy evicts receipts, without which a retry would be carried out twice.
        if (policy := info.get("maxmemory_policy", "noeviction")) != "noeviction":
            raise SettingError(
                f"Redis's maxmemory-policy is {policy}, which lets it drop Quatro's keys; "
                "set it to noeviction"
            )
    if all("used_memory" in info for info in nodes):
        return []
    return ["Redis does not say how full it is, so no memory is kept for running games"]


def _check_append_only(connection: Connection) -> list[str]:
    """Return a warning if Redis keeps no append-only file."""
    is_off = any(info.get("aof_enabled") == "0" for info in connection.info("persistence"))
    return [f"{_CAN_LOSE}: appendonly is no, and should be yes"] if is_off else []


def _check_fsync(connection: Connection) -> list[str]:
    """Return a warning for each primary that does not fsync every write."""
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
# Each check comes with the warning to give if Redis refuses the check's own commands.
_CHECKS = (
    (_check_version, _NO_INFO),
    (_check_permissions, "Redis does not say what its user may run, so that is not checked"),
    (_check_wait_command, _NO_INFO),
    (_check_memory, _NO_INFO),
    (_check_append_only, _NO_INFO),
    (_check_fsync, "The Redis user may not run CONFIG GET, so appendfsync is not checked"),
)
