"""A Game as text that a person can play from, and a list of games."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from quatro.model import Status
from quatro.rules.tiles import join_words
from quatro.views import schemas
from quatro.views.text.layout import (
    CURL,
    LEGEND,
    board_view_lines,
    escape_unprintable,
    format_count,
    format_duration,
    join_lines,
)
from quatro.views.text.story import Narrator, standing_of


class TextContext(NamedTuple):
    """What the text needs besides the Game."""

    origin: str  # the service's URL
    now: int
    rematch_status: Status | Literal["abandoned"] | None = None
    rematch_seats: Collection[int] = ()  # the seats that have taken the offer
    offers_left: int = 1
    newest_version: int | None = None  # the newest version, if the Game is an earlier one


def game_text(
    game: schemas.Game,
    setting: TextContext,
    news: Sequence[schemas.Event] = (),
    *,
    round_is_told: bool = False,
) -> str:
    narrator = Narrator(game["seats"])
    stage = (
        f"round {game['round']} of {game['options']['rounds']}" if game["round"] else "not begun"
    )
    version = (
        f"{game['version']} of {setting.newest_version}"
        if setting.newest_version
        else game["version"]
    )
    return join_lines(
        [
            f"Game {game['id']}: {stage}, version {version}, {game['bag']} tiles in the bag",
            "",
            *_news(game, news),
            *board_of(game),
            LEGEND,
            "",
            *(seat_line(seat, game) for seat in game["seats"]),
            "",
            *([] if round_is_told or _ends_a_round(news) else _last_round(game, narrator)),
            *hand_lines([tile["code"] for tile in game["hand"]]),
            *_state(game, narrator, setting.now),
            *([] if setting.newest_version else _commands(game, setting)),
        ]
    )


def seating_text(
    seating: schemas.Seating,
    setting: TextContext,
    news: Sequence[schemas.Event],
    last_token: str | None = None,
) -> str:
    """`last_token` is the one that asked for this rematch. Only it opens the last game."""
    token = f"TOKEN={seating['token']}\n" if seating["token"] else ""
    if token and last_token:
        token = f"LAST_TOKEN={last_token}\n{token}"
    head = f"You have seat {seating['seat']}. Paste this into your shell:\n\n{token}"
    return f"{head}ID={seating['game']['id']}\n\n{game_text(seating['game'], setting, news)}"


def update_text(
    game: schemas.Game, setting: TextContext, stretches: Iterable[Sequence[schemas.Event]]
) -> Iterator[str]:
    narrator, told, round_is_told = Narrator(game["seats"]), False, False
    for events in stretches:
        lines = [*_story(game, narrator, events)]
        told = told or bool(lines)
        round_is_told = round_is_told or _ends_a_round(events)
        yield join_lines(lines)
    yield "\n" if told else "Nothing new has happened.\n\n"
    is_only_watching = game["turn"] is not None and not game["legal_moves"]
    if is_only_watching:
        yield join_lines([*board_of(game), *_state(game, narrator, setting.now)])
    else:
        yield game_text(game, setting, round_is_told=round_is_told)


def board_of(game: schemas.Game) -> list[str]:
    has_ended = len(game["rounds"]) == game["round"]
    return board_view_lines(game["board"], game["rounds"][-1]["line"] if has_ended else None)


def hand_lines(codes: Sequence[str]) -> list[str]:
    return [f"Your hand: {'  '.join(codes)}"] if codes else []


def seat_line(seat: schemas.Seat, game: schemas.Game) -> str:
    notes = [
        format_count(seat["tiles"], "tile"),
        f"score {seat['score']}",
        *(["you"] if seat["seat"] == game["you"] else []),
        standing_of(seat),
        *(["out"] if seat["out"] else []),
    ]
    # The name comes last, so that it cannot pass for one of the notes.
    mark = ">" if seat["seat"] == game["turn"] else " "
    return f"{mark} Seat {seat['seat']} ({', '.join(notes)}): {escape_unprintable(seat['name'])}"


def waiting_for(game: schemas.Game) -> str:
    if game["invited"]:
        return f"Waiting for {join_words(game['invited'])} to accept."
    return f"Waiting for {game['options']['players'] - len(game['seats'])} more."


def answers_to(game: schemas.Game, origin: str) -> list[str]:
    """For a player who was invited."""
    url = f"{origin}/v1/games/{game['id']}"
    return [
        "To accept, with the token of a player who was invited:",
        f'  {CURL} -X POST "{url}/seats?format=text"',
        "To decline:",
        f'  {CURL} -X POST "{url}/decline?format=text"',
    ]


def time_left(game: schemas.Game, now: int) -> str | None:
    if not game["deadline"]:
        return None
    return format_duration(round(datetime.fromisoformat(game["deadline"]).timestamp() - now / 1000))


def legal_columns_for(tile: schemas.Tile, game: schemas.Game) -> list[str]:
    """Where the viewer may place this tile now."""
    return [
        str(move["column"])
        for move in game["legal_moves"]
        if move["type"] == "place" and move["tile"] == tile["code"]
    ]


def _news(game: schemas.Game, events: Sequence[schemas.Event]) -> list[str]:
    news = [event for event in events if event["type"] != "drew"]
    lines = [*_story(game, Narrator(game["seats"]), news)]
    return [*lines, ""] if lines and lines[-1] else lines


def _story(
    game: schemas.Game, narrator: Narrator, events: Sequence[schemas.Event]
) -> Iterator[str]:
    for event in events:
        if event["type"] == "round_ended" and event["board"] == game["board"]:
            yield narrator.describe_event(event) or ""  # its board is the one that follows
        else:
            yield from narrator.describe_events([event])


def _ends_a_round(events: Sequence[schemas.Event]) -> bool:
    return any(event["type"] == "round_ended" for event in events)


def _last_round(game: schemas.Game, narrator: Narrator) -> list[str]:
    if not game["rounds"] or game["options"]["rounds"] == 1:
        return []
    last, number = game["rounds"][-1], len(game["rounds"])
    if last["winner"] is None:
        return [f"Round {number} was a draw."]
    return [
        f"Round {number} went to {narrator.describe_seat(last['winner'])}, "
        f"who scored {last['points']}."
    ]


def _state(game: schemas.Game, narrator: Narrator, now: int) -> list[str]:
    if game["result"]:
        return [f"Game over. {narrator.describe_result(game['result'])}"]
    if game["turn"] is None:
        return [waiting_for(game)]
    clock = f", with {left} left" if (left := time_left(game, now)) else ""
    if not game["legal_moves"]:
        owed = "swap two columns" if game["phase"] == "swap" else f"{game['phase']} a tile"
        return [f"It is the turn of {narrator.describe_seat(game['turn'])} to {owed}{clock}."]
    if game["phase"] == "swap":
        return [f"Your turn: swap any two columns{clock}."]
    if game["phase"] == "exchange":
        return [f"Your turn: none of your tiles fits, so exchange one{clock}."]
    lines = [f"Your turn: place a tile{clock}."]
    for tile in game["hand"]:
        columns = " ".join(legal_columns_for(tile, game))
        lines.append(f"  {tile['code']:3} fits {f'columns {columns}' if columns else 'nowhere'}")
    return lines


def _commands(game: schemas.Game, setting: TextContext) -> list[str]:
    games = f"{setting.origin}/v1/games"
    url = f"{games}/{game['id']}"
    playing = any(seat["seat"] == game["you"] and not seat["out"] for seat in game["seats"])
    wait = [f'  {CURL} "{url}?wait=turn&format=text"'] if playing else []
    if game["result"] and not game["round"] and game["rematch_of"]:
        return [
            "This rematch was declined, was left or lapsed. The last game says more:",
            f'  {_as_in_last_game(game)} "{games}/{game["rematch_of"]}?format=text"',
        ]
    if game["result"]:
        looks_back = ["For a review:", f'  curl "{url}/review?format=text"']
        looks_back += ["For the replay:", f"  quatro replay {url}"]
        return [*_rematch(game, setting, games), *looks_back] if game["round"] else []
    if game["invited"] and game["you"] is None:
        return answers_to(game, setting.origin)
    if game["status"] == "waiting":
        return [*_joining(game, games), *(["To wait for your turn:", *wait] if wait else [])]
    if not game["legal_moves"]:
        return wait
    first = game["legal_moves"][0]
    fields = " ".join(
        f"-d {name}={_flat(value)}" for name, value in first.items() if name != "type"
    )
    command = f'  {CURL} {fields} "{url}/moves/{first["type"]}?wait=turn&format=text"'
    return ["For example:", command]


def _joining(game: schemas.Game, games: str) -> list[str]:
    if game["rematch_of"]:
        offer = f'"{games}/{game["rematch_of"]}/rematch?format=text"'
        lines = [
            "They take their seats with their tokens from the last game:",
            f"  {CURL} -X POST {offer}",
        ]
        if game["you"] is not None:
            lines += ["To call it off:", f"  {_as_in_last_game(game)} -X DELETE {offer}"]
        return lines
    if game["rated"]:
        return []
    url = f"{games}/{game['id']}"
    if game["invited"]:
        return ["To call it off:", f'  {CURL} -X POST "{url}/leave?format=text"']
    lines = ["To join:", f'  curl -d name=Bo "{url}/seats?format=text"']
    if game["you"] is not None:
        lines += ["To give a seat to a bot:", f'  {CURL} -d level=casual "{url}/bots?format=text"']
    return lines


def _as_in_last_game(game: schemas.Game) -> str:
    if game["you"] is None:
        return "curl"
    is_player = any(seat["player"] for seat in game["seats"] if seat["seat"] == game["you"])
    return CURL if is_player else CURL.replace("$TOKEN", "$LAST_TOKEN")


def _rematch(game: schemas.Game, setting: TextContext, games: str) -> list[str]:
    if game["you"] is None:
        return []
    url = f'"{games}/{game["id"]}/rematch?format=text"'
    ask = f"  {CURL} -X POST {url}"
    if setting.rematch_status == "waiting":
        decline = f"  {CURL} -X DELETE {url}"
        if game["you"] in setting.rematch_seats:
            return [
                "You have asked for a rematch. For your seat in it:",
                ask,
                "To call it off:",
                decline,
            ]
        return ["A rematch is offered. To accept:", ask, "To decline:", decline]
    if setting.rematch_status in ("playing", "finished"):
        return ["The rematch has begun. For your seat in it:", ask]
    if setting.offers_left < 1:
        return []
    if setting.rematch_status == "abandoned":
        return ["The rematch was called off. To ask again:", f"  {CURL} -d again=true {url}"]
    return ["For a rematch:", ask]


def _flat(value: object) -> str:
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def game_list_lines(games: list[schemas.Game], now: int, origin: str) -> list[str]:
    lines = []
    for game in games:
        lines += ["", f"Game {game['id']}: {_terms(game)}", f"  {_summary(game, now)}"]
        for seat in game["seats"]:
            lines.append(
                f"  Seat {seat['seat']} ({standing_of(seat)}): {escape_unprintable(seat['name'])}"
            )
        if game["invited"] and game["you"] is None:
            lines += [f"  {line}" for line in answers_to(game, origin)]
    return lines[1:]


def _terms(game: schemas.Game) -> str:
    options = game["options"]
    seconds, target = options["turn_seconds"], options["target_score"]
    terms = [
        f"{options['players']} seats",
        f"first to {format_count(target, 'point')}"
        if target
        else format_count(options["rounds"], "round"),
        f"{format_duration(seconds)} a turn" if seconds else "no clock",
        *(["rated"] if game["rated"] else []),
        *(["custom"] if game["custom"] else []),
    ]
    return ", ".join(terms)


def _summary(game: schemas.Game, now: int) -> str:
    narrator = Narrator(game["seats"])
    if game["result"]:
        return narrator.describe_result(game["result"])
    if game["turn"] is None:
        return waiting_for(game)
    whose = (
        "your turn"
        if game["legal_moves"]
        else f"the turn of {narrator.describe_seat(game['turn'])}"
    )
    clock = f", with {left} left" if (left := time_left(game, now)) else ""
    return f"In round {game['round']}, it is {whose}{clock}."
