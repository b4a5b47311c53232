"""An event as a sentence."""

from quatro.rules.tiles import listed
from quatro.table.view import View


def tell(event: View, names: dict[int, str]) -> str | None:
    who = f"{names.get(event.get('seat', -1), 'Someone')} (seat {event.get('seat')})"
    match event["type"]:
        case "joined":
            return f"{who} joins."
        case "left":
            return f"{who} {'runs out of time' if event['reason'] == 'timeout' else 'leaves'}."
        case "round_started":
            return f"Round {event['round']} begins."
        case "placed":
            pushed = f", pushing out {event['pushed_out']['code']}" if event["pushed_out"] else ""
            return f"{who} places {event['tile']['code']} in column {event['column']}{pushed}."
        case "swapped":
            return f"{who} swaps columns {listed(event['columns'])}."
        case "drew":
            return f"{who} draws {_tiles(event)}."
        case "exchanged":
            return f"{who} cannot place, and puts back {_tiles(event)}."
        case "taken":
            return f"{who} loses {_tiles(event)} to the minus two."
        case "round_ended" if event["winner"] is None:
            return "The round is a draw."
        case "round_ended":
            winner = f"{names[event['winner']]} (seat {event['winner']})"
            by = "colour" if event["line"]["match"] == "color" else "number"
            return f"{winner} makes a line by {by}, and scores {event['points']}."
    return None


def _tiles(event: View) -> str:
    if event["tiles"]:
        return listed(tile["code"] for tile in event["tiles"])
    return "a tile" if event["count"] == 1 else f"{event['count']} tiles"
