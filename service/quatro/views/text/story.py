"""Describes events as sentences, and a replay as a story."""

from collections.abc import Iterable, Iterator, Sequence

from quatro.model import Game
from quatro.model.events import LogEntry
from quatro.rules import MAX_TURNS
from quatro.rules.tiles import join_words
from quatro.views import replay, schemas
from quatro.views.text.layout import board_view_lines, escape_unprintable, join_lines


def describe_occupant(seat: schemas.Seat) -> str:
    """Return what kind of occupant a seat has, such as "guest", "registered" or "bot".

    A name cannot prove this, because anyone may sit under any name. The bot's level or the
    registered name is added only if it differs from the seat's name.
    """
    name, level, player = seat["name"], seat["bot"], seat["player"]
    if level:
        return "bot" if name.lower() == f"{level} bot" else f"bot: {escape_unprintable(level)}"
    if player:
        is_own_name = name.isascii() and name.lower() == player.lower()
        return "registered" if is_own_name else f"registered as {escape_unprintable(player)}"
    return "guest"


def explain_draw(result: schemas.RoundResult) -> str:
    """Return a colon and why a round was drawn, or "" for a reason from another release."""
    return {
        "no_moves": ": no tile that is left fits anywhere",
        "turn_limit": f": no one made a line in {MAX_TURNS} turns",
    }.get(result["reason"], "")


class Narrator:
    """Turns events into sentences, and keeps track of who is in each seat as they go by."""

    def __init__(self, seats: Iterable[schemas.Seat] = ()) -> None:
        self._names: dict[int, str] = {}
        self._seats: dict[int, schemas.Seat] = {}
        self.update_seats(seats)

    def update_seats(self, seats: Iterable[schemas.Seat]) -> None:
        """Tell the narrator the seats as they are after the events that it is about to describe."""
        self._seats = {seat["seat"]: seat for seat in seats}
        self._names = {number: seat["name"] for number, seat in self._seats.items()} | self._names

    def describe_seat(self, number: int) -> str:
        """Return who is in a seat, such as "Ada (seat 0)" or "Bo (seat 1, registered)".

        The brackets come last, so that no name can forge them.
        """
        seat = self._seats.get(number)
        if seat and seat["player"]:
            return f"{escape_unprintable(seat['name'])} (seat {number}, {describe_occupant(seat)})"
        return self._name_and_seat(number)

    def _name_and_seat(self, number: int) -> str:
        """Return a seat's name and number, such as "Ada (seat 0)", without saying "registered".

        Before the start, a guest may have sat here under the current player's name.
        """
        return f"{escape_unprintable(self._names.get(number, 'Someone'))} (seat {number})"

    def describe_events(self, events: Iterable[schemas.Event]) -> Iterator[str]:
        """Yield the lines that tell these events, with the board that each round ended on."""
        for event in events:
            if sentence := self.describe_event(event):
                yield sentence
            if event["type"] == "round_ended":
                yield from ("", *board_view_lines(event["board"], event["line"]), "")

    def describe_event(self, event: schemas.Event) -> str | None:
        """Return a sentence for one event, or None for a kind that is not told.

        A `joined` event also updates the name that the narrator uses for that seat.
        """
        who = self.describe_seat
        match event["type"]:
            case "joined":
                self._names[event["seat"]] = event["name"]
                return f"{self._name_and_seat(event['seat'])} joins."
            case "left":
                verb = "runs out of time" if event["reason"] == "timeout" else "leaves"
                seat = self._seats.get(event["seat"])
                if seat and seat["out"]:
                    return f"{who(event['seat'])} {verb}."
                # Someone who left before the start is not the seat's current occupant.
                return f"{self._name_and_seat(event['seat'])} {verb}."
            case "round_started":
                return f"Round {event['round']} begins."
            case "placed":
                out = f", pushing out {event['pushed_out']['code']}" if event["pushed_out"] else ""
                where = f"in column {event['column']}{out}"
                return f"{who(event['seat'])} places {event['tile']['code']} {where}."
            case "swapped":
                return f"{who(event['seat'])} swaps columns {join_words(event['columns'])}."
            case "drew":
                return f"{who(event['seat'])} draws {_describe_tiles(event)}."
            case "exchanged":
                return f"{who(event['seat'])} cannot place, and puts back {_describe_tiles(event)}."
            case "taken":
                return f"{who(event['seat'])} loses {_describe_tiles(event)} to the minus two."
            case "counted":
                held = join_words(tile["code"] for tile in event["tiles"])
                return f"{who(event['seat'])} is left with {held}, worth {event['points']}."
            case "round_ended":
                if event["winner"] is None or event["line"] is None:
                    return f"The round is a draw{explain_draw(event)}."
                by = "colour" if event["line"]["match"] == "color" else "number"
                return f"{who(event['winner'])} makes a line by {by}, and scores {event['points']}."
            case "declined":
                return f"{escape_unprintable(event['name'])} declines the invitation."
            case "rematch":
                return "A rematch is asked for."
            case "rematch_declined":
                return f"{who(event['seat'])} calls the rematch off."
        return None

    def describe_result(self, result: schemas.Result) -> str:
        """Return a sentence that says who won the game and how, or why no one did."""
        winners = join_words(map(self.describe_seat, result["winners"]))
        wins = "wins" if len(result["winners"]) == 1 else "share the win"
        return {
            "line": f"{winners} {wins} with four in a row.",
            "score": f"{winners} {wins} on points.",
            "forfeit": f"{winners} {wins} by forfeit: the others left or ran out of time.",
            "draw": "The game is a draw.",
            "abandoned": "The game was called off, and has no result.",
        }.get(result["reason"], "The game is over.")


def events_since_last_move(
    events: Sequence[schemas.Event], seat: int | None
) -> list[schemas.Event]:
    """Return the events after this seat's last move, or after it joined if it has not moved."""
    news: list[schemas.Event] = []
    for event in events:
        match event["type"]:
            case "joined" | "placed" | "swapped" | "exchanged" if event["seat"] == seat:
                news.clear()
            case _:
                news.append(event)
    return news


def _describe_tiles(event: schemas.TilesMoved) -> str:
    """Return the codes of an event's tiles, or only their count, such as "2 tiles", if hidden."""
    if event["tiles"]:
        return join_words(tile["code"] for tile in event["tiles"])
    return "a tile" if event["count"] == 1 else f"{event['count']} tiles"


def replay_text(game: Game, log: Iterable[Sequence[LogEntry]]) -> list[bytes]:
    """Return a finished game's story as chunks of UTF-8 text, ending with its result and seed.

    The log is read one batch of entries at a time.
    """
    view = replay.build_replay(game, [])
    narrator = Narrator(view["seats"])
    parts = [join_lines([f"The replay of game {view['id']}", ""])]
    parts += [join_lines(narrator.describe_events(replay.replay_events(batch))) for batch in log]
    fairness = (
        "It is a custom game, so its creator could know the tiles."
        if view["custom"]
        else f"The commitment, shown during play: {view['commitment']}"
    )
    seed = f"The seed: {escape_unprintable(view['seed'])}"
    parts.append(join_lines([narrator.describe_result(view["result"]), seed, fairness]))
    return [part.encode() for part in parts]
