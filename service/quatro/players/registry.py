"""This module registers players, issues and verifies their tokens, and looks up their accounts."""

import hmac
import math
import re
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

import orjson

from quatro.bots.levels import LEVELS, RATED_LEVELS
from quatro.errors import Code, FaultMessage, Refusal, Unreadable
from quatro.model.webhook import Webhook
from quatro.players.attempts import UNKEYED_ATTEMPT, Attempt
from quatro.players.credentials import Caller, digest, is_stream_key, wrong_stream_key
from quatro.players.handles import handles_for
from quatro.settings import Settings
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.failures import StorageUnavailable
from quatro.store.games import StoredReceipt
from quatro.store.players import Account, PlayerStore
from quatro.store.standing import LadderStanding

PLAYER_NAME = re.compile(r"[A-Za-z0-9_-]{2,30}")
PLAYER_TOKEN = re.compile(rf"qp_({PLAYER_NAME.pattern})_[0-9a-f]{{40}}")

# A seeker's presence is written at most this many times within `seek_seconds`.
PRESENCE_WRITES_PER_SEEK = 20
PRESENCE_INTERVAL_MS = 20_000  # Anyone else's presence is written at most this often.
ONLINE_WINDOW_MS = 70_000


class RegisteredPlayer(NamedTuple):
    """A player's name, with the token that has just been issued for it."""

    name: str
    token: str


