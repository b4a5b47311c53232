import asyncio
import inspect
import json
from collections.abc import Iterator
from typing import get_origin

import httpx2
import pytest

import quatro_sdk
from quatro.errors import Code, Refusal
from quatro.views.problems import problem_view
from quatro_sdk import AsyncQuatro, Quatro, models
from tests.support.contract import spec
from tests.support.ladder import Player
from tests.support.positions import setup
from tests.support.proxy import Relay


def test_every_operation_has_a_sync_and_an_async_method():
    for operations in spec()["paths"].values():
        for operation in operations.values():
            group, name = operation["operationId"].split(".")
            sync, awaited = (
                getattr(getattr(kind(), group), name) for kind in (Quatro, AsyncQuatro)
            )
            iterates = get_origin(inspect.signature(sync).return_annotation) is Iterator
            assert inspect.iscoroutinefunction(awaited) != iterates


def public_signatures(thing, name="client"):
    """Every name that can be reached from a client, with each method's signature as if sync."""
    if inspect.ismethod(thing):
        return {name: str(inspect.signature(thing)).replace("Async", "")}
    found = {name: None}
    if type(thing).__module__.startswith("quatro_sdk"):
        for member in dir(thing):
            if member == "__init__" or not member.startswith("_"):
                found |= public_signatures(getattr(thing, member), f"{name}.{member}")
    return found


def test_the_two_clients_have_the_same_public_signatures():
    sync = public_signatures(Quatro())
    assert {"client.__init__", "client.with_token", "client.moves.play"} <= sync.keys()
    assert public_signatures(AsyncQuatro()) == sync


@pytest.mark.parametrize(("retries", "tries"), [(None, 2), (0, 1), (2, 3)])
def test_a_client_with_another_token_may_have_other_retries(side, pauses, retries, tries):
    client = side.answered_by(*[httpx2.Response(503)] * 3, retries=1)
    with pytest.raises(quatro_sdk.Unavailable):
        side.finish(client.with_token("other", retries=retries).rules.get())
    assert [sent.headers["Authorization"] for sent in side.requests] == ["Bearer other"] * tries


def test_a_body_that_came_too_slowly_is_sent_again(side, pauses):
    problem = problem_view(Refusal(Code.TOO_SLOW, "Too slow"))
    client = side.answered_by(httpx2.Response(408, json=problem), httpx2.Response(204))
    assert side.finish(client.me.delete_webhook()) is None and len(side.requests) == 2


@pytest.mark.parametrize("url", ["ftp://localhost", "localhost?key=secret", "localhost/#/game/x"])
def test_what_is_no_base_url_is_refused(url):
    with pytest.raises(ValueError, match="URL looks like"):
        Quatro(url)


def test_two_async_players_and_a_stream(stack):
    async def play(me, game_id):
        game = await me.games.get(game_id, wait="turn")
        while game.status != "finished":
            game = await me.moves.play(game_id, game.legal_moves[0], wait="turn")
        return game

    async def watch(client, game_id):
        return [event async for update in client.games.stream(game_id) for event in update.events]

    async def main():
        async with AsyncQuatro(stack.url) as client:
            host = await client.games.create(name="Ada")
            guest = await client.games.join(host.game.id)
            players = [
                play(client.with_token(seating.token), host.game.id) for seating in (host, guest)
            ]
            return await asyncio.gather(*players, watch(client, host.game.id))

    one, two, events = asyncio.run(main())
    assert isinstance(events[-1], models.FinishedEvent)
    assert one.result == two.result == events[-1].result


def test_exceptions_carry_the_problem(stack):
    client = Quatro(stack.url)
    seating = client.games.create(setup=models.SetupRequest(hands=[["R2"], ["Y5"]]))
    me, game_id = client.with_token(seating.token), seating.game.id
    for call, kind, code in [
        (lambda: me.moves.place(game_id, "R2", 0), quatro_sdk.Conflict, "not_started"),
        (lambda: client.moves.swap(game_id, (0, 1)), quatro_sdk.Unauthorized, "unauthorized"),
        (lambda: client.games.get(""), quatro_sdk.NotFound, "not_found"),
        (lambda: next(client.games.stream("x")), quatro_sdk.NotFound, "not_found"),
        (lambda: me.moves.exchange(game_id, "X9"), quatro_sdk.InvalidRequest, "invalid_request"),
    ]:
        with pytest.raises(kind) as raised:
            call()
        assert raised.value.code == code
    assert list(raised.value.errors) == ["tile"]
    assert seating.token not in repr(seating)
    assert "key=" not in str(seating)


