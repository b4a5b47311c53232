import secrets

from quatro.rules import Sight
from tests.support.api import Seat, ok
from tests.support.servers import eventually


def pages(api, path, token=None, **query):
    """Every item of a list. The next page is asked for only when it is needed."""
    while True:
        page = ok(api.get(path, token, **query))
        yield from page["items"]
        if not (cursor := page["next_cursor"]):
            return
        query["cursor"] = cursor


def make_moves(seats, by, count):
    """Plays on, with no one winning, until that seat has made so many more moves."""
    game, by_number = seats[0].get(), {seat.number: seat for seat in seats}
    while count:
        seat = by_number[game["turn"]]
        game = seat.play(min(seat.get()["legal_moves"], key=lambda move: _wins(seat.game, move)))
        count -= seat is by


def _wins(game, move):
    state = Sight.of(game).sample()
    state.play(move)
    return state.over


class Player:
    def __init__(self, api, name=None, token=None):
        """With a token, it is one who has registered already."""
        self.api, self.name = api, name or f"P-{secrets.token_hex(4)}"
        self.token = token or ok(api.post("/v1/players", {"name": self.name}), 201)["token"]

    def seek(self, key=None, **body):
        seating = ok(self.api.post("/v1/matchmaking", body, self.token, key=key), 201)
        return Seat(self.api, seating, self.token)

    def cancel(self):
        return self.api.request("DELETE", "/v1/matchmaking", self.token)

    def record(self):
        return ok(self.api.get("/v1/me", self.token))

    def games(self, **query):
        return ok(self.api.get("/v1/me/games", self.token, **query))

    def history(self, **query):
        return list(pages(self.api, f"/v1/players/{self.name}/games", self.token, **query))

    def notices(self, **query):
        return ok(self.api.get("/v1/me/notices", self.token, **query))["items"]

    def invitations(self):
        return list(pages(self.api, "/v1/me/invitations", self.token))

    def beat(self, loser):
        """In a rated game. Returns its id once a worker has counted it."""
        wins, seats = self.record()["wins"], [self.seek(), loser.seek()]
        make_moves(seats, by=seats[1], count=3)
        ok(seats[1].act("leave"))
        eventually(lambda: self.record()["wins"] > wins)
        return seats[0].id