class PlayerRegistry:
    """Registers players, verifies their tokens, and looks up their accounts."""

    def __init__(self, connection: Connection, clock: Clock, settings: Settings) -> None:
        self.store = PlayerStore(connection)
        self._connection = connection
        self._clock = clock
        self._settings = settings

    def register(
        self, name: str, attempt: Attempt, display_name: str | None = None
    ) -> RegisteredPlayer:
        """Register a player and return their token, or raise a Refusal if the name is taken."""
        if name.lower() in LEVELS:
            detail = f"{name} is one of the service's bots; choose another name"
            raise Refusal(Code.NAME_TAKEN, detail, params={"name": name})
        commit = partial(self.store.register, LadderStanding(name=name), display_name=display_name)
        token = self._issue_token(name, attempt, commit)
        if token is None:
            detail = f"{name} is or was taken, in some letter case; choose another name"
            raise Refusal(Code.NAME_TAKEN, detail, params={"name": name})
        return RegisteredPlayer(name, token)

    def register_all(
        self, names: Sequence[str], display_names: Mapping[str, str] | None = None
    ) -> list[RegisteredPlayer]:
        """Register every name and return their tokens, or register none and raise a Refusal.

        The names must be well formed and distinct. The Refusal lists those that are taken.
        """
        tokens = {
            name: UNKEYED_ATTEMPT.make_token(secrets.token_hex(16), at=0, prefix=f"qp_{name}_")
            for name in names
        }
        proofs = {name: digest(token) for name, token in tokens.items()}
        if not any(name.lower() in LEVELS for name in names):
            self.store.register_all(proofs, display_names or {})
        # Redis's reply may have been lost, so the accounts tell what has happened.
        taken = [
            name
            for name, account in zip(names, self.store.accounts(names), strict=True)
            if name.lower() in LEVELS
            or (account and not (isinstance(account, Account) and account.proof == proofs[name]))
        ]
        if taken:
            detail = f"No one is registered. Each of these is or was taken: {', '.join(taken)}"
            raise Refusal(Code.NAME_TAKEN, detail, params={"name": taken[0]})
        return [RegisteredPlayer(name, token) for name, token in tokens.items()]

    def free_handles(self, display_names: Sequence[str]) -> list[str]:
        """Return a different handle for each display name, which no one has or has had."""
        handles: dict[str, None] = {}
        # Namesakes share one series of handles, so that each handle is looked up only once.
        series: dict[str, Iterator[str]] = {}
        for display_name in display_names:
            options = handles_for(display_name)
            stem = next(options)
            for handle in series.setdefault(stem, chain([stem], options)):
                if not (
                    handle in LEVELS or handle in handles or any(self.store.accounts([handle]))
                ):
                    handles[handle] = None
                    break
        return list(handles)

    def check_may_rotate(self, token: str, attempt: Attempt) -> None:
        """Raise a Refusal unless the token is valid, or this request is the retry of a rotation.

        A retry carries the token that its first copy revoked, so its receipt is accepted instead.
        """
        try:
            self.identify(token)
        except Refusal as refusal:
            if refusal.code is not Code.UNAUTHORIZED or not self.store.receipt(
                attempt.receipt_name
            ):
                raise

    def rotate_token(self, token: str, attempt: Attempt) -> RegisteredPlayer:
        """Replace a player's token with a new one, or raise a Refusal if `token` is not theirs."""
        name = _name_in_token(token)
        new_token = self._issue_token(
            name, attempt, partial(self.store.rotate_token, name, digest(token))
        )
        if new_token is None:
            raise _wrong_token()
        return RegisteredPlayer(name, new_token)

    def reset_token(self, name: str) -> RegisteredPlayer:
        """Give a player a new token without needing the old one, which stops working."""
        while True:
            account = self.get(name)
            name = account.standing.name
            if account.standing.is_bot:
                raise Refusal(
                    Code.FORBIDDEN, "The service's bots have no token", params={"reason": "bot"}
                )
            if new_token := self._issue_token(
                name, UNKEYED_ATTEMPT, partial(self.store.rotate_token, name, account.proof)
            ):
                return RegisteredPlayer(name, new_token)

    def check_may_register(self, code: str | None) -> None:
        """Raise a Refusal if registration is closed, or needs a code that `code` does not match."""
        required_code = self._settings.registration_code
        if self._settings.registration == "closed":
            detail = "Registration is closed; ask whoever runs this ladder for a name"
            reason = "closed"
        elif required_code and code is None:
            detail = "Registering here needs a `code`; ask whoever runs this ladder"
            reason = "no_code"
        elif required_code and not hmac.compare_digest(
            digest(required_code), digest((code or "").strip())
        ):
            detail, reason = "This is not the `code` for registering here", "wrong_code"
        else:
            return
        raise Refusal(Code.FORBIDDEN, detail, params={"reason": reason})

    def identify(self, token: str) -> Caller:
        """Return the player who holds this token and mark them as online, or raise a Refusal."""
        return caller_for(self._authenticate(_name_in_token(token), digest(token)), token)

    def identify_many(self, tokens: Collection[str]) -> dict[str, Caller | Refusal]:
        """Return the player or the Refusal for each token, as `identify` would, with one read."""
        names = {token: found[1] for token in tokens if (found := PLAYER_TOKEN.fullmatch(token))}
        accounts = dict(zip(names, self.store.accounts(list(names.values())), strict=True))
        callers: dict[str, Caller | Refusal] = {}
        for token in tokens:
            if isinstance(account := accounts.get(token), Unreadable):
                callers[token] = account
            elif account and _is_proof_of(account, digest(token)):
                self._mark_online(account)
                callers[token] = caller_for(account, token)
            else:
                callers[token] = _wrong_token()
        return callers

    def caller_named(self, name: str) -> Caller:
        """Return a player as a Caller, for a job that seats them even if their account is lost."""
        (account,) = self.store.accounts([name])
        return caller_for(account) if isinstance(account, Account) else Caller(player=name)

    def set_display_name(self, caller: Caller, display_name: str | None) -> None:
        """Set the player's display name, or erase it if given None."""
        while True:
            account = self._authenticate(caller.player or "", caller.proof or "")
            if self.store.set_display_name(account, display_name):
                return

    def set_webhook(self, caller: Caller, webhook: Webhook | None) -> None:
        """Set the player's own webhook, or remove it if given None."""
        while True:
            account = self._authenticate(caller.player or "", caller.proof or "")
            if account.webhook == webhook or self.store.replace_webhook(account, webhook):
                return

    def identify_by_key(self, key: str, game_id: str) -> Caller:
        """Return the player whose stream key for this game is `key`, or raise a Refusal."""
        name, _, given = key.partition(".")
        account = self.store.account(name) if PLAYER_NAME.fullmatch(name) else None
        if not account or not account.proof or not is_stream_key(given, account.proof, game_id):
            raise wrong_stream_key()
        return Caller(proof=account.proof, player=account.standing.name)

    def recheck_token(self, caller: Caller) -> None:
        """Raise a Refusal if a player's token is no longer valid, and otherwise keep them online.

        A long-lived request calls this, so that it ends once the token is rotated. It does nothing
        for a guest or a spectator.
        """
        if caller.player:
            self._authenticate(caller.player, caller.proof or "")

    def get_many(self, names: Sequence[str]) -> list[Account | Unreadable | None]:
        """Load several accounts, including closed ones, in the order of their names.

        A missing account is None, and an unreadable one is returned as its error. A built-in bot is
        registered the first time that it is asked for.
        """
        found = self.store.accounts(names)
        missing = [name.lower() for name, account in zip(names, found, strict=True) if not account]
        for level in (new_bots := set(missing).intersection(RATED_LEVELS)):
            self.store.register(LadderStanding(name=level), proof="", receipt=None)
        return self.store.accounts(names) if new_bots else found

    def find(self, name: str) -> Account | None:
        """Return the player's account, or None if it does not exist or is closed."""
        (account,) = self.get_many([name]) if PLAYER_NAME.fullmatch(name) else [None]
        if isinstance(account, Unreadable):
            raise account
        return None if account is None or account.closed else account

    def get(self, name: str) -> Account:
        """Return the player's account, or raise a Refusal if there is none or it is closed."""
        if account := self.find(name):
            return account
        detail = "No player has this name; /v1/players lists them all"
        raise Refusal(Code.NOT_FOUND, detail, params={"reason": "player"})

    def resolve_invitees(self, names: Sequence[str]) -> list[str]:
        """Return these players' names in the letter case that they were registered with.

        Raises one Refusal that lists every name that is malformed, unknown or a built-in bot's.
        """
        well_formed = [name for name in names if PLAYER_NAME.fullmatch(name)]
        accounts = dict(zip(well_formed, self.get_many(well_formed), strict=True))
        found: list[str] = []
        faults: list[str] = []
        for index, name in enumerate(names):
            account, field = accounts.get(name), f"[{index}]"
            if name not in accounts:
                shown = repr(name[:40]) + "…" * (len(name) > 40)
                faults.append(
                    FaultMessage(f"{shown} cannot be a player's name.", "unknown", field=field)
                )
            elif not isinstance(account, Account) or account.closed:
                message = f"No player is called {name}; /v1/players lists them."
                faults.append(FaultMessage(message, "unknown", field=field))
            elif account.standing.is_bot:
                message = f"{name} is one of the service's bots; put it in `bots`."
                faults.append(FaultMessage(message, "invalid", field=field))
            else:
                found.append(account.standing.name)
        if faults:
            raise Refusal.for_invalid_fields({"invite": faults})
        return found

    def add_to_own_games(self, caller: Caller, game_id: str, created_at: int) -> None:
        """Add a game to the caller's set of unfinished games, if the caller is a registered player.

        Call this before the seat is taken, so that no crash can hide a game from its player.
        """
        if caller.player:
            self.store.game_set("games", caller.player).add(game_id, created_at)

    def remove_from_own_games(self, names: Iterable[str], game_id: str) -> None:
        """Remove a game from each of these players' sets of unfinished games."""
        for name in names:
            self.store.game_set("games", name).remove([game_id], created_until=self._clock.now())

    def _issue_token(
        self, name: str, attempt: Attempt, commit: Callable[[str, StoredReceipt | None], bool]
    ) -> str | None:
        """Make a token for a player, store it with `commit`, and return it, or None if that fails.

        `commit` gets the token's hash and the request's receipt. A retry gets the same token as its
        first copy.
        """
        salt = secrets.token_hex(16)
        token = attempt.make_token(salt, at=0, prefix=f"qp_{name}_")
        receipt = attempt.receipt_holding(orjson.dumps((attempt.body_digest, salt)))
        # The receipt is checked first, so that a retry is answered even when Redis is full.
        if not self.store.receipt(attempt.receipt_name) and commit(digest(token), receipt):
            return token
        if stored := self.store.receipt(attempt.receipt_name):
            body_digest, salt, *_ = orjson.loads(stored)
            attempt.check_same_body(body_digest)
            return attempt.make_token(salt, at=0, prefix=f"qp_{name}_")
        # Redis's reply may have been lost, and the second try refused by the first.
        (account,) = self.store.accounts([name])
        return token if isinstance(account, Account) and account.proof == digest(token) else None

    def _authenticate(self, name: str, proof: str) -> Account:
        """Return the player's account if `proof` is the hash of their token, or raise a Refusal.

        This also records that the player is online, unless that was recorded recently.
        """
        account = self.store.account(name)
        if not account or not _is_proof_of(account, proof):
            raise _wrong_token()
        self._mark_online(account)
        return account

    def _mark_online(self, account: Account) -> None:
        """Record that the player is online, unless that was recorded recently."""
        now, seek_ms = self._clock.now(), self._settings.seek_seconds * 1000
        seeker_interval = seek_ms / PRESENCE_WRITES_PER_SEEK if account.may_be_seeking else math.inf
        if now - account.seen > min(seeker_interval, PRESENCE_INTERVAL_MS):
            try:
                self.store.mark_online(account, now, offline_before=now - ONLINE_WINDOW_MS)
            except StorageUnavailable as error:  # A Redis that takes no writes can still be read.
                if self._connection.is_total_outage(error):
                    raise


def _is_proof_of(account: Account, proof: str) -> bool:
    """Return True if `proof` is the hash of the account's token, comparing in constant time."""
    return hmac.compare_digest(account.proof.encode(), proof.encode())


def caller_for(account: Account, token: str | None = None) -> Caller:
    """Return the account's player as a Caller. A job that acts for them has no token."""
    return Caller(
        token=token,
        proof=account.proof,
        player=account.standing.name,
        display_name=account.display_name,
        stored_webhook=account.stored_webhook,
    )


def _name_in_token(token: str) -> str:
    """Return the player's name that a token contains, or raise a Refusal if it is malformed."""
    if found := PLAYER_TOKEN.fullmatch(token):
        return found[1]
    raise _wrong_token()


def _wrong_token() -> Refusal:
    """Return the `unauthorized` Refusal for a token that is not any player's present one."""
    detail = (
        "This is no player's present token; send the newest one, or register with POST /v1/players"
    )
    return Refusal(Code.UNAUTHORIZED, detail, params={"reason": "unknown"})
