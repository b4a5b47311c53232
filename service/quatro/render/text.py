"""A Game as text that a person can play from. It knows only what the projection shows."""

from collections.abc import Sequence

from quatro.render.characters import JOINERS, within_flags
from quatro.render.story import tell
from quatro.rules import COLUMNS, ROWS
from quatro.rules.tiles import listed
from quatro.table import event_views, views

LEGEND = "R G B Y are the colours; S swaps columns, P pushes one down, M takes two tiles."
NEWS_VERSIONS = 9  # three rivals' longest turns: an exchange, a drop and a swap


def printable(text: str) -> str:
    """Someone's text with nothing left in it that a terminal would obey."""
    if text.isprintable():
        return text
    flags = within_flags(text)
    return "".join(
        c if c.isprintable() or c in JOINERS or index in flags else ascii(c)[1:-1]
        for index, c in enumerate(text)
    )


def names_in(game: views.Game) -> dict[int, str]:
    return {seat["seat"]: printable(seat["name"]) for seat in game["seats"]}


def grid(board: views.Board, line: views.Line | None = None) -> list[str]:
    marked = {(cell["column"], cell["row"]) for cell in line["cells"]} if line else set()

    def cell(column: int, row: int) -> str:
        code = board[column][row]["code"] if row < len(board[column]) else " ."
        return f"[{code:3}]" if (column, row) in marked else f" {code:3} "

    rows = ["".join(cell(column, row) for column in range(COLUMNS)) for row in range(ROWS)]
    numbers = "".join(f"{column:^5}" for column in range(COLUMNS))
    return [
        *(f"|{row}|" for row in reversed(rows)),
        f"+{'-' * 5 * COLUMNS}+",
        f" {numbers}".rstrip(),
    ]


def verdict(result: views.Result, names: dict[int, str]) -> str:
    winners = listed(f"{names[seat]} (seat {seat})" for seat in result["winners"])
    wins = "wins" if len(result["winners"]) == 1 else "share the win"
    return {
        "line": f"{winners} {wins} with four in a row.",
        "score": f"{winners} {wins} on points.",
        "forfeit": f"{winners} {wins} by forfeit: the others left or ran out of time.",
        "draw": "The game is a draw.",
        "abandoned": "The game was abandoned before it began.",
    }[result["reason"]]


def game_text(game: views.Game, origin: str, events: Sequence[event_views.Event] = ()) -> str:
    ended = game["rounds"][-1] if len(game["rounds"]) == game["round"] else None
    stage = (
        f"round {game['round']} of {game['options']['rounds']}" if game["round"] else "not begun"
    )
    hand = "  ".join(tile["code"] for tile in game["hand"])
    lines = [
        f"Game {game['id']}: {stage}, version {game['version']}, {game['bag']} tiles in the bag",
        "",
        *grid(game["board"], ended["line"] if ended else None),
        LEGEND,
        "",
        *(_seat_line(seat, game) for seat in game["seats"]),
        "",
        *_last_round(game),
        *_news(game, events),
        *([f"Your hand: {hand}"] if hand else []),
        *_what_next(game, f"{origin}/v1/games"),
    ]
    return "\n".join(lines) + "\n"


def seating_text(seating: views.Seating, origin: str) -> str:
    token = f"TOKEN={seating['token']}\n" if seating["token"] else ""
    head = f"You have seat {seating['seat']}. Paste this into your shell:\n\n{token}"
    return f"{head}ID={seating['game']['id']}\n\n{game_text(seating['game'], origin)}"


def _news(game: views.Game, events: Sequence[event_views.Event]) -> list[str]:
    """What this round has seen since the viewer's last move."""
    names = names_in(game)
    news: list[str] = []
    for event in events:
        match event["type"]:
            case "round_started":
                news.clear()
            case "placed" | "swapped" | "exchanged" if event["seat"] == game["you"]:
                news.clear()
            case "placed" | "swapped" | "exchanged" | "taken" | "left" if game["round"]:
                news.append(tell(event, names) or "")
    return news


