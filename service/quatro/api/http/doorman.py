"""What an address must get past before it adds a game or a seat."""

from quatro.api.http.call import Call
from quatro.model import Options
from quatro.players.credentials import digest


class Doorman:
    def __init__(self, call: Call) -> None:
        self._call = call

    def admit_game(self, options: Options) -> None:
        self._call.service.quota.take_for_game(self._call.client, options.rounds)

    def admit_join(self, game_id: str) -> None:
        # Each join and leave lengthens the log. A game's total would let one address shut it.
        self._call.spend("rejoin", within=digest(game_id, size=6))
        self._call.service.quota.take_for_seat(self._call.client)
