"""Registering, proving who one is, and finding players and their games."""

import hmac
import re
import secrets
from collections.abc import Callable
from functools import partial

import orjson

from quatro.bots import LEVELS
from quatro.games.repository import GameRepository
from quatro.ladder import ratings
from quatro.players.credentials import Attempt, Caller, digest, stream_key, wrong_stream_key
from quatro.refusal import Refusal
from quatro.store import keys, lobby
from quatro.store.ladder import Account, LadderStore, Standing
from quatro.store.link import Link
from quatro.table import Table

NAME = re.compile(r"[A-Za-z0-9_-]{3,30}")
TOKEN = re.compile(rf"qp_({NAME.pattern})_[0-9a-f]{{40}}")

PRESENCE_STEPS = 20  # a seeker's presence is written at most this often in one lapse
SEATING_MILLISECONDS = 60_000  # a game is indexed before its seat is taken, by no more than this


class Players:
    def __init__(self, link: Link, tables: GameRepository) -> None:
        self.store = LadderStore(link)
        self.tables = tables

    def register(self, name: str, attempt: Attempt) -> tuple[Standing, str]:
        if name.lower() in LEVELS:
            raise Refusal("name_taken", f"{name} is one of the service's bots; choose another name")
        standing = ratings.newcomer(name)
        token = self._issue(name, attempt, partial(self.store.register, standing))
        if token is None:
            raise Refusal(
                "name_taken", f"{name} is taken, in some letter case; choose another name"
            )
        return self.get(name).standing, token

    def rotate(self, token: str, attempt: Attempt) -> tuple[Standing, str]:
        """Does its own checking, because a retry carries the token that it revoked."""
        found = TOKEN.fullmatch(token)
        new = found and self._issue(
            found[1], attempt, partial(self.store.rotate, found[1], digest(token))
        )
        if not found or not new:
            raise _wrong_token()
        return self.get(found[1]).standing, new

    def _issue(
        self, name: str, attempt: Attempt, commit: Callable[[str, tuple[str, str] | None], bool]
    ) -> str | None:
        salt = secrets.token_hex(16)
        token = attempt.token(salt, 0, f"qp_{name}_")
        receipt = (
            (attempt.name, orjson.dumps((attempt.body, salt)).decode()) if attempt.name else None
        )
        if commit(digest(token), receipt):
            return token
        if stored := self.store.receipt(attempt.name):
            body, salt = orjson.loads(stored)
            attempt.check_same(body)
            return attempt.token(salt, 0, f"qp_{name}_")
        # Redis's reply may have been lost, and the second try refused by the first.
        account = self.store.account(name)
        return token if account and account.proof == digest(token) else None

    def identify(self, token: str) -> Caller:
        found = TOKEN.fullmatch(token)
        if not found:
            raise _wrong_token()
        return self._caller(self._present(found[1], digest(token)), token)

    def identify_by_key(self, key: str, game_id: str) -> Caller:
        name, _, given = key.partition(".")
        account = self.store.account(name) if NAME.fullmatch(name) else None
        if not account or not account.proof:
            raise wrong_stream_key()
        if not hmac.compare_digest(stream_key(account.proof, game_id).encode(), given.encode()):
            raise wrong_stream_key()
        return self._caller(account, None)

    def _caller(self, account: Account, token: str | None) -> Caller:
        name, proof = account.standing.name, account.proof
        recheck = partial(self._present, name, proof)
        return Caller(token, proof, name, recheck=recheck, channel=keys.player_channel(name))

    def _present(self, name: str, proof: str) -> Account:
        account = self.store.account(name)
        if not account or not hmac.compare_digest(account.proof, proof):
            raise _wrong_token()
        now, lapse = self.tables.clock.now(), self.tables.settings.seek_seconds * 1000
        if account.seek and now - account.seen > lapse / PRESENCE_STEPS:
            self.store.touch(name, now)
        return account

    def get(self, name: str) -> Account:
        account = self.store.account(name) if NAME.fullmatch(name) else None
        if account is None and name.lower() in LEVELS:
            self.store.register(ratings.newcomer(name.lower()), "", None)
            account = self.store.account(name)
        if account is None:
            raise Refusal("not_found", "No player has this name; the leaderboard lists them all")
        return account

    def leaderboard(self, limit: int, cursor: str | None) -> tuple[list[Standing], str | None]:
        for level in LEVELS if cursor is None else ():
            self.get(level)
        ranks = self.store.ranks(cursor, limit + 1)
        accounts = self.store.accounts([rank.partition("-")[2] for rank in ranks[:limit]])
        standings = [account.standing for account in accounts if account]
        return standings, ranks[limit - 1] if len(ranks) > limit else None

    def index(self, caller: Caller, game_id: str) -> None:
        if caller.player:
            self.store.index_game(caller.player, game_id, self.tables.clock.now())

    def unfinished(
        self, caller: Caller, limit: int, cursor: str | None
    ) -> tuple[list[Table], str | None]:
        assert caller.player
        game_ids = self.store.indexed_games(caller.player)
        live = {
            lobby.place(table.header.created_at, table.id): table
            for table in self.tables.find(game_ids)
            if table
            and not table.result
            and caller.occupant in table.header.seat_of
            and not table.is_out(caller.seat_at(table))
        }
        done = set(game_ids).difference(table.id for table in live.values())
        self.store.forget_games(
            caller.player, [*done][:1000], self.tables.clock.now() - SEATING_MILLISECONDS
        )
        places = sorted((place for place in live if cursor is None or place < cursor), reverse=True)
        return [live[place] for place in places[:limit]], places[limit - 1] if len(
            places
        ) > limit else None


def _wrong_token() -> Refusal:
    detail = (
        "This is no player's present token; send the newest one, or register with POST /v1/players"
    )
    return Refusal("unauthorized", detail)
