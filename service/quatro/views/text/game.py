"""Renders the API's Game as text that a person can play from, and a list of games as lines."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from types import MappingProxyType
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
    player_label,
)
from quatro.views.text.story import Narrator, describe_occupant, explain_draw


class TextContext(NamedTuple):
    """What a game's text needs to know besides the Game itself."""

    origin: str  # The service's URL.
    now: int
    rematch_status: Status | Literal["abandoned"] | None = None
    rematch_seats: Collection[int] = ()  # The seats that have accepted the rematch.
    offers_left: int = 1  # How many more rematches may be offered.
    newest_version: int | None = None  # This is set only when the Game is an earlier version.
    display_names: Mapping[str, str] = MappingProxyType({})  # These are the invited players'.
    suggests_commands: bool = True  # They use $TOKEN, which means nothing in a batch of games.


def game_text(
    game: schemas.Game,
    context: TextContext,
    news: Sequence[schemas.Event] = (),
    *,
    round_end_is_told: bool = False,
) -> str:
    """Return a game as a page of text: the news, board, seats, hand and what to do next.

    `news` has the events to tell first. `round_end_is_told` says that the caller has already told
    how the last round ended.
    """
    has_commands = context.suggests_commands and not context.newest_version
    narrator = Narrator(game["seats"])
    stage = (
        f"round {game['round']} of {game['options']['rounds']}" if game["round"] else "not begun"
    )
    version = (
        f"{game['version']} of {context.newest_version}"
        if context.newest_version
        else game["version"]
    )
    return join_lines(
        [
            f"Game {game['id']}: {stage}, version {version}, {game['bag']} tiles in the bag",
            "",
            *_news_lines(game, news),
            *_board_lines(game),
            LEGEND,
            "",
            *(seat_line(seat, game) for seat in game["seats"]),
            "",
            *(
                []
                if round_end_is_told or _ends_a_round(news)
                else _last_round_lines(game, narrator)
            ),
            *hand_lines([tile["code"] for tile in game["hand"]]),
            *_status_lines(game, narrator, context),
            *(_next_commands(game, context) if has_commands else []),
        ]
    )


def seating_text(
    seating: schemas.Seating,
    context: TextContext,
    news: Sequence[schemas.Event],
    last_token: str | None = None,
) -> str:
    """Return the text for a seat just taken: its token and id as shell variables, and the game.

    `last_token` is the token that asked for this rematch. Only that token opens the last game.
    """
    token = f"TOKEN={seating['token']}\n" if seating["token"] else ""
    if token and last_token:
        token = f"LAST_TOKEN={last_token}\n{token}"
    head = f"You have seat {seating['seat']}. Paste this into your shell:\n\n{token}"
    return f"{head}ID={seating['game']['id']}\n\n{game_text(seating['game'], context, news)}"


def update_text(
    game: schemas.Game, context: TextContext, event_batches: Iterable[Sequence[schemas.Event]]
) -> Iterator[str]:
    """Yield an update as chunks of text: each batch of events, and then the game as it now is.

    A viewer who is waiting for someone else's move gets only the board and whose turn it is.
    """
    narrator, has_news, round_end_is_told = Narrator(game["seats"]), False, False
    for events in event_batches:
        lines = [*_event_lines(game, narrator, events)]
        has_news = has_news or bool(lines)
        round_end_is_told = round_end_is_told or _ends_a_round(events)
        yield join_lines(lines)
    yield "\n" if has_news else "Nothing new has happened.\n\n"
    is_only_watching = game["turn"] is not None and not game["legal_moves"]
    if is_only_watching:
        yield join_lines([*_board_lines(game), *_status_lines(game, narrator, context)])
    else:
        yield game_text(game, context, round_end_is_told=round_end_is_told)


def _board_lines(game: schemas.Game) -> list[str]:
    """Draw the game's board as lines of text, with the winning line marked if the round is over."""
    has_ended = len(game["rounds"]) == game["round"]
    return board_view_lines(game["board"], game["rounds"][-1]["line"] if has_ended else None)


def hand_lines(codes: Sequence[str]) -> list[str]:
    """Return a line that shows these tile codes as "Your hand", or no lines if there are none."""
    return [f"Your hand: {'  '.join(codes)}"] if codes else []


def seat_line(seat: schemas.Seat, game: schemas.Game) -> str:
    """Return a line with a seat's tile count, score and name, marked with ">" on its turn."""
    notes = [
        format_count(seat["tiles"], "tile"),
        f"score {seat['score']}",
        *(["you"] if seat["seat"] == game["you"] else []),
        describe_occupant(seat),
        *(["out"] if seat["out"] else []),
    ]
    # The name comes last, so that it cannot pass for one of the notes.
    mark = ">" if seat["seat"] == game["turn"] else " "
    return f"{mark} Seat {seat['seat']} ({', '.join(notes)}): {escape_unprintable(seat['name'])}"