def _last_round(game: views.Game) -> list[str]:
    if not game["rounds"] or game["options"]["rounds"] == 1:
        return []
    last, number = game["rounds"][-1], len(game["rounds"])
    if last["winner"] is None:
        return [f"Round {number} was a draw."]
    return [f"Round {number} went to seat {last['winner']}, who scored {last['points']}."]


def _seat_line(seat: views.Seat, game: views.Game) -> str:
    notes = [
        f"{seat['tiles']} tile{'s' * (seat['tiles'] != 1)}",
        f"score {seat['score']}",
        *(["you"] if seat["seat"] == game["you"] else []),
        *([f"bot: {seat['bot']}"] if seat["bot"] else []),
        *([f"registered as {seat['player']}"] if seat["player"] else []),
        *(["out"] if seat["out"] else []),
    ]
    # The name comes last, so that it cannot pass for one of the notes.
    mark = ">" if seat["seat"] == game["turn"] else " "
    return f"{mark} Seat {seat['seat']} ({', '.join(notes)}): {printable(seat['name'])}"


def _what_next(game: views.Game, games: str) -> list[str]:
    url = f"{games}/{game['id']}"
    playing = any(seat["seat"] == game["you"] and not seat["out"] for seat in game["seats"])
    curl = '  curl -H "Authorization: Bearer $TOKEN"'
    wait = [f'{curl} "{url}?wait=turn&format=text"'] if playing else []
    names = names_in(game)
    if game["result"]:
        lines = [f"Game over. {verdict(game['result'], names)}"]
        if game["round"] and game["you"] is not None:
            lines += ["A rematch is offered. To accept:" if game["rematch"] else "For a rematch:"]
            lines += [f'{curl} -X POST "{url}/rematch?format=text"']
        return lines + ["For the replay:", f"  quatro replay {url}"] * bool(game["round"])
    if game["status"] == "waiting":
        join = [f"Waiting for {game['options']['players'] - len(game['seats'])} more."]
        if game["rematch_of"]:
            join += ["They take their seats with their tokens from the last game:"]
            join += [f'{curl} -X POST "{games}/{game["rematch_of"]}/rematch?format=text"']
        elif not game["rated"]:
            join += ["To join:", f'  curl -d name=Bo "{url}/seats?format=text"']
        return [*join, *(["To wait for your turn:", *wait] if wait else [])]
    clock = f" by {game['deadline']}" if game["deadline"] else ""
    if not game["legal_moves"]:
        assert game["turn"] is not None
        owed = "swap two columns" if game["phase"] == "swap" else f"{game['phase']} a tile"
        return [
            f"It is the turn of {names[game['turn']]} (seat {game['turn']}) to {owed}{clock}.",
            *wait,
        ]
    first = game["legal_moves"][0]
    fields = " ".join(
        f"-d {name}={_flat(value)}" for name, value in first.items() if name != "type"
    )
    command = f'{curl} {fields} "{url}/moves/{first["type"]}?wait=turn&format=text"'
    return [*_choices(game, clock), "For example:", command]


def _choices(game: views.Game, clock: str) -> list[str]:
    if game["phase"] == "swap":
        return [f"Your turn: swap any two columns{clock}."]
    if game["phase"] == "exchange":
        return [f"Your turn: none of your tiles fits, so exchange one{clock}."]
    lines = [f"Your turn: place a tile{clock}."]
    for tile in game["hand"]:
        columns = columns_for(tile, game)
        lines.append(
            f"  {tile['code']:3} fits {'columns ' + ' '.join(columns) if columns else 'nowhere'}"
        )
    return lines


def columns_for(tile: views.Tile, game: views.Game) -> list[str]:
    """Where the viewer may place this tile now."""
    return [
        str(move["column"])
        for move in game["legal_moves"]
        if move["type"] == "place" and move["tile"] == tile["code"]
    ]


def _flat(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)
