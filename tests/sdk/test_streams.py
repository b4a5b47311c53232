"""A game's stream of Updates, and the exports of one Replay a line."""

import json

import httpx2
import pytest

from quatro_sdk import ConnectionFailed, InvalidRequest
from tests.support.api import ok
from tests.support.proxy import Relay

CUT = httpx2.ReadError("cut")


class Chunks(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """A body that arrives in pieces. An exception among them breaks the connection."""

    def __init__(self, chunks):
        self.chunks = chunks

    def __iter__(self):
        for chunk in self.chunks:
            if isinstance(chunk, Exception):
                raise chunk
            yield chunk

    async def __aiter__(self):
        for chunk in self:
            yield chunk


def events(*chunks):
    headers = {"Content-Type": "text/event-stream"}
    return httpx2.Response(200, headers=headers, stream=Chunks(chunks))


def lines(*chunks):
    return httpx2.Response(200, stream=Chunks(chunks))


def refusal(status, fields):
    problem = {"status": status, "title": "No", "code": "invalid_request", "detail": "No"}
    problem |= {"type": "about:blank", "params": {}}
    return httpx2.Response(status, json=problem | {"errors": {name: ["No."] for name in fields}})


def afters(side):
    return [sent.url.params.get("after") for sent in side.requests]


@pytest.fixture
def messages(api):
    """Two messages of a stream. The first is at version 2, and the second ends the game."""
    ada, _ = api.position("R2 / Y5", "R0|R4|R5")
    first = ok(api.get(f"{ada.path}/events"))
    ada.play("R2 3")
    last = ok(api.get(f"{ada.path}/events", after=2))
    return [f"data: {json.dumps(update)}\n\n".encode() for update in (first, last)]


@pytest.fixture
def line(api):
    """A Replay whose seed has a character that `str.splitlines` takes for a line's end."""
    ada, _ = api.position("R2 / Y5", "R0|R4|R5")
    ada.play("R2 3")
    replay = ok(api.get(f"{ada.path}/replay")) | {"seed": "a\u2028é"}
    return json.dumps(replay, ensure_ascii=False).encode() + b"\n"


def test_a_silent_stream_is_noticed_and_resumed(stack, api, side):
    ada, bo = api.position("B0 / R2", "R0|R4|R5")
    with Relay(stack.server.port) as relay:
        client, versions = side.client(f"127.0.0.1:{relay.port}", silence=1), []

        def receive(update):
            if not versions:
                relay.go_silent()
                ada.play("B0 6"), bo.play("R2 3")
            versions.extend(event.version for event in update.events)

        side.finish(client.games.stream(ada.id), receive)
        assert versions == [event["version"] for event in ada.events()]
        assert side.finish(client.games.stream(ada.id, after=versions[-1])) == []


def test_a_stream_that_has_connected_sits_out_any_outage(side, messages, pauses):
    first, last = messages
    outage = [httpx2.Response(status, html="Back soon") for status in (502, 200) * 4]
    client = side.answered_by(events(first, last[:9], CUT), *outage, events(last), retries=0)
    assert [update.game.version for update in side.finish(client.games.stream("x"))] == [2, 3]
    assert afters(side) == [None] + ["2"] * 9
    assert pauses[-1] > 2


def test_a_stream_that_is_ahead_of_its_game_raises_or_restarts(stack, api, side):
    ada, _ = api.position("R2 / Y5", "R0|R4|R5")
    ada.play("R2 3")
    games = side.client(stack.url).games
    with pytest.raises(InvalidRequest) as raised:
        side.finish(games.stream(ada.id, after=9))
    assert list(raised.value.errors) == ["after"]
    updates = side.finish(games.stream(ada.id, after=9, restart=True))
    assert updates[0].events[0].version == 1


@pytest.mark.parametrize(
    ("status", "fields", "after", "asked"),
    [
        (422, ["after", "id"], 5, ["5"]),
        (400, ["after"], 5, ["5"]),
        (422, ["after"], -1, ["-1"]),
        (422, ["after"], 5, ["5", "0"]),
    ],
)
def test_restart_hides_no_other_refusal(side, status, fields, after, asked):
    client = side.answered_by(refusal(status, fields), refusal(status, fields))
    with pytest.raises(InvalidRequest):
        side.finish(client.games.stream("x", after=after, restart=True))
    assert afters(side) == asked


def test_lines_are_whole_however_they_arrive(side, line):
    client = side.answered_by(lines(*(bytes([byte]) for byte in line * 2)))
    assert [replay.seed for replay in side.finish(client.players.replays("x"))] == ["a\u2028é"] * 2


@pytest.mark.parametrize("end", [CUT, b'{"ha'], ids=["cut", "half a line"])
def test_lines_are_asked_for_again_only_until_the_first_has_come(side, line, pauses, end):
    client = side.answered_by(httpx2.Response(503), lines(end), lines(line, end), lines(line))
    received = []
    with pytest.raises(ConnectionFailed):
        side.finish(client.players.replays("x"), received.append)
    assert (len(side.requests), len(received)) == (3, 1)
