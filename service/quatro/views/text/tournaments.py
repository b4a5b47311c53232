"""A tournament as text."""

from collections.abc import Sequence
from typing import NamedTuple

from quatro.systems import SYSTEMS
from quatro.views.schemas import Tournament, TournamentGame
from quatro.views.text.layout import (
    CURL,
    align_columns,
    escape_unprintable,
    format_count,
    format_duration,
    join_lines,
)

MOST_COLUMNS = 26  # of a round robin's square; a larger one is laid out by rounds, as a Swiss is

_STALLS = {
    "storage_full": " Its next games wait for room in the service's storage.",
    "rate_limited": " Its next games wait, since its organiser's address is making too many.",
}
_DECIDERS: dict[str, str] = {
    **{each.tiebreak.name: f" on the {each.tiebreak.title} tie-break" for each in SYSTEMS.values()},
    "head_to_head": " on the games between those who were level",
}


class Encounter(NamedTuple):
    """One entrant's side of a pairing."""

    round: int
    name: str
    rival: str | None  # None is a bye
    points: float | None  # None until a game of it is over


def tournament_text(
    tournament: Tournament, encounters: Sequence[Encounter], origin: str, needs_code: bool
) -> str:
    lines = [
        f"Tournament {tournament['id']}: {escape_unprintable(tournament['name'])}",
        f"Its organiser is {tournament['organiser']}, and this is version {tournament['version']}.",
        f"{_terms(tournament)}.",
        _state(tournament),
        "",
        *_standings(tournament),
        *(["", *_cross_table(tournament, encounters)] if encounters else []),
        "",
        *_commands(tournament, origin, needs_code),
    ]
    return join_lines(lines)


def tournament_list_lines(tournaments: list[Tournament]) -> list[str]:
    lines = []
    for each in tournaments:
        lines += [
            "",
            f"Tournament {each['id']}, by {each['organiser']}: {escape_unprintable(each['name'])}",
        ]
        lines += [f"  {_terms(each)}.", f"  {_state(each)}"]
    return lines[1:]


def tournament_game_lines(games: list[TournamentGame]) -> list[str]:
    rows = [
        (game["round"], game["game"] or "", " against ".join(game["names"]), _result(game))
        for game in games
    ]
    return align_columns(
        [("round", "game", "entrants, the opener first", "result"), *rows], right=[0]
    )


def _terms(tournament: Tournament) -> str:
    options = tournament["options"]
    system = f"A {SYSTEMS[options['system']].title}"
    games = format_count(options["games"], "game")
    turn_time = format_duration(options["turn_seconds"])
    return f"{system} of {games} for each pairing, with {turn_time} a turn"


def _state(tournament: Tournament) -> str:
    entrants = format_count(tournament["entrants"], "entrant")
    if tournament["status"] == "playing":
        place = f"round {tournament['round']} of {tournament['rounds']}"
        if resumes := tournament["next_round_at"]:
            return f"It has {entrants}, and rests after {place}. The next begins at {resumes}."
        stalled = tournament["stalled"]
        return f"It has {entrants}, and is in {place}.{_STALLS[stalled] if stalled else ''}"
    return f"It has {entrants}, and is {tournament['status']}.{_winners(tournament)}"


def _winners(tournament: Tournament) -> str:
    match tournament["winners"]:
        case None:
            return ""
        case []:
            return " It has no winner."
        case [name]:
            return f" {name} wins{_DECIDERS.get(tournament['decided_by'] or '', '')}."
        case names:
            return f" {', '.join(names[:-1])} and {names[-1]} share first place."


def _standings(tournament: Tournament) -> list[str]:
    tiebreak = SYSTEMS[tournament["options"]["system"]].tiebreak.title
    headings = ("rank", "entrant", "points", "won", "drawn", "lost", tiebreak, "")
    rows = [
        (
            standing["rank"],
            standing["name"],
            _points(standing["points"]),
            standing["wins"],
            standing["draws"],
            standing["losses"],
            _points(standing["tiebreak"]),
            "removed" if standing["removed"] else "withdrawn" * standing["withdrawn"],
        )
        for standing in tournament["standings"]
    ]
    return (
        align_columns([headings, *rows], right=(0, 2, 3, 4, 5, 6))
        if rows
        else ["No one has entered."]
    )


def _cross_table(tournament: Tournament, encounters: Sequence[Encounter]) -> list[str]:
    numbers = {standing["name"]: n for n, standing in enumerate(tournament["standings"], 1)}
    cells: dict[tuple[str, int], str] = {}
    if SYSTEMS[tournament["options"]["system"]].all_meet and len(numbers) <= MOST_COLUMNS:
        key = "Each cell has the row's points against that column's entrant."
        columns = list(numbers.values())
        cells |= dict.fromkeys(numbers.items(), "x")
        cells |= {(e.name, numbers[e.rival]): _points(e.points) for e in encounters if e.rival}
    else:
        key = "Each column is a round. A cell has the row's points, and whom they were against."
        columns = list(range(1, max(each.round for each in encounters) + 1))
        for each in encounters:
            met = f"{_points(each.points)} v {numbers[each.rival]}" if each.rival else "bye"
            cells[each.name, each.round] = met
    rows = [
        (number, name, *(cells.get((name, column), "") for column in columns))
        for name, number in numbers.items()
    ]
    return [
        key,
        *align_columns([("", "", *columns), *rows], right={0, *range(2, len(columns) + 2)}),
    ]


def _commands(tournament: Tournament, origin: str, needs_code: bool) -> list[str]:
    url = f"{origin}/v1/tournaments/{tournament['id']}"
    follow = [
        "To wait for a change:",
        f'  curl "{url}?after={tournament["version"]}&wait=change&format=text"',
    ]
    if tournament["status"] == "open":
        return [
            "To enter a bot:",
            f"  quatro bot mybot.py --name NAME --tournament {tournament['id']} --url {origin}"
            + " --code CODE" * needs_code,
            "To enter yourself, with your player's token:",
            f'  {CURL} -X POST "{url}/entries?format=text"',
            "To start it, as its organiser:",
            f'  {CURL} -X POST "{url}/start?format=text"',
            *follow,
        ]
    lines = ["For its games:", f'  curl "{url}/games?format=text"']
    if tournament["status"] == "playing":
        return lines + follow
    return [*lines, "For every replay:", f'  curl "{url}/replays" -o replays.ndjson']


def _result(game: TournamentGame) -> str:
    if game["winner"] is None:
        told = {None: "being played", "bye": "a bye", "draw": "a draw", "aborted": "aborted"}
        return told.get(game["ending"], "a loss for both")
    how = {"walkover": " by a walkover", "no_show": " by a no-show"}.get(game["ending"] or "", "")
    late = "" if game["counts"] else ", after the cancel"
    return f"{game['names'][game['winner']]} wins{how}{late}"


def _points(points: float | None) -> str:
    return "…" if points is None else f"{points:.2f}".rstrip("0").removesuffix(".")
