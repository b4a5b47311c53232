import random

from tests.support.api import Seat, ok
from tests.support.ladder import make_moves, pages
from tests.support.servers import eventually


class Cup:
    """A tournament, as its organiser has it."""

    def __init__(self, organiser, name="Cup", stored_as=None, **options):
        self.api, self.organiser = organiser.api, organiser
        self.id = stored_as or self._create({"name": name, **options})
        self.path = f"/v1/tournaments/{self.id}"

    def _create(self, body):
        return ok(self.api.post("/v1/tournaments", body, self.organiser.token), 201)["id"]

    def get(self, **query):
        return ok(self.api.get(self.path, **query))

    def enter(self, player, key=None):
        return self.api.post(f"{self.path}/entries", token=player.token, key=key)

    def withdraw(self, name, by=None):
        return self.api.request(
            "DELETE", f"{self.path}/entries/{name}", (by or self.organiser).token
        )

    def start(self, by=None, key=None):
        return self.api.post(f"{self.path}/start", token=(by or self.organiser).token, key=key)

    def cancel(self, by=None):
        return self.api.post(f"{self.path}/cancel", token=(by or self.organiser).token)

    def begin(self, players):
        for player in players:
            ok(self.enter(player))
        return ok(self.start())

    def games(self, **query):
        return list(pages(self.api, f"{self.path}/games", **query))

    def standings(self):
        return {standing["name"]: standing for standing in self.get()["standings"]}

    def seat_of(self, player):
        """In their present game, if they have one."""
        own = [game for game in player.games()["items"] if game["tournament"] == self.id]
        assert len(own) <= 1
        return own and Seat(
            self.api, {"game": own[0], "seat": own[0]["you"], "token": player.token}
        )

    def until_over(self, meanwhile=lambda: None):
        def is_over():
            meanwhile()
            return (found := self.get())["status"] != "playing" and found

        return eventually(is_over, seconds=120, every=0.01)

    def play_out(self, players, meanwhile=lambda: None):
        """Random moves for these players, to the tournament's end."""

        def move():
            meanwhile()
            for seat in filter(None, map(self.seat_of, players)):
                while seat.game["legal_moves"]:
                    seat.play(random.choice(seat.game["legal_moves"]))

        return self.until_over(move)

    def resign_out(self, players, loser_of):
        """Each game is resigned by the name that `loser_of` picks from its two."""
        by_name = {player.name: player for player in players}

        def resign():
            for game in self.games():
                if game["status"] != "playing":
                    continue
                seats = {name: self.seat_of(by_name[name]) for name in game["names"]}
                if all(seat and seat.id == game["game"] for seat in seats.values()):
                    loser = seats[loser_of(sorted(seats))]
                    make_moves(list(seats.values()), by=loser, count=1)  # or it is a no-show
                    ok(loser.act("leave"))

        return self.until_over(resign)
