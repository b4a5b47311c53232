"""A stream whose game has lost its last writes."""

import asyncio

import httpx2
import pytest

from quatro_sdk import AsyncQuatro, InvalidRequest, Quatro


@pytest.fixture(params=["sync", "async"])
def follow(request):
    """Passes each Update of a stream to `receive`."""

    def in_sync(game_id, receive, *, url=None, mock=None, **options):
        with httpx2.Client(transport=mock) as http:
            for update in Quatro(url, http=http).games.stream(game_id, **options):
                receive(update)

    async def in_async(game_id, receive, *, url=None, mock=None, **options):
        async with httpx2.AsyncClient(transport=mock) as http:
            async for update in AsyncQuatro(url, http=http).games.stream(game_id, **options):
                receive(update)

    if request.param == "sync":
        return in_sync
    return lambda *arguments, **options: asyncio.run(in_async(*arguments, **options))


class Failover:
    """Loses a move once the stream has shown it, and wins the game once the stream is back."""

    def __init__(self, stack):
        self.stack, self.versions = stack, []
        self.ada, _ = stack.api.position("R2 / Y5", "R0|R4|R5")
        self.go_back = stack.redis.mark(f"*{self.ada.id}")
        self.ada.play("R2 6")

    def receive(self, update):
        self.versions.append(sorted({event.version for event in update.events}))
        if len(self.versions) == 1:
            self.stack.server.kill()
            self.go_back()
            self.stack.server.start()
        elif len(self.versions) == 2:
            self.ada.play("R2 3")


def test_with_restart_it_begins_again_at_version_1(own, follow):
    stack = own(worker=False)
    failover = Failover(stack)
    follow(failover.ada.id, failover.receive, url=stack.server.url, restart=True)
    assert failover.versions == [[1, 2, 3], [1, 2], [3]]


def test_by_default_it_raises(own, follow):
    stack = own(worker=False)
    failover = Failover(stack)
    with pytest.raises(InvalidRequest) as raised:
        follow(failover.ada.id, failover.receive, url=stack.server.url)
    assert list(raised.value.errors) == ["after"]
    assert failover.versions == [[1, 2, 3]]


@pytest.mark.parametrize(
    ("status", "fields", "after", "asked"),
    [
        (422, ["id"], 5, ["5"]),
        (422, ["after", "id"], 5, ["5"]),
        (400, ["after"], 5, ["5"]),
        (422, ["after"], -1, ["-1"]),
        (422, ["after"], "five", ["five"]),
        (422, ["after"], 5, ["5", "0"]),
    ],
)
def test_restart_hides_no_other_refusal(follow, status, fields, after, asked):
    problem = {"status": status, "title": "No", "code": "invalid_request", "detail": "No"}
    problem["errors"] = {field: ["Wrong."] for field in fields}
    afters = []

    def refuse(request):
        afters.append(request.url.params["after"])
        assert len(afters) <= len(asked), "It should have given up"
        return httpx2.Response(status, json=problem)

    with pytest.raises(InvalidRequest):
        follow("x", pytest.fail, mock=httpx2.MockTransport(refuse), after=after, restart=True)
    assert afters == asked
