"""The soak's registered players. They note what they did, for `soak_audit` to check."""

import asyncio
import random
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import cycle

from quatro_sdk import AsyncQuatro
from quatro_sdk.errors import Unauthorized
from tests.faults.soak_games import TURN_SECONDS, play_out

REGULARS = ("ada", "bob", "cyd", "dee")
LEAVER, ROTATOR = "eve", "fay"
PATIENCE = 120  # seconds; it only keeps a lost notice from hanging the test


@dataclass
class Member:
    name: str
    client: AsyncQuatro
    notices: list = field(default_factory=list)

    @staticmethod
    async def register(name, client):
        return Member(name, client.with_token((await client.players.register(name)).token))

    async def follow_notices(self):
        while True:
            after = self.notices[-1].id if self.notices else 0
            self.notices += (await self.client.me.notices(after=after, wait="change")).items

    async def hear(self, kind, game_id):
        for _ in range(PATIENCE * 20):
            if any((n.type, n.game) == (kind, game_id) for n in reversed(self.notices)):
                return
            await asyncio.sleep(0.05)
        raise AssertionError(f"{self.name} got no {kind} for {game_id}")


class Club:
    def __init__(self, members, done, ledger):
        *self.regulars, self.leaver, self.rotator = members
        self.games = {}  # each as it ended, by its id
        self.challenges = {}  # the names of the host and the invitee, by the game's id
        self.replaced = []  # a client for each token that was replaced
        self._done, self._chance, self._ledger = done, random.Random(0), ledger

    @staticmethod
    async def register(clients, done, ledger):
        names = (*REGULARS, LEAVER, ROTATOR)
        members = [await Member.register(*pair) for pair in zip(names, cycle(clients))]
        return Club(members, done, ledger)

    async def play(self, is_time_to_leave):
        ada, bob, cyd, dee = self.regulars
        await asyncio.gather(
            *map(self._keep_seeking, self.regulars),
            self._keep_challenging(ada, bob),
            self._keep_challenging(dee, cyd),
            self._play_and_leave(ada, is_time_to_leave),
            self._keep_replacing_token(self.rotator),
        )

    async def _keep_replacing_token(self, member):
        while not self._done.is_set():
            token = (await member.client.me.rotate_token()).token
            self.replaced.append(member.client)
            member.client = member.client.with_token(token)
            await asyncio.sleep(0.25)

    async def _keep_seeking(self, member):
        while not self._done.is_set():
            # A bot takes on whoever is left over at the end.
            seating = await member.client.matchmaking.seek(bot_after=3)
            await self._play_out((member.client, seating))

    async def _keep_challenging(self, host, invitee):
        while not self._done.is_set():
            for public in (True, False):
                hosted = await self._invite(host, invitee, public=public)
                await invitee.hear("invited", hosted.game.id)
                await self._accept(host, invitee, hosted)
                host, invitee = invitee, host
            game_id = (await self._invite(host, invitee)).game.id
            await invitee.hear("invited", game_id)
            self.games[game_id] = await invitee.client.games.decline(game_id)

    async def _play_and_leave(self, host, is_time):
        """The account is closed with one game in progress and one invitation open."""
        leaver = self.leaver
        while not (is_time() or self._done.is_set()):
            await self._accept(host, leaver, await self._invite(host, leaver))
        begun, open_ = [(await self._invite(host, leaver, turn_seconds=None)).game for _ in (1, 2)]
        await leaver.client.games.join(begun.id)
        with suppress(Unauthorized):  # a retry finds that the first try ended the token
            await leaver.client.me.close()
        for game, kind in ((begun, "game_finished"), (open_, "invitation_ended")):
            await host.hear(kind, game.id)
            self.games[game.id] = await host.client.games.get(game.id)

    async def _invite(self, host, invitee, public=True, turn_seconds=TURN_SECONDS):
        seating = await host.client.games.create(
            invite=[invitee.name], public=public, turn_seconds=turn_seconds
        )
        self.challenges[seating.game.id] = (host.name, invitee.name)
        return seating

    async def _accept(self, host, invitee, hosted):
        joined = await invitee.client.games.join(hosted.game.id)
        await self._play_out((host.client, hosted), (invitee.client, joined))

    async def _play_out(self, *seatings):
        await play_out(seatings, self._chance, self._ledger)
        client, seating = seatings[0]
        self.games[seating.game.id] = await client.games.get(seating.game.id)
