"""Registering, and proving who one is."""

import hmac
import math
import re
import secrets
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import orjson

from quatro.bots.levels import RATED_LEVELS
from quatro.errors import Code, FaultMessage, Refusal, Unreadable
from quatro.model.webhook import Webhook
from quatro.players.attempts import UNKEYED_ATTEMPT, Attempt
from quatro.players.credentials import Caller, digest, is_stream_key, wrong_stream_key
from quatro.settings import Settings
from quatro.store.clock import Clock
from quatro.store.connection import Connection
from quatro.store.failures import StorageUnavailable
from quatro.store.games import StoredReceipt
from quatro.store.players import Account, PlayerStore
from quatro.store.standing import LadderStanding

PLAYER_NAME = re.compile(r"[A-Za-z0-9_-]{2,30}")
TOKEN = re.compile(rf"qp_({PLAYER_NAME.pattern})_[0-9a-f]{{40}}")

PRESENCE_STEPS = 20  # a seeker's presence is written at most this often in one lapse
PRESENCE_MILLISECONDS = 20_000  # between the writes of anyone else's
ONLINE_MILLISECONDS = 70_000


class RegisteredPlayer(NamedTuple):
    name: str
    token: str


class PlayerRegistry:
    def __init__(self, connection: Connection, clock: Clock, settings: Settings) -> None:
        self.store = PlayerStore(connection)
        self._connection = connection
        self._clock = clock
        self._settings = settings

    def register(self, name: str, attempt: Attempt) -> RegisteredPlayer:
        if name.lower() in RATED_LEVELS:
            detail = f"{name} is one of the service's bots; choose another name"
            raise Refusal(Code.NAME_TAKEN, detail, params={"name": name})
        token = self._issue(name, attempt, partial(self.store.register, LadderStanding(name=name)))
        if token is None:
            detail = f"{name} is or was taken, in some letter case; choose another name"
            raise Refusal(Code.NAME_TAKEN, detail, params={"name": name})
        return RegisteredPlayer(name, token)

    def register_all(self, names: Sequence[str]) -> list[RegisteredPlayer]:
        """All or none, of names that are well formed and distinct."""
        tokens = {
            name: UNKEYED_ATTEMPT.make_token(secrets.token_hex(16), at=0, prefix=f"qp_{name}_")
            for name in names
        }
        proofs = {name: digest(token) for name, token in tokens.items()}
        self.accounts(RATED_LEVELS)  # so that the bots have taken their names
        self.store.register_all(proofs)
        # Redis's reply may have been lost, so the accounts tell what has happened.
        taken = [
            name
            for name, account in zip(names, self.store.accounts(names), strict=True)
            if account and not (isinstance(account, Account) and account.proof == proofs[name])
        ]
        if taken:
            detail = f"No one is registered. Each of these is or was taken: {', '.join(taken)}"
            raise Refusal(Code.NAME_TAKEN, detail, params={"name": taken[0]})
        return [RegisteredPlayer(name, token) for name, token in tokens.items()]

    def check_may_rotate(self, token: str, attempt: Attempt) -> None:
        """A retry carries the token that it revoked, so its receipt will do instead."""
        try:
            self.identify(token)
        except Refusal as refusal:
            if refusal.code is not Code.UNAUTHORIZED or not self.store.receipt(
                attempt.receipt_name
            ):
                raise

    def rotate_token(self, token: str, attempt: Attempt) -> RegisteredPlayer:
        name = _name_in(token)
        new = self._issue(name, attempt, partial(self.store.rotate_token, name, digest(token)))
        if new is None:
            raise _wrong_token()
        return RegisteredPlayer(name, new)

    def reset_token(self, name: str) -> RegisteredPlayer:
        """With no need for the old one."""
        while True:
            account = self.get(name)
            name = account.standing.name
            if account.standing.is_bot:
                raise Refusal(
                    Code.FORBIDDEN, "The service's bots have no token", params={"reason": "bot"}
                )
            if new := self._issue(
                name, UNKEYED_ATTEMPT, partial(self.store.rotate_token, name, account.proof)
            ):
                return RegisteredPlayer(name, new)

    def check_may_register(self, code: str | None) -> None:
        wanted = self._settings.registration_code
        if self._settings.registration == "closed":
            detail, reason = (
                "Registration is closed; ask whoever runs this ladder for a name",
                "closed",
            )
        elif wanted and code is None:
            detail, reason = (
                "Registering here needs a `code`; ask whoever runs this ladder",
                "no_code",
            )
        elif wanted and not hmac.compare_digest(digest(wanted), digest((code or "").strip())):
            detail, reason = "This is not the `code` for registering here", "wrong_code"
        else:
            return
        raise Refusal(Code.FORBIDDEN, detail, params={"reason": reason})

    def identify(self, token: str) -> Caller:
        account = self._present(_name_in(token), digest(token))
        webhook = account.webhook_for_a_seat
        return Caller(
            token=token, proof=account.proof, player=account.standing.name, webhook=webhook
        )

    def webhook_for_seat(self, name: str) -> Webhook | None:
        (account,) = self.store.accounts([name])
        return account.webhook_for_a_seat if isinstance(account, Account) else None

    def set_webhook(self, caller: Caller, webhook: Webhook | None) -> None:
        while True:
            account = self._present(caller.player or "", caller.proof or "")
            if account.webhook == webhook or self.store.replace_webhook(account, webhook):
                return

    def identify_by_key(self, key: str, game_id: str) -> Caller:
        name, _, given = key.partition(".")
        account = self.store.account(name) if PLAYER_NAME.fullmatch(name) else None
        if not account or not account.proof or not is_stream_key(given, account.proof, game_id):
            raise wrong_stream_key()
        return Caller(proof=account.proof, player=account.standing.name)

    def recheck_token(self, caller: Caller) -> None:
        """For a request that lasts: it is refused once its player's token has been rotated."""
        if caller.player:
            self._present(caller.player, caller.proof or "")

    def accounts(self, names: Sequence[str]) -> list[Account | Unreadable | None]:
        """Closed ones too. One of the service's bots is registered when it is first asked for."""
        found = self.store.accounts(names)
        missing = [name.lower() for name, account in zip(names, found, strict=True) if not account]
        for level in (new_bots := set(missing).intersection(RATED_LEVELS)):
            self.store.register(LadderStanding(name=level), proof="", receipt=None)
        return self.store.accounts(names) if new_bots else found

    def find(self, name: str) -> Account | None:
        (account,) = self.accounts([name]) if PLAYER_NAME.fullmatch(name) else [None]
        if isinstance(account, Unreadable):
            raise account
        return None if account is None or account.closed else account

    def get(self, name: str) -> Account:
        if account := self.find(name):
            return account
        detail = "No player has this name; /v1/players lists them all"
        raise Refusal(Code.NOT_FOUND, detail, params={"reason": "player"})

    def invitees(self, names: Sequence[str]) -> list[str]:
        """In the letter case that each was registered with. A refusal has every wrong one."""
        well_formed = [name for name in names if PLAYER_NAME.fullmatch(name)]
        accounts = dict(zip(well_formed, self.accounts(well_formed), strict=True))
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

    def note_game(self, caller: Caller, game_id: str, created_at: int) -> None:
        """Called before the seat is taken, so that no crash can hide a game from its player."""
        if caller.player:
            self.store.game_set("games", caller.player).add(game_id, created_at)

    def forget_game(self, names: Iterable[str], game_id: str) -> None:
        for name in names:
            self.store.game_set("games", name).remove([game_id], created_until=self._clock.now())

    def _issue(
        self, name: str, attempt: Attempt, commit: Callable[[str, StoredReceipt | None], bool]
    ) -> str | None:
        salt = secrets.token_hex(16)
        token = attempt.make_token(salt, at=0, prefix=f"qp_{name}_")
        receipt = attempt.keeping(orjson.dumps((attempt.body, salt)))
        # A retry is answered even when there is no room for more.
        if not self.store.receipt(attempt.receipt_name) and commit(digest(token), receipt):
            return token
        if stored := self.store.receipt(attempt.receipt_name):
            body, salt, *_ = orjson.loads(stored)
            attempt.check_same(body)
            return attempt.make_token(salt, at=0, prefix=f"qp_{name}_")
        # Redis's reply may have been lost, and the second try refused by the first.
        (account,) = self.store.accounts([name])
        return token if isinstance(account, Account) and account.proof == digest(token) else None

    def _present(self, name: str, proof: str) -> Account:
        account = self.store.account(name)
        if not account or not hmac.compare_digest(account.proof.encode(), proof.encode()):
            raise _wrong_token()
        now, lapse = self._clock.now(), self._settings.seek_seconds * 1000
        seekers_step = lapse / PRESENCE_STEPS if account.may_be_seeking else math.inf
        if now - account.seen > min(seekers_step, PRESENCE_MILLISECONDS):
            try:
                self.store.mark_online(account, now, offline_before=now - ONLINE_MILLISECONDS)
            except StorageUnavailable as error:  # a Redis that takes no writes can still be read
                if self._connection.is_total_outage(error):
                    raise
        return account


def _name_in(token: str) -> str:
    if found := TOKEN.fullmatch(token):
        return found[1]
    raise _wrong_token()


def _wrong_token() -> Refusal:
    detail = (
        "This is no player's present token; send the newest one, or register with POST /v1/players"
    )
    return Refusal(Code.UNAUTHORIZED, detail, params={"reason": "unknown"})