def _describe_wait(game: schemas.Game, display_names: Mapping[str, str]) -> str:
    """Return a sentence on whom, or how many more players, a game is waiting for."""
    if game["invited"]:
        invited = (player_label(name, display_names.get(name)) for name in game["invited"])
        return f"Waiting for {join_words(invited)} to accept."
    return f"Waiting for {game['options']['players'] - len(game['seats'])} more."


def _invitation_commands(game: schemas.Game, origin: str) -> list[str]:
    """Return the lines that show an invited player how to accept or decline with curl."""
    url = f"{origin}/v1/games/{game['id']}"
    return [
        "To accept, with the token of a player who was invited:",
        f'  {CURL} -X POST "{url}/seats?format=text"',
        "To decline:",
        f'  {CURL} -X POST "{url}/decline?format=text"',
    ]


def _format_time_left(game: schemas.Game, now: int) -> str | None:
    """Return the time left for the current turn in words, or None if it has no deadline."""
    if not game["deadline"]:
        return None
    return format_duration(round(datetime.fromisoformat(game["deadline"]).timestamp() - now / 1000))


def legal_columns_for(tile: schemas.Tile, game: schemas.Game) -> list[str]:
    """Return the numbers, as strings, of the columns where the viewer may place this tile now."""
    return [
        str(move["column"])
        for move in game["legal_moves"]
        if move["type"] == "place" and move["tile"] == tile["code"]
    ]


def _news_lines(game: schemas.Game, events: Sequence[schemas.Event]) -> list[str]:
    """Return the lines that tell these events, except draws from the bag, and a blank line."""
    news = [event for event in events if event["type"] != "drew"]
    lines = [*_event_lines(game, Narrator(game["seats"]), news)]
    return [*lines, ""] if lines and lines[-1] else lines


def _event_lines(
    game: schemas.Game, narrator: Narrator, events: Sequence[schemas.Event]
) -> Iterator[str]:
    """Yield the lines that tell these events, without drawing the game's current board again."""
    for event in events:
        if event["type"] == "round_ended" and event["board"] == game["board"]:
            # The round ended on the game's current board, which the caller draws next.
            yield narrator.describe_event(event) or ""
        else:
            yield from narrator.describe_events([event])


def _ends_a_round(events: Sequence[schemas.Event]) -> bool:
    """Return True if a round ends in these events."""
    return any(event["type"] == "round_ended" for event in events)


def _last_round_lines(game: schemas.Game, narrator: Narrator) -> list[str]:
    """Return a line on how the last finished round ended, unless the game's result says it all."""
    if not game["rounds"]:
        return []
    last, number = game["rounds"][-1], len(game["rounds"])
    if last["winner"] is None:
        return [f"Round {number} was a draw{explain_draw(last)}."]
    if game["options"]["rounds"] == 1:
        return []
    return [
        f"Round {number} went to {narrator.describe_seat(last['winner'])}, "
        f"who scored {last['points']}."
    ]


def _status_lines(game: schemas.Game, narrator: Narrator, context: TextContext) -> list[str]:
    """Return lines on where the game stands: its result, whom it awaits, or whose turn it is.

    A viewer who must place a tile is also told where each of their tiles fits.
    """
    if game["result"]:
        return [f"Game over. {narrator.describe_result(game['result'])}"]
    if game["turn"] is None:
        return [_describe_wait(game, context.display_names)]
    clock = f", with {left} left" if (left := _format_time_left(game, context.now)) else ""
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


def _next_commands(game: schemas.Game, context: TextContext) -> list[str]:
    """Return the lines that suggest the viewer's next commands, such as to join, move or wait."""
    games_url = f"{context.origin}/v1/games"
    url = f"{games_url}/{game['id']}"
    playing = any(seat["seat"] == game["you"] and not seat["out"] for seat in game["seats"])
    wait = [f'  {CURL} "{url}?wait=turn&format=text"'] if playing else []
    if game["result"] and not game["round"] and game["rematch_of"]:
        return [
            "This rematch was declined, was left or lapsed. The last game says more:",
            f'  {_curl_for_last_game(game)} "{games_url}/{game["rematch_of"]}?format=text"',
        ]
    if game["result"]:
        review_commands = ["For a review:", f'  curl "{url}/review?format=text"']
        review_commands += ["For the replay:", f"  quatro replay {url}"]
        return (
            [*_rematch_commands(game, context, games_url), *review_commands]
            if game["round"]
            else []
        )
    if game["invited"] and game["you"] is None:
        return _invitation_commands(game, context.origin)
    if game["status"] == "waiting":
        return [
            *_joining_commands(game, games_url),
            *(["To wait for your turn:", *wait] if wait else []),
        ]
    if not game["legal_moves"]:
        return wait
    first = game["legal_moves"][0]
    fields = " ".join(
        f"-d {name}={_form_value(value)}" for name, value in first.items() if name != "type"
    )
    command = f'  {CURL} {fields} "{url}/moves/{first["type"]}?wait=turn&format=text"'
    return ["For example:", command]


