import asyncio
import inspect
import json

import httpx2
import pytest

import quatro_sdk
from quatro_sdk import AsyncQuatro, Quatro, models
from tests.support.contract import spec
from tests.support.positions import setup
from tests.support.proxy import Relay


def answering(*responses, **options):
    """A client whose answers are canned, and the list of its requests."""
    requests, answers = [], iter(responses)

    def answer(request):
        requests.append(request)
        return next(answers)

    return Quatro(http=httpx2.Client(transport=httpx2.MockTransport(answer)), **options), requests


def test_every_operation_has_a_sync_and_an_async_method():
    for operations in spec()["paths"].values():
        for operation in operations.values():
            group, name = operation["operationId"].split(".")
            sync, awaited = (
                getattr(getattr(kind(), group), name) for kind in (Quatro, AsyncQuatro)
            )
            iterates = str(inspect.signature(sync).return_annotation).startswith("Iterator[")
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
def test_an_async_client_with_another_token_may_have_other_retries(retries, tries):
    requests = []

    def answer(request):
        requests.append(request)
        return httpx2.Response(503)

    client = AsyncQuatro(retries=1, http=httpx2.AsyncClient(transport=httpx2.MockTransport(answer)))
    with pytest.raises(quatro_sdk.Unavailable):
        asyncio.run(client.with_token("other", retries=retries).rules.get())
    assert len(requests) == tries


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
    with Relay(stack.servers[0].port) as relay:
        client = Quatro(f"127.0.0.1:{relay.port}")
        relay.drop_next_reply_to(b"POST /v1/games")
        seating = client.games.create(setup=setup("R2 / Y5"))
        relay.drop_next_reply_to(b"/seats")
        client.games.join(seating.game.id)
        relay.drop_next_reply_to(b"/moves/")
        game = client.with_token(seating.token).moves.place(seating.game.id, "R2", 0)
        assert (relay.dropped, game.version) == (3, 3)


def test_retries_back_off_honour_retry_after_and_keep_their_key(pauses):
    busy = [httpx2.Response(429, headers={"Retry-After": "7"}), *[httpx2.Response(502)] * 4]
    client, requests = answering(*busy, retries=4)
    with pytest.raises(quatro_sdk.Unavailable):
        client.games.create()
    assert pauses[0] == 7
    assert pauses[1] <= pauses[2] <= pauses[3] < 7
    assert (len(requests), len({request.headers["idempotency-key"] for request in requests})) == (
        5,
        1,
    )


def test_a_wait_gets_time_on_top_of_the_timeout():
    client, requests = answering(*[httpx2.Response(404)] * 2, timeout=3)
    for options in ({}, {"wait": "turn", "timeout": 50}):
        with pytest.raises(quatro_sdk.NotFound):
            client.games.get("x", **options)
    assert [request.extensions["timeout"]["read"] for request in requests] == [3, 53]


def test_what_a_newer_service_adds_does_not_break_it(api):
    ada, _ = api.position("R2 / Y5")
    update = json.loads(
        api.get(f"{ada.path}/events", ada.token).text, object_hook=lambda o: {**o, "new": 1}
    )
    update["events"].append({"type": "emote", "face": ":)"})
    update["game"].update(status="paused", phase="bid", legal_moves=[{"type": "bid", "amount": 2}])
    update["game"]["hand"][0].update(color="purple", action="wild")
    client, requests = answering(
        httpx2.Response(200, json=update), httpx2.Response(200, json=update["game"])
    )
    read = client.games.events("x")
    assert (read.game.status, read.game.hand[0].color, read.events[-1].type) == (
        "paused",
        "purple",
        "emote",
    )
    assert isinstance(read.events[0], models.JoinedEvent)
    client.moves.play("x", read.game.legal_moves[0])
    assert (requests[1].url.path, json.loads(requests[1].content)["amount"]) == (
        "/v1/games/x/moves/bid",
        2,
    )


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_a_silent_stream_is_noticed_and_resumed(stack, api, kind):
    ada, bo = api.position("B0 / R2", "R0|R4|R5")
    with Relay(stack.servers[0].port) as relay:
        url, versions = f"http://127.0.0.1:{relay.port}", []

        def receive(update):
            if not versions:
                relay.go_silent()
                ada.play("B0 6"), bo.play("R2 3")
            versions.extend(event.version for event in update.events)

        async def follow():
            async with AsyncQuatro(url, silence=1) as client:
                async for update in client.games.stream(ada.id):
                    receive(update)

        if kind == "async":
            asyncio.run(follow())
        else:
            for update in Quatro(url, silence=1).games.stream(ada.id):
                receive(update)
        assert versions == [event["version"] for event in ada.events()]
        assert list(Quatro(url).games.stream(ada.id, after=versions[-1])) == []
