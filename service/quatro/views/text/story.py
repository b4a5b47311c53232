"""Events as sentences, and a replay as a story."""

from collections.abc import Iterable, Iterator, Sequence

from quatro.model import Game
from quatro.model.events import LogEntry
from quatro.rules.tiles import join_words
from quatro.views import replay, schemas
from quatro.views.text.layout import board_view_lines, escape_unprintable, join_lines


def standing_of(seat: schemas.Seat) -> str:
    """What a name cannot prove, since anyone may sit under any. It does not repeat the name."""
    name, level, player = seat["name"], seat["bot"], seat["player"]
    if level:
        return "bot" if name.lower() == f"{level} bot" else f"bot: {escape_unprintable(level)}"
    if player:
        is_own_name = name.isascii() and name.lower() == player.lower()
        return "registered" if is_own_name else f"registered as {escape_unprintable(player)}"
    return "guest"


class Narrator:
    """Knows who is in each seat, as the events go by."""

    def __init__(self, seats: Iterable[schemas.Seat] = ()) -> None:
        self._names: dict[int, str] = {}
        self._present: dict[int, schemas.Seat] = {}
        self.update_seats(seats)

    def update_seats(self, seats: Iterable[schemas.Seat]) -> None:
        """The seats as they are after the events that are to be told."""
        self._present = {seat["seat"]: seat for seat in seats}
        self._names = {number: seat["name"] for number, seat in self._present.items()} | self._names

    def describe_seat(self, number: int) -> str:
        """Whatever a name says, the last brackets are ours."""
        seat = self._present.get(number)
        if seat and seat["player"]:
            return f"{escape_unprintable(seat['name'])} (seat {number}, {standing_of(seat)})"
        return self._named(number)

    def _named(self, number: int) -> str:
        """Before the start, a guest may have sat here under the present player's name."""
        return f"{escape_unprintable(self._names.get(number, 'Someone'))} (seat {number})"

    def describe_events(self, events: Iterable[schemas.Event]) -> Iterator[str]:
        """With the board that each round ended on."""
        for event in events:
            if sentence := self.describe_event(event):
                yield sentence
            if event["type"] == "round_ended":
                yield from ("", *board_view_lines(event["board"], event["line"]), "")

    def describe_event(self, event: schemas.Event) -> str | None:
        who = self.describe_seat
        match event["type"]:
            case "joined":
                self._names[event["seat"]] = event["name"]
                return f"{self._named(event['seat'])} joins."
            case "left":
                goes = "runs out of time" if event["reason"] == "timeout" else "leaves"
                seat = self._present.get(event["seat"])
                return f"{(who if seat and seat['out'] else self._named)(event['seat'])} {goes}."
            case "round_started":
                return f"Round {event['round']} begins."
            case "placed":
                out = f", pushing out {event['pushed_out']['code']}" if event["pushed_out"] else ""
                where = f"in column {event['column']}{out}"
                return f"{who(event['seat'])} places {event['tile']['code']} {where}."
            case "swapped":
                return f"{who(event['seat'])} swaps columns {join_words(event['columns'])}."
            case "drew":
                return f"{who(event['seat'])} draws {_tiles(event)}."
            case "exchanged":
                return f"{who(event['seat'])} cannot place, and puts back {_tiles(event)}."
            case "taken":
                return f"{who(event['seat'])} loses {_tiles(event)} to the minus two."
            case "counted":
                held = join_words(tile["code"] for tile in event["tiles"])
                return f"{who(event['seat'])} is left with {held}, worth {event['points']}."
            case "round_ended":
                if event["winner"] is None or event["line"] is None:
                    return "The round is a draw."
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
    """Or since that seat was taken, if it has not moved yet."""
    news: list[schemas.Event] = []
    for event in events:
        match event["type"]:
            case "joined" | "placed" | "swapped" | "exchanged" if event["seat"] == seat:
                news.clear()
            case _:
                news.append(event)
    return news


def _tiles(event: schemas.TilesMoved) -> str:
    if event["tiles"]:
        return join_words(tile["code"] for tile in event["tiles"])
    return "a tile" if event["count"] == 1 else f"{event['count']} tiles"


def replay_text(game: Game, log: Iterable[Sequence[LogEntry]]) -> list[bytes]:
    """In pieces, from a log that is read a stretch at a time."""
    ending = replay.build_replay(game, [])
    narrator = Narrator(ending["seats"])
    parts = [join_lines([f"The replay of game {ending['id']}", ""])]
    parts += [join_lines(narrator.describe_events(replay.events_in(stretch))) for stretch in log]
    fairness = (
        "It is a custom game, so its creator could know the tiles."
        if ending["custom"]
        else f"The commitment, shown during play: {ending['commitment']}"
    )
    seed = f"The seed: {escape_unprintable(ending['seed'])}"
    parts.append(join_lines([narrator.describe_result(ending["result"]), seed, fairness]))
    return [part.encode() for part in parts]