def test_a_move_whose_answer_was_lost_counts_once(stack):
    with Relay(stack.server.port) as relay:
        client = Quatro(f"127.0.0.1:{relay.port}")
        relay.drop_next_reply_to(b"POST /v1/games")
        seating = client.games.create(setup=setup("R2 / Y5"))
        relay.drop_next_reply_to(b"/seats")
        client.games.join(seating.game.id)
        relay.drop_next_reply_to(b"/moves/")
        game = client.with_token(seating.token).moves.place(seating.game.id, "R2", 0)
        assert (relay.dropped, game.version) == (3, 3)


def test_retries_back_off_honour_retry_after_and_keep_their_key(side, pauses):
    busy = [httpx2.Response(429, headers={"Retry-After": "7"}), *[httpx2.Response(502)] * 4]
    with pytest.raises(quatro_sdk.Unavailable):
        side.finish(side.answered_by(*busy, retries=4).games.create())
    assert pauses[0] == 7
    assert pauses[1] <= pauses[2] <= pauses[3] < 7
    keys = [sent.headers["Idempotency-Key"] for sent in side.requests]
    assert keys == keys[:1] * 5


def test_a_wait_gets_time_on_top_of_the_timeout(side):
    client = side.answered_by(*[httpx2.Response(404)] * 2, timeout=3)
    for options in ({}, {"wait": "turn", "timeout": 50}):
        with pytest.raises(quatro_sdk.NotFound):
            side.finish(client.games.get("x", **options))
    assert [sent.extensions["timeout"]["read"] for sent in side.requests] == [3, 53]


def test_an_answer_of_another_shape_is_not_quoted(side):
    client = side.answered_by(httpx2.Response(201, json={"token": "secret"}))
    with pytest.raises(quatro_sdk.QuatroError, match="unexpected_answer") as raised:
        side.finish(client.games.create())
    assert "secret" not in repr(raised.value)


def test_tiles_go_where_codes_do_and_a_picture_is_text(stack):
    with Quatro(stack.url) as client:
        game = client.games.create(bots=["random"], first_seat=0).game
        assert client.analysis.run(game.board, game.hand).moves
        assert "<svg" in client.games.picture(game.id)
        assert client.games.png(game.id).startswith(b"\x89PNG")
        setup = models.SetupRequest(hands=[game.hand[:1], game.hand[1:]])
        assert client.games.create(setup=setup, bots=["random"]).game.hand == game.hand[:1]


def test_paginate_gives_every_item_of_a_list(stack, api):
    player = Player(api)
    made = {api.create(player.token).id for _ in range(3)}
    with Quatro(stack.url, player.token) as client:
        assert {game.id for game in quatro_sdk.paginate(client.me.games, limit=2)} == made


def test_what_a_newer_service_adds_does_not_break_it(api, side):
    ada, _ = api.position("R2 / Y5")
    update = json.loads(
        api.get(f"{ada.path}/events", ada.token).text, object_hook=lambda o: {**o, "new": 1}
    )
    update["events"].append({"type": "emote", "face": ":)"})
    update["game"].update(status="paused", phase="bid", legal_moves=[{"type": "bid", "amount": 2}])
    update["game"]["hand"][0].update(color="purple", action="wild")
    client = side.answered_by(*(httpx2.Response(200, json=it) for it in (update, update["game"])))
    read = side.finish(client.games.events("x"))
    assert (read.game.status, read.game.hand[0].color) == ("paused", "purple")
    assert isinstance(read.events[0], models.JoinedEvent)
    assert read.events[-1] == models.UnknownEvent(type="emote", face=":)")
    side.finish(client.moves.play("x", read.game.legal_moves[0]))
    assert side.requests[1].url.path == "/v1/games/x/moves"
    assert json.loads(side.requests[1].content) == {"type": "bid", "amount": 2}
