"""Renders tournaments and their games as text."""

from collections.abc import Mapping, Sequence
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
    player_label,
)

# A round robin with more entrants than this is laid out by rounds, as a Swiss is.
MAX_CROSS_TABLE_COLUMNS = 26

_STALL_TEXTS = {
    "storage_full": " Its next games wait for room in the service's storage.",
    "rate_limited": " Its next games wait, since its organiser's address is making too many.",
}
_DECIDER_TEXTS: dict[str, str] = {
    **{each.tiebreak.name: f" on the {each.tiebreak.title} tie-break" for each in SYSTEMS.values()},
    "head_to_head": " on the games between those who were level",
}


class Encounter(NamedTuple):
    """One entrant's side of a pairing."""

    round: int
    name: str
    rival: str | None  # This is None for a bye.
    points: float | None  # This is None until one of the pairing's games is over.


def tournament_text(
    tournament: Tournament,
    encounters: Sequence[Encounter],
    display_names: Mapping[str, str],
    origin: str,
    needs_code: bool,
) -> str:
    """Return a tournament as a page of text: its status, standings, cross table and commands.

    `origin` is the service's URL. `needs_code` adds `--code` to the command that enters a bot.
    """
    organiser = _label(tournament["organiser"], display_names)
    lines = [
        f"Tournament {tournament['id']}: {escape_unprintable(tournament['name'])}",
        f"Its organiser is {organiser}, and this is version {tournament['version']}.",
        f"{_describe_options(tournament)}.",
        _describe_status(tournament, display_names),
        "",
        *_standings_lines(tournament),
        *(["", *_cross_table_lines(tournament, encounters)] if encounters else []),
        "",
        *_next_commands(tournament, origin, needs_code),
    ]
    return join_lines(lines)


def tournament_list_lines(
    tournaments: list[Tournament], display_names: Mapping[str, str]
) -> list[str]:
    """Return the lines of a list of tournaments, each with its options and status."""
    lines = []
    for tournament in tournaments:
        name = escape_unprintable(tournament["name"])
        organiser = _label(tournament["organiser"], display_names)
        lines += ["", f"Tournament {tournament['id']}, by {organiser}: {name}"]
        lines.append(f"  {_describe_options(tournament)}.")
        lines.append(f"  {_describe_status(tournament, display_names)}")
    return lines[1:]


def tournament_game_lines(
    games: list[TournamentGame], display_names: Mapping[str, str]
) -> list[str]:
    """Return the lines of a table of a tournament's games, with their entrants and results."""
    rows = [
        (
            game["round"],
            game["game"] or "",
            " against ".join(_label(name, display_names) for name in game["names"]),
            _describe_game_result(game, display_names),
        )
        for game in games
    ]
    return align_columns(
        [("round", "game", "entrants, the opener first", "result"), *rows], right=[0]
    )


def _label(name: str, display_names: Mapping[str, str]) -> str:
    """Return what to call an organiser or an entrant, given the display names by handle."""
    return player_label(name, display_names.get(name))


def _describe_options(tournament: Tournament) -> str:
    """Return a tournament's system, games for each pairing and turn time, in words."""
    options = tournament["options"]
    system = f"A {SYSTEMS[options['system']].title}"
    games = format_count(options["games"], "game")
    turn_time = format_duration(options["turn_seconds"])
    return f"{system} of {games} for each pairing, with {turn_time} a turn"


def _describe_status(tournament: Tournament, display_names: Mapping[str, str]) -> str:
    """Return sentences on a tournament's entrant count and progress, with any winners."""
    entrants = format_count(tournament["entrants"], "entrant")
    if tournament["status"] == "playing":
        place = f"round {tournament['round']} of {tournament['rounds']}"
        if resumes := tournament["next_round_at"]:
            return f"It has {entrants}, and rests after {place}. The next begins at {resumes}."
        stalled = tournament["stalled"]
        return f"It has {entrants}, and is in {place}.{_STALL_TEXTS[stalled] if stalled else ''}"
    winners = _describe_winners(tournament, display_names)
    return f"It has {entrants}, and is {tournament['status']}.{winners}"


