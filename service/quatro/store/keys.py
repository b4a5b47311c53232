"""Names every Redis key and channel. Stored data depends on these names, so they must not change.

A game's id starts with one of 64 buckets. The bucket is the hash tag of every key that one commit
touches, so that the commit can be one script on Redis Cluster too.
"""

import hashlib
import re
import secrets

BUCKETS = tuple(f"{number:02x}" for number in range(64))
GAME_ID = re.compile(r"[0-3][0-9a-f]{25}")

HEARTBEAT = "quatro:pulse"
OUTAGES = "quatro:{quatro:pulse}:outages"  # This tag puts it in the heartbeat's hash slot.
ECHO_CHANNEL_PREFIX = "quatro:echo:"
WEB_WORKER_CHANNEL_PREFIX = "quatro:web:"
MIGRATIONS = "quatro:migrations"
DELIVERIES = "quatro:deliveries"


def barrier_key_for(key: str) -> str:
    """Return a scratch key in the same hash slot as `key`, to write and delete before a WAIT."""
    tag = key.partition("{")[2].partition("}")[0] or key
    return f"quatro:{{{tag}}}:barrier"


def make_game_id(entropy: bytes | None = None, bucket: str | None = None) -> str:
    """Return an id for a game or a tournament: a bucket, and then 96 bits in hex.

    The id is random unless `entropy` is given. The entropy also picks the bucket by default.
    """
    entropy = entropy or secrets.token_bytes(13)
    return (bucket or BUCKETS[entropy[12] % len(BUCKETS)]) + entropy[:12].hex()


def bucket_for(text: str) -> str:
    """Return the bucket that a text hashes to, which is always the same for the same text."""
    return make_game_id(hashlib.sha256(text.encode()).digest())[:2]


def game(game_id: str) -> str:
    """Return the key of the hash that holds a game."""
    return f"quatro:{{{game_id[:2]}}}:game:{game_id}"


def log(game_id: str) -> str:
    """Return the key of the list that holds a game's events."""
    return f"quatro:{{{game_id[:2]}}}:log:{game_id}"


def tournament(tournament_id: str, part: str = "tournament") -> str:
    """Return the key of one of a tournament's hashes. Its id has the same form as a game's."""
    return f"quatro:{{{tournament_id[:2]}}}:{part}:{tournament_id}"


def tournament_channel(tournament_id: str) -> str:
    """Return the pub/sub channel that announces a tournament's changes."""
    return f"quatro:tournament:{tournament_id}"


def created(bucket: str, receipt_name: str) -> str:
    """Return the key that remembers what the request with this receipt name created."""
    return f"quatro:{{{bucket}}}:created:{receipt_name}"


def jobs(bucket: str, queue: str) -> str:
    """Return the key of the sorted set that holds one bucket's jobs in a queue."""
    return f"quatro:{{{bucket}}}:jobs:{queue}"


def jobs_channel(queue: str) -> str:
    """Return the pub/sub channel that announces a queue's newly scheduled jobs."""
    return f"quatro:jobs:{queue}"


def lobby(bucket: str, status: str) -> str:
    """Return the key of one bucket's index of the public games or tournaments with a status."""
    return f"quatro:{{{bucket}}}:lobby:{status}"


def limit(name: str, client: str) -> str:
    """Return the key that counts what a client has used of a rate limit or of its quota."""
    return f"quatro:limit:{name}:{client}"


def reserved(client: str = "") -> str:
    """Return the key that counts the memory set aside for an address's games, or for all games."""
    return f"quatro:{{reserved}}:{client or 'all'}"


def game_channel(game_id: str) -> str:
    """Return the pub/sub channel that announces a game's new versions."""
    return f"quatro:game:{game_id}"


def ladder(*parts: str) -> str:
    """Return a key made of these parts, in the hash slot that all players' data shares."""
    return ":".join(("quatro:{ladder}", *parts))


def player(name: str) -> str:
    """Return the key of the hash that holds a player's account."""
    return ladder("player", name.lower())


def app_user(user: str) -> str:
    """Return the key that holds the name of the player whose id in an app has this hash."""
    return ladder("app", user)


def records(name: str, *, public: bool) -> str:
    """Return the key of the sorted set of a player's public or private Records."""
    return ladder("records" if public else "private", name.lower())


def notices(name: str) -> str:
    """Return the key of the list of a player's Notices."""
    return ladder("notices", name.lower())


def notices_channel(name: str) -> str:
    """Return the pub/sub channel that announces a player's new Notices."""
    return f"quatro:notices:{name.lower()}"


def player_channel(name: str) -> str:
    """Return the pub/sub channel that announces a player's new token or closed account."""
    return f"quatro:player:{name.lower()}"
