"""A player's token, kept between runs in a file that only its owner can read."""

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
    """One for each service, so that no token is ever sent to another."""
    home = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    service = re.sub(r"://localhost(?=[:/]|$)", "://127.0.0.1", url)
    owner = hashlib.sha256(f"{service} {name.lower()}".encode()).hexdigest()[:24]
    return home / "quatro/tokens" / f"{re.sub(r'[^a-z0-9_-]', '_', name.lower()[:30])}-{owner}"


def as_player(
    client: Quatro, name: str, *, token: str | None, code: str | None
) -> tuple[Quatro, Player]:
    """By the token that is given, or else as `sign_in` does."""
    me = client.with_token(token or sign_in(client, name, code))
    player = me.me.get()
    if player.name.lower() != name.lower():
        raise QuatroError("unauthorized", f"The token is {player.name}'s, not {name}'s")
    return me, player


def sign_in(client: Quatro, name: str, code: str | None = None) -> str:
    """The saved token, or else a new player's."""
    path = token_path(client.url, name)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        saved = _read(path)
        if saved and not saved.startswith("key:"):
            client.with_token(saved).me.get()
            return saved
        # The key is saved first: if this run dies, the next one fetches the same token with it.
        key = saved.removeprefix("key:") or secrets.token_urlsafe(24)
        _save(path, f"key:{key}")
        token = _register(client, name, code, key)
        _save(path, token)
        log.info("Registered %s. Its token, which cannot be recovered, is kept in %s", name, path)
    except OSError as error:
        raise QuatroError(
            "token_file", f"Cannot keep the token in {path}: {error.strerror}"
        ) from None
    except Conflict as taken:
        for other in _saved_for_other_urls(path):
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


def _saved_for_other_urls(path: Path) -> list[Path]:
    name, _, owner = path.name.rpartition("-")
    others = sorted(path.parent.glob(f"{name}-{'[0-9a-f]' * len(owner)}"))
    readable = [other for other in others if os.access(other, os.R_OK)]
    return [other for other in readable if (saved := _read(other)) and not saved.startswith("key:")]


def _read(path: Path) -> str:
    return path.read_text("utf-8-sig", errors="replace").strip()


def _register(client: Quatro, name: str, code: str | None, key: str) -> str:
    code = code or os.environ.get("QUATRO_REGISTRATION_CODE") or None
    try:
        return client.players.register(name, code=code, idempotency_key=key).token
    except Forbidden as refusal:
        if client.rules.get().registration == "code":
            refusal.add_note("Give it with --code, in QUATRO_REGISTRATION_CODE, or as `code=`.")
        raise


def _save(path: Path, text: str) -> None:
    draft = path.with_suffix(f".{os.getpid()}")
    draft.touch(mode=0o600)
    draft.write_text(f"{text}\n")
    draft.replace(path)
