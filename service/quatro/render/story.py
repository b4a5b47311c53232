"""An event as a sentence."""

from quatro.rules.tiles import listed
from quatro.table import event_views


def tell(event: event_views.Event, names: dict[int, str]) -> str | None:
    def who(seat: int) -> str:
        return f"{names.get(seat, 'Someone')} (seat {seat})"

    match event["type"]:
        case "joined":
            return f"{who(event['seat'])} joins."
        case "left":
            goes = "runs out of time" if event["reason"] == "timeout" else "leaves"
            return f"{who(event['seat'])} {goes}."
        case "round_started":
            return f"Round {event['round']} begins."
        case "placed":
            pushed = f", pushing out {event['pushed_out']['code']}" if event["pushed_out"] else ""
            where = f"in column {event['column']}{pushed}"
            return f"{who(event['seat'])} places {event['tile']['code']} {where}."
        case "swapped":
            return f"{who(event['seat'])} swaps columns {listed(event['columns'])}."
        case "drew":
            return f"{who(event['seat'])} draws {_tiles(event)}."
        case "exchanged":
            return f"{who(event['seat'])} cannot place, and puts back {_tiles(event)}."
        case "taken":
            return f"{who(event['seat'])} loses {_tiles(event)} to the minus two."
        case "round_ended":
            if event["winner"] is None or event["line"] is None:
                return "The round is a draw."
            by = "colour" if event["line"]["match"] == "color" else "number"
            return f"{who(event['winner'])} makes a line by {by}, and scores {event['points']}."
    return None


def _tiles(event: event_views.TilesMoved) -> str:
    if event["tiles"]:
        return listed(tile["code"] for tile in event["tiles"])
    return "a tile" if event["count"] == 1 else f"{event['count']} tiles"
