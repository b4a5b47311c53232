"""Checks the service after a soak, against what its players were told."""

import asyncio
from collections import Counter, defaultdict
from itertools import permutations

import pytest

from quatro.bots.levels import RATED_LEVELS
from quatro_sdk.errors import NotFound, Unauthorized
from tests.faults.soak_club import PATIENCE

FIRST_RATING = 1500


async def audit(club, ledger, stranger):
    await check_tokens(club)
    for game_id, result in ledger.results.items():
        assert (await stranger.games.get(game_id)).result == result, "A game came back to life"
    games = list(club.games.values())
    for member in club.regulars:
        await check_notices(club, member)
        records = await records_of(member.client, member.name)
        check_records(member.name, records, games)
        public = [game for game in games if game.options.public]
        check_records(member.name, await records_of(stranger, member.name), public)
        player = await stranger.players.get(member.name)
        check_standing(player, games)
        check_chain(player, records, member.notices)
    rated = [game for game in games if game.rated]
    for level in RATED_LEVELS:
        check_records(level, await records_of(stranger, level), rated)
        check_standing(await stranger.players.get(level), games)
    for one, other in permutations([member.name for member in club.regulars], 2):
        met = [game for game in games if game.options.public and outcome_of(other, game)]
        assert tally_in(await stranger.players.versus(one, other)) == recount(one, met)
    await check_is_gone(club.leaver.name, stranger)


async def check_tokens(club):
    assert club.replaced and (await club.rotator.client.me.get()).name == club.rotator.name
    for client in (*club.replaced, club.leaver.client):
        with pytest.raises(Unauthorized):
            await client.me.get()


async def check_history(member, game_ids):
    """Each game is recorded once, a moment after its end."""
    async with asyncio.timeout(PATIENCE):
        while len(records := await records_of(member.client, member.name)) < len(game_ids):
            await asyncio.sleep(0.5)
    assert sorted(record.id for record in records) == sorted(game_ids)


def names_in(game):
    return [seat.player or seat.bot for seat in game.seats]


def has_begun(game):
    return game.result.reason != "abandoned"


def outcome_of(name, game):
    """None if they did not play in it."""
    if not has_begun(game) or name not in names_in(game):
        return None
    winners = game.result.winners
    return "win" if names_in(game).index(name) in winners else "loss" if winners else "draw"


def recount(name, games):
    counts = Counter(outcome_of(name, game) for game in games)
    return counts["win"], counts["draw"], counts["loss"]


def tally_in(answer):
    return answer.wins, answer.draws, answer.losses


def notices_due(club, name):
    due = {}
    for game in club.games.values():
        host, invitee = club.challenges.get(game.id, (None, None))
        if name in (host, invitee) or outcome_of(name, game):
            rest = ["game_started", "game_finished"] if has_begun(game) else ["invitation_ended"]
            due[game.id] = ["invited", *rest] if name == invitee else rest
    return due


async def check_notices(club, member):
    due = notices_due(club, member.name)
    for game_id, kinds in due.items():
        await member.hear(kinds[-1], game_id)
    heard = defaultdict(list)
    for notice in member.notices:
        heard[notice.game].append(notice.type)
    wrong = {game: kinds for game, kinds in heard.items() if kinds != due.get(game)}
    assert not wrong, f"{member.name} heard {wrong}"
    assert [notice.id for notice in member.notices] == [*range(1, len(member.notices) + 1)]
    assert not (await member.client.me.notices(after=len(member.notices))).items


async def records_of(client, name):
    page = await client.players.games(name)
    records = [*page.items]
    while page.next_cursor:
        page = await client.players.games(name, cursor=page.next_cursor)
        records += page.items
    return records


def check_records(name, records, games):
    played = [game for game in games if outcome_of(name, game)]
    due = [(game.id, outcome_of(name, game), game.rated, names_in(game)) for game in played]
    assert sorted((r.id, r.outcome, r.rated, names_in(r)) for r in records) == sorted(due)


def check_standing(player, games):
    assert tally_in(player) == recount(player.name, [game for game in games if game.rated])


def check_chain(player, records, notices):
    """In the order of the notices: a fault can have a later game counted before an earlier one."""
    by_id, rating = {record.id: record for record in records}, FIRST_RATING
    for record in (by_id[notice.game] for notice in notices if notice.type == "game_finished"):
        if record.rated:
            assert record.rating_before == rating, record
            rating = record.rating_after
        else:
            assert record.rating_before is record.rating_after is None, record
    assert player.rating == rating


async def check_is_gone(name, stranger):
    for route in (stranger.players.get, stranger.players.games):
        with pytest.raises(NotFound):
            await route(name)
    for listing in (stranger.players.list, stranger.players.leaderboard):
        assert name not in [player.name for player in (await listing()).items]
