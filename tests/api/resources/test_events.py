"""Events and streams."""

from itertools import groupby, islice

import pytest

from tests.support.api import codes, ok, play_out, refused
from tests.support.positions import NO_RED


class Follower:
    """A front end with no rules: it only moves tiles as events say."""

    def __init__(self):
        self.board, self.hand, self.sizes = [[] for _ in range(7)], [], {}

    def apply(self, event, you):
        kind, seat = event["type"], event.get("seat")
        if kind == "joined":
            self.sizes[seat] = 0
        elif kind == "round_started":
            self.board, self.hand = [list(stack) for stack in event["board"]], []
            self.sizes = dict.fromkeys(self.sizes, 0)
        elif kind == "swapped":
            left, right = event["columns"]
            self.board[left], self.board[right] = self.board[right], self.board[left]
        elif kind == "placed":
            stack = self.board[event["column"]]
            if event["pushed_out"]:
                assert stack.pop(0) == event["pushed_out"]
            assert len(stack) == event["row"]
            stack.append(event["tile"])
            self.lose(seat, 1, [event["tile"]] * (seat == you))
        elif kind == "left":
            self.lose(seat, self.sizes[seat], self.hand * (seat == you))
        elif kind in ("drew", "exchanged", "taken"):
            assert (event["tiles"] is not None) == (seat == you)
            if kind == "drew":
                self.sizes[seat] += event["count"]
                self.hand += event["tiles"] or []
            else:
                self.lose(seat, event["count"], event["tiles"] or [])

    def lose(self, seat, count, tiles):
        self.sizes[seat] -= count
        self.hand = [tile for tile in self.hand if tile not in tiles]


@pytest.mark.parametrize("players", [2, 4])
def test_events_alone_rebuild_every_version(api, players):
    hands = " / ".join(["R0", "R2M", "B1M", "Y5S"][:players])
    seats = api.position(hands, NO_RED, rounds=2, seed="events")
    views = {viewer: {} for viewer in (seats[0].token, seats[1].token, None)}

    def remember():
        for token, versions in views.items():
            game = ok(api.get(seats[0].path, token))
            versions[game["version"]] = game

    remember()
    if players == 4:
        seats[1].act("leave")
        remember()
    last = play_out(seats, after_each=remember)["version"]
    for token, versions in views.items():
        update, follower = ok(api.get(f"{seats[0].path}/events", token)), Follower()
        assert {"exchanged", "swapped", "taken"} <= {event["type"] for event in update["events"]}
        grouped = [
            (v, list(group)) for v, group in groupby(update["events"], lambda e: e["version"])
        ]
        assert [version for version, _ in grouped] == list(range(1, last + 1))
        for version, events in grouped:
            for event in events:
                follower.apply(event, update["game"]["you"])
            if version >= players:
                game = versions[version]
                assert (follower.board, follower.hand) == (game["board"], game["hand"])
                assert follower.sizes == {seat["seat"]: seat["tiles"] for seat in game["seats"]}


def test_a_stream_resumes_on_any_server_with_no_gap_and_no_repeat(api):
    seats = api.start(seed="resume")
    url, received = seats[0].get()["stream_url"], []

    def reconnect():
        headers = {"Last-Event-ID": str(received[-1]["version"])} if received else {}
        with api.stream(f"{url}&after=0", headers) as updates:
            received.extend(next(filter(None, updates))["events"])

    play_out(seats, after_each=reconnect)
    assert received == seats[0].events()


def test_a_stream_is_live_beats_and_closes_at_the_end(api):
    ada, bo = api.position("B0 / R2", "R0|R4|R5")
    with api.stream(
        f"{ada.path}/stream?after=2", {"Authorization": f"Bearer {bo.token}"}
    ) as updates:
        assert list(islice(updates, 3)) == [None] * 3
        ada.play("B0 6")
        assert codes(next(filter(None, updates))["game"]["hand"]) == ["R2"]
        bo.play("R2 3")
        (last,) = filter(None, updates)
    assert last["events"][-1]["type"] == "finished"
    seen_it = {"Last-Event-ID": str(last["game"]["version"])}
    assert api.request("GET", f"{ada.path}/stream", headers=seen_it).status_code == 204


def test_a_version_that_does_not_exist_is_refused(api):
    path = api.create().path
    refused(api.get(f"{path}/events", after=2), 422, "invalid_request")
    for last_id in ("2", "x", "-1"):
        refused(
            api.request("GET", f"{path}/stream", headers={"Last-Event-ID": last_id}),
            422,
            "invalid_request",
        )
