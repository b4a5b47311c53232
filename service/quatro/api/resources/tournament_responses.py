"""Build the views and the responses that show a tournament and its games."""

from collections.abc import Iterator, Mapping

from quatro.api import responses
from quatro.api.context import request, service
from quatro.api.responses import Response
from quatro.tournaments import standings
from quatro.tournaments.following import TournamentFixture
from quatro.tournaments.pairings import UNPLAYED, Pairing, Score
from quatro.tournaments.rounds import TournamentRounds
from quatro.tournaments.tournament import Tournament
from quatro.views import schemas
from quatro.views.projection import to_timestamp
from quatro.views.text.tournaments import Encounter, tournament_text

# This maps a game's stored score to its `ending` in the API. A game in play has an empty score.
_ENDINGS: dict[str, schemas.Ending | None] = {
    "": None,
    **dict.fromkeys(UNPLAYED, "walkover"),
    Score.BYE: "bye",
    Score.WON: "win",
    Score.LOST: "win",
    Score.RIVAL_ABSENT: "no_show",
    Score.ABSENT: "no_show",
    Score.BOTH_ABSENT: "no_show",
    Score.BOTH_WITHDREW: "walkover",
    Score.DRAWN: "draw",
    Score.ABORTED: "aborted",
}


def display_names_in(tournament: Tournament) -> dict[str, str]:
    """Look up the display names of a tournament's organiser and entrants, keyed by handle.

    A tournament stores none, so that a change or a closed account shows in it at once.
    """
    return service.players.store.display_names([tournament.organiser, *tournament.players])


def tournament_view(
    tournament: Tournament, display_names: Mapping[str, str] | None = None
) -> schemas.Tournament:
    """Return the API's Tournament, with its standings in the order of rank."""
    options, ranked = tournament.terms, tournament.entrants_by_rank()
    ranks = standings.ranks([entrant.rank_key for entrant in ranked])
    rests_until = None if tournament.is_over else tournament.rests_until
    return {
        "id": tournament.id,
        "version": tournament.version,
        "name": tournament.name,
        "organiser": tournament.organiser,
        "status": tournament.status,
        "options": {
            "system": options.system,
            "rounds": options.rounds,
            "games": options.games,
            "turn_seconds": options.turn_seconds,
            "pause_seconds": options.pause_seconds,
            "bots": options.bots,
            "invite": options.invite,
            "public": options.public,
        },
        "round": tournament.round,
        "rounds": tournament.rounds,
        "stalled": None if tournament.is_over else tournament.stalled,
        "next_round_at": to_timestamp(rests_until) if rests_until else None,
        "winners": tournament.winners,
        "decided_by": tournament.decided_by,
        "entrants": tournament.headcount,
        "barred": tournament.barred,
        "standings": [
            {
                "rank": rank,
                "name": entrant.name,
                "bot": entrant.bot,
                "points": entrant.tally.points,
                "games": entrant.tally.wins + entrant.tally.draws + entrant.tally.losses,
                "wins": entrant.tally.wins,
                "draws": entrant.tally.draws,
                "losses": entrant.tally.losses,
                "tiebreak": entrant.tally.tiebreak,
                "withdrawn": entrant.withdrawn,
                "removed": bool(entrant.removed),
                "display_name": (display_names or {}).get(entrant.name),
            }
            for rank, entrant in zip(ranks, ranked, strict=True)
        ],
        "created_at": to_timestamp(tournament.created_at),
    }


def tournament_game_view(
    rounds: TournamentRounds, fixture: TournamentFixture
) -> schemas.TournamentGame:
    """Return the API's TournamentGame for one game of a pairing, or for a bye or a walkover."""
    pairing, number = fixture.pairing, fixture.number
    counted = pairing.as_counted(rounds.tournament.absent)
    if is_counted := number < len(counted.scores):
        fixture = fixture._replace(pairing=counted)
    names, winner = pairing.seats(number), fixture.pairing.winner(number)
    return {
        "round": pairing.round,
        "game": fixture.game_id(rounds),
        "names": names,
        "status": "finished" if fixture.score else "playing",
        "winner": names.index(winner) if winner else None,
        "ending": _ENDINGS[fixture.score],
        "counts": is_counted and fixture.score != Score.ABORTED,
    }


def tournament_response(tournament: Tournament) -> Response[schemas.Tournament]:
    """Return the tournament as JSON, or as text with a cross-table.

    The cross-table needs a read of every pairing.
    """
    display_names = display_names_in(tournament)
    view = tournament_view(tournament, display_names)
    if not request.wants_text:
        return responses.json(view)
    pairings = service.tournaments.read_pairings(tournament.id)
    absent = tournament.absent
    encounters = [each for pairing in pairings for each in _encounters(pairing.as_counted(absent))]
    origin = request.service_url
    needs_code = bool(service.settings.registration_code)
    return responses.text(tournament_text(view, encounters, display_names, origin, needs_code))


def _encounters(pairing: Pairing) -> Iterator[Encounter]:
    """Yield a pairing's cells of the cross-table: one for each entrant, or just one for a bye."""
    if len(pairing.names) == 1:
        yield Encounter(round=pairing.round, name=pairing.names[0], rival=None, points=None)
        return
    sides = zip(pairing.names, pairing.names[::-1], standings.pairing_tallies(pairing), strict=True)
    for name, rival, tally in sides:
        points = tally.points if pairing.scores else None
        yield Encounter(round=pairing.round, name=name, rival=rival, points=points)