def _describe_winners(tournament: Tournament, display_names: Mapping[str, str]) -> str:
    """Return a sentence on who won, with a space before it, or "" if that is not yet decided."""
    if tournament["winners"] is None:
        return ""
    match [_label(name, display_names) for name in tournament["winners"]]:
        case []:
            return " It has no winner."
        case [name]:
            return f" {name} wins{_DECIDER_TEXTS.get(tournament['decided_by'] or '', '')}."
        case names:
            return f" {', '.join(names[:-1])} and {names[-1]} share first place."


def _standings_lines(tournament: Tournament) -> list[str]:
    """Return the lines of the table of standings, or one line if no one has entered."""
    tiebreak = SYSTEMS[tournament["options"]["system"]].tiebreak.title
    headings = ("rank", "entrant", "points", "won", "drawn", "lost", tiebreak, "")
    rows = [
        (
            standing["rank"],
            player_label(standing["name"], standing["display_name"]),
            _format_points(standing["points"]),
            standing["wins"],
            standing["draws"],
            standing["losses"],
            _format_points(standing["tiebreak"]),
            "removed" if standing["removed"] else ("withdrawn" if standing["withdrawn"] else ""),
        )
        for standing in tournament["standings"]
    ]
    if not rows:
        return ["No one has entered."]
    return align_columns([headings, *rows], right=(0, 2, 3, 4, 5, 6))


def _cross_table_lines(tournament: Tournament, encounters: Sequence[Encounter]) -> list[str]:
    """Return a legend and a table of each entrant's points in each pairing.

    A small round robin has a column for each opponent. Any other has a column for each round.
    """
    numbers = {
        standing["name"]: number for number, standing in enumerate(tournament["standings"], 1)
    }
    cells: dict[tuple[str, int], str] = {}
    if (
        SYSTEMS[tournament["options"]["system"]].all_meet
        and len(numbers) <= MAX_CROSS_TABLE_COLUMNS
    ):
        legend = "Each cell has the row's points against that column's entrant."
        columns = list(numbers.values())
        cells |= dict.fromkeys(numbers.items(), "x")
        cells |= {
            (each.name, numbers[each.rival]): _format_points(each.points)
            for each in encounters
            if each.rival
        }
    else:
        legend = "Each column is a round. A cell has the row's points, and whom they were against."
        columns = list(range(1, max(each.round for each in encounters) + 1))
        for each in encounters:
            cell = f"{_format_points(each.points)} v {numbers[each.rival]}" if each.rival else "bye"
            cells[each.name, each.round] = cell
    rows = [
        (
            number,
            player_label(each["name"], each["display_name"]),
            *(cells.get((each["name"], column), "") for column in columns),
        )
        for number, each in enumerate(tournament["standings"], 1)
    ]
    return [
        legend,
        *align_columns([("", "", *columns), *rows], right={0, *range(2, len(columns) + 2)}),
    ]


def _next_commands(tournament: Tournament, origin: str, needs_code: bool) -> list[str]:
    """Return the commands, with captions, to enter, start, follow or download a tournament."""
    url = f"{origin}/v1/tournaments/{tournament['id']}"
    follow = [
        "To wait for a change:",
        f'  curl "{url}?after={tournament["version"]}&wait=change&format=text"',
    ]
    if tournament["status"] == "open":
        return [
            "To enter a bot:",
            f"  quatro bot mybot.py --name NAME --tournament {tournament['id']} --url {origin}"
            + (" --code CODE" if needs_code else ""),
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


def _describe_game_result(game: TournamentGame, display_names: Mapping[str, str]) -> str:
    """Return a tournament game's result in words, such as "ada wins" or "being played"."""
    if game["winner"] is None:
        endings = {None: "being played", "bye": "a bye", "draw": "a draw", "aborted": "aborted"}
        return endings.get(game["ending"], "a loss for both")
    how = {"walkover": " by a walkover", "no_show": " by a no-show"}.get(game["ending"] or "", "")
    late = "" if game["counts"] else ", after the cancel"
    return f"{_label(game['names'][game['winner']], display_names)} wins{how}{late}"


def _format_points(points: float | None) -> str:
    """Return points with at most two decimals and no trailing zeros, or "…" for None."""
    return "…" if points is None else f"{points:.2f}".rstrip("0").removesuffix(".")