def _joining_commands(game: schemas.Game, games_url: str) -> list[str]:
    """Return the curl commands, with captions, that fill a waiting game's seats or call it off."""
    if game["rematch_of"]:
        offer = f'"{games_url}/{game["rematch_of"]}/rematch?format=text"'
        lines = [
            "They take their seats with their tokens from the last game:",
            f"  {CURL} -X POST {offer}",
        ]
        if game["you"] is not None:
            lines += ["To call it off:", f"  {_curl_for_last_game(game)} -X DELETE {offer}"]
        return lines
    if game["rated"]:
        return []
    url = f"{games_url}/{game['id']}"
    if game["invited"]:
        return ["To call it off:", f'  {CURL} -X POST "{url}/leave?format=text"']
    lines = ["To join:", f'  curl -d name=Bo "{url}/seats?format=text"']
    if game["you"] is not None:
        lines += ["To give a seat to a bot:", f'  {CURL} -d level=casual "{url}/bots?format=text"']
    return lines


def _curl_for_last_game(game: schemas.Game) -> str:
    """Return the start of a curl command, with the viewer's token for the game before a rematch.

    A guest has a new token in each game, and a registered player keeps the same one.
    """
    if game["you"] is None:
        return "curl"
    is_player = any(seat["player"] for seat in game["seats"] if seat["seat"] == game["you"])
    return CURL if is_player else CURL.replace("$TOKEN", "$LAST_TOKEN")


def _rematch_commands(game: schemas.Game, context: TextContext, games_url: str) -> list[str]:
    """Return the curl commands, with captions, to ask for, accept or decline a rematch."""
    if game["you"] is None:
        return []
    url = f'"{games_url}/{game["id"]}/rematch?format=text"'
    ask = f"  {CURL} -X POST {url}"
    if context.rematch_status == "waiting":
        decline = f"  {CURL} -X DELETE {url}"
        if game["you"] in context.rematch_seats:
            return [
                "You have asked for a rematch. For your seat in it:",
                ask,
                "To call it off:",
                decline,
            ]
        return ["A rematch is offered. To accept:", ask, "To decline:", decline]
    if context.rematch_status in ("playing", "finished"):
        return ["The rematch has begun. For your seat in it:", ask]
    if context.offers_left < 1:
        return []
    if context.rematch_status == "abandoned":
        return ["The rematch was called off. To ask again:", f"  {CURL} -d again=true {url}"]
    return ["For a rematch:", ask]


def _form_value(value: object) -> str:
    """Return a value as a form field holds it, with a list's items joined by commas."""
    return ",".join(map(str, value)) if isinstance(value, list) else str(value)


def game_list_lines(games: list[schemas.Game], context: TextContext) -> list[str]:
    """Return the lines of a list of games, each with its options, status and seats."""
    lines = []
    for game in games:
        lines += [
            "",
            f"Game {game['id']}: {_describe_options(game)}",
            f"  {_describe_status(game, context)}",
        ]
        for seat in game["seats"]:
            name = escape_unprintable(seat["name"])
            lines.append(f"  Seat {seat['seat']} ({describe_occupant(seat)}): {name}")
        if game["invited"] and game["you"] is None:
            lines += [f"  {line}" for line in _invitation_commands(game, context.origin)]
    return lines[1:]


def starting_commands(origin: str) -> list[str]:
    """Return the curl commands, with captions, that an empty lobby offers for starting a game."""
    url = f'"{origin}/v1/games?format=text"'
    return [
        "To play against a bot:",
        f"  curl -d name=Ada -d bots=casual {url}",
        "To start a game that is listed here, for anyone to join:",
        f"  curl -d name=Ada -d public=true {url}",
        "For the rules and an introduction:",
        f'  curl "{origin}/llms.txt"',
    ]


def _describe_options(game: schemas.Game) -> str:
    """Return a game's options in words, such as "2 seats, 1 round, no clock, rated"."""
    options = game["options"]
    seconds, target = options["turn_seconds"], options["target_score"]
    parts = [
        f"{options['players']} seats",
        f"first to {format_count(target, 'point')}"
        if target
        else format_count(options["rounds"], "round"),
        f"{format_duration(seconds)} a turn" if seconds else "no clock",
        *(["rated"] if game["rated"] else []),
        *(["custom"] if game["custom"] else []),
    ]
    return ", ".join(parts)


def _describe_status(game: schemas.Game, context: TextContext) -> str:
    """Return one sentence on where a game stands: its result, whom it awaits, or whose turn."""
    narrator = Narrator(game["seats"])
    if game["result"]:
        return narrator.describe_result(game["result"])
    if game["turn"] is None:
        return _describe_wait(game, context.display_names)
    whose = (
        "your turn"
        if game["legal_moves"]
        else f"the turn of {narrator.describe_seat(game['turn'])}"
    )
    clock = f", with {left} left" if (left := _format_time_left(game, context.now)) else ""
    return f"In round {game['round']}, it is {whose}{clock}."
