"""The key layout, which is a promise.

A game's id starts with one of 64 buckets. The bucket is the hash tag of all that one commit
touches, so that the commit can be one script on Redis Cluster too.
"""

import hashlib
import re
import secrets

BUCKETS = tuple(f"{number:02x}" for number in range(64))
GAME_ID = re.compile(r"[0-3][0-9a-f]{25}")

HEARTBEAT = "quatro:pulse"
MIGRATIONS = "quatro:migrations"
DELIVERIES = "quatro:deliveries"


def barrier_beside(key: str) -> str:
    """A key in the same hash slot, which is written and deleted before a WAIT."""
    tag = key.partition("{")[2].partition("}")[0] or key
    return f"quatro:{{{tag}}}:barrier"


def make_game_id(entropy: bytes | None = None, bucket: str | None = None) -> str:
    """A bucket and 96 random bits."""
    entropy = entropy or secrets.token_bytes(13)
    return (bucket or BUCKETS[entropy[12] % len(BUCKETS)]) + entropy[:12].hex()


def bucket_for(text: str) -> str:
    """Always the same one for the same text."""
    return make_game_id(hashlib.sha256(text.encode()).digest())[:2]


def game(game_id: str) -> str:
    return f"quatro:{{{game_id[:2]}}}:game:{game_id}"


def log(game_id: str) -> str:
    return f"quatro:{{{game_id[:2]}}}:log:{game_id}"


def tournament(tournament_id: str, part: str = "tournament") -> str:
    """A tournament's id has the form of a game's."""
    return f"quatro:{{{tournament_id[:2]}}}:{part}:{tournament_id}"


def tournament_channel(tournament_id: str) -> str:
    return f"quatro:tournament:{tournament_id}"


def created(bucket: str, receipt: str) -> str:
    return f"quatro:{{{bucket}}}:created:{receipt}"


def jobs(bucket: str, queue: str) -> str:
    return f"quatro:{{{bucket}}}:jobs:{queue}"


def jobs_channel(queue: str) -> str:
    return f"quatro:jobs:{queue}"


def lobby(bucket: str, status: str) -> str:
    return f"quatro:{{{bucket}}}:lobby:{status}"


def limit(name: str, client: str) -> str:
    return f"quatro:limit:{name}:{client}"


def game_channel(game_id: str) -> str:
    return f"quatro:game:{game_id}"


def ladder(*parts: str) -> str:
    return ":".join(("quatro:{ladder}", *parts))


def player(name: str) -> str:
    return ladder("player", name.lower())


def records(name: str, *, public: bool) -> str:
    return ladder("records" if public else "private", name.lower())


def notices(name: str) -> str:
    return ladder("notices", name.lower())


def notices_channel(name: str) -> str:
    return f"quatro:notices:{name.lower()}"


def player_channel(name: str) -> str:
    return f"quatro:player:{name.lower()}"
