"""Keeps a player's token between runs, in a file that only its owner can read."""

import hashlib
import logging
import os
import re
import secrets
import shlex
from pathlib import Path

from quatro_sdk.client import Quatro
from quatro_sdk.errors import Conflict, Forbidden, QuatroError, Unauthorized
from quatro_sdk.models import Player

log = logging.getLogger("quatro_sdk")


def token_path(url: str, name: str) -> Path:
    """Return the path of the file that holds a player's token for the service at this URL.

    Each service has its own file, so that no token is ever sent to another service.
    """
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    service = re.sub(r"://localhost(?=[:/]|$)", "://127.0.0.1", url)
    digest = hashlib.sha256(f"{service} {name.lower()}".encode()).hexdigest()[:24]
    return home / "quatro/tokens" / f"{re.sub(r'[^a-z0-9_-]', '_', name.lower()[:30])}-{digest}"


def authenticate(
    client: Quatro, name: str, *, token: str | None, code: str | None
) -> tuple[Quatro, Player]:
    """Return a client that acts as the named player, and that player's record.

    It uses `token` if one is given, or else the saved token or a new registration. Raises
    QuatroError if the token is another player's.
    """
    me = client.with_token(token or load_or_register(client, name, code))
    player = me.me.get()
    if player.name.lower() != name.lower():
        raise QuatroError("unauthorized", f"The token is {player.name}'s, not {name}'s")
    return me, player


def load_or_register(client: Quatro, name: str, code: str | None = None) -> str:
    """Return the player's saved token, or register the player and save the new token.

    `code` is the registration code, if the ladder asks for one. Raises Conflict if the name is
    taken, or QuatroError if the file cannot be used or the service refuses the saved token.
    """
    path = token_path(client.url, name)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        saved = _read_token_file(path)
        if saved and not saved.startswith("key:"):
            client.with_token(saved).me.get()
            return saved
        # The idempotency key is saved first, so that if this run dies, the next run can fetch the
        # same token with it.
        key = saved.removeprefix("key:") or secrets.token_urlsafe(24)
        _write_token_file(path, f"key:{key}")
        token = _register(client, name, code, key)
        _write_token_file(path, token)
        log.info("Registered %s. Its token, which cannot be recovered, is kept in %s", name, path)
    except OSError as error:
        raise QuatroError(
            "token_file", f"Cannot keep the token in {path}: {error.strerror}"
        ) from None
    except Conflict as taken:
        for other in _tokens_for_other_urls(path):
            taken.add_note(
                f"A token for {name} is saved for another URL, and was not sent. If this is the "
                f"same service, run `{shlex.join(['cp', str(other), str(path)])}` and try again"
            )
        taken.add_note("If the name is yours, give its token in QUATRO_TOKEN, or as `token=`.")
        raise
    except (Unauthorized, ValueError):
        detail = f"The service refuses the token in {path}; put the present one there, or delete it"
        raise QuatroError("token_file", detail) from None
    return token


def _tokens_for_other_urls(path: Path) -> list[Path]:
    """Return the files beside `path` that hold a token for the same name on another service."""
    name, _, digest = path.name.rpartition("-")
    others = sorted(path.parent.glob(f"{name}-{'[0-9a-f]' * len(digest)}"))
    readable = [other for other in others if os.access(other, os.R_OK)]
    return [
        other
        for other in readable
        if (saved := _read_token_file(other)) and not saved.startswith("key:")
    ]


def _read_token_file(path: Path) -> str:
    """Return a token file's text, without any byte-order mark or surrounding whitespace."""
    return path.read_text("utf-8-sig", errors="replace").strip()


def _register(client: Quatro, name: str, code: str | None, key: str) -> str:
    """Register a player with this idempotency key, and return the token.

    `code` defaults to $QUATRO_REGISTRATION_CODE.
    """
    code = code or os.environ.get("QUATRO_REGISTRATION_CODE") or None
    try:
        return client.players.register(name, code=code, idempotency_key=key).token
    except Forbidden as refusal:
        if client.rules.get().registration == "code":
            refusal.add_note("Give it with --code, in QUATRO_REGISTRATION_CODE, or as `code=`.")
        raise


def _write_token_file(path: Path, text: str) -> None:
    """Replace a token file's text atomically, with permissions for its owner alone."""
    temporary = path.with_suffix(f".{os.getpid()}")
    temporary.touch(mode=0o600)
    temporary.write_text(f"{text}\n")
    temporary.replace(path)
