"""How a tournament goes on: results come in, walkovers are given, and rounds are paired. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from quatro.store import keys
from quatro.systems.meetings import Candidate, RoundToPair
from quatro.tournaments import standings
from quatro.tournaments.pairings import UNPLAYED, Pairing, Score
from quatro.tournaments.tournament import Tournament

MOST_NO_SHOWS = 2


class GameReport(NamedTuple):
    """How a game ended, by its seats."""

    winner: int | None
    aborted: bool = False
    moved: Sequence[int] = ()
    no_shows: Sequence[int] = ()


class TournamentRounds:
    """Changes the tournament and its pairings in place."""

    def __init__(self, tournament: Tournament, pairings: list[Pairing]) -> None:
        self.tournament = tournament
        self.pairings = pairings

    def game_id(self, of: Pairing, game: int) -> str:
        return keys.make_game_id(self.tournament.derive(f"game {of.round} {of.board} {game}"))

    def active_pairings(self) -> dict[str, Pairing]:
        """By the ids of their games."""
        playing = (each for each in self.pairings if each.is_playing)
        return {self.game_id(each, len(each.scores)): each for each in playing}

    def ready_pairings(self) -> list[Pairing]:
        """Those whose next game may be made."""
        if self.tournament.status != "playing":
            return []
        games = self.tournament.terms.games
        return [each for each in self.pairings if not each.is_playing and not each.is_done(games)]

    def is_deserted(self, of: Pairing) -> bool:
        entrants = self.tournament.entrants
        return self.tournament.status == "playing" and all(entrants[n].withdrawn for n in of.names)

    def mark_attended(self, names: Iterable[str]) -> None:
        """These have looked at a game of theirs. After the end, that changes nothing."""
        if self.tournament.status == "playing":
            for name in names:
                self.tournament.entrants[name].attendance = "came"

    def begin_game(self, of: Pairing) -> None:
        self._give_serial(of)
        of.is_making = True

    def record_result(self, of: Pairing, report: GameReport) -> None:
        seats = of.seats(len(of.scores))
        if report.aborted and self.is_deserted(of):
            of.scores += Score.BOTH_WITHDREW
        elif report.winner is None:
            of.scores += Score.ABORTED if report.aborted else Score.DRAWN
        elif seats[report.winner] == of.names[0]:
            of.scores += Score.RIVAL_ABSENT if report.no_shows else Score.WON
        else:
            of.scores += Score.ABSENT if report.no_shows else Score.LOST
        of.is_making = False
        if self.tournament.status != "playing":
            of.ended_late = True
            return
        for seat, name in enumerate(seats):
            entrant = self.tournament.entrants[name]
            if seat in report.moved:
                entrant.no_shows, entrant.attendance = 0, "came"
            elif entrant.attendance == "awaited":
                entrant.attendance = "absent"
            entrant.no_shows += seat in report.no_shows
            entrant.withdrawn |= entrant.no_shows >= MOST_NO_SHOWS

    def advance(self, now: int) -> None:
        """As far as it can go without a game being played."""
        tournament = self.tournament
        while tournament.status == "playing":
            for each in self.ready_pairings():
                self._give_walkovers(each)
            self._count()
            if not all(each.is_done(tournament.terms.games) for each in self.pairings):
                return
            if tournament.paired != tournament.rounds and self._is_resting(now):
                return
            if tournament.paired == tournament.rounds or not self._pair_next_round():
                self._finish(now)

    def _finish(self, now: int) -> None:
        tournament = self.tournament
        tournament.status, tournament.ended_at = "finished", now
        tournament.rounds = tournament.paired
        for entrant in tournament.entrants.values():
            if entrant.attendance == "awaited":
                entrant.attendance = "absent"
        self._count()
        tournament.name_winners(self.pairings)

    def _is_resting(self, now: int) -> bool:
        tournament = self.tournament
        if not tournament.paired or sum(not e.withdrawn for e in tournament.entrants.values()) < 2:
            return False
        if tournament.rests_until is None:
            tournament.rests_until = now + 1000 * tournament.terms.pause_seconds
        return now < tournament.rests_until

    def _pair_next_round(self) -> bool:
        tournament, number = self.tournament, self.tournament.paired + 1
        tournament.rests_until = None
        next_round = RoundToPair(
            number=number,
            rounds_left=(tournament.rounds or 0) - tournament.paired,
            names_by_lot=[each.name for each in tournament.by_lot()],
            ranked=self._candidates(),
        )
        meetings = tournament.terms.rules.pair_round(next_round)
        for board, names in enumerate(meetings or ()):
            self.pairings.append(new := Pairing(round=number, board=board, names=list(names)))
            if len(names) == 1:
                self._settle_unplayed(new, Score.BYE)
            tournament.paired = number
        return bool(meetings)

    def _candidates(self) -> list[Candidate]:
        rivals: dict[str, set[str]] = defaultdict(set)
        openings: Counter[str] = Counter()
        byes = {each.names[0] for each in self.pairings if len(each.names) == 1}
        for each in self.pairings:
            if len(each.names) == 2:
                first, second = each.names
                rivals[first].add(second)
                rivals[second].add(first)
                lead = sum(
                    (-1) ** n for n, score in enumerate(each.scores) if score not in UNPLAYED
                )
                openings.update({first: lead, second: -lead})
        still_in = [each for each in self.tournament.by_lot() if not each.withdrawn]
        return [
            Candidate(
                name=each.name,
                points=each.tally.points,
                has_met=rivals[each.name],
                has_had_bye=each.name in byes,
                openings=openings[each.name],
            )
            for each in sorted(still_in, key=lambda e: (-e.tally.points, -e.tally.tiebreak))
        ]

    def _give_walkovers(self, of: Pairing) -> None:
        first_is_out, second_is_out = (self.tournament.entrants[n].withdrawn for n in of.names)
        if first_is_out:
            score = Score.BOTH_FORFEITED if second_is_out else Score.FORFEITED
        elif second_is_out:
            score = Score.WALKED_OVER
        else:
            return
        while not of.is_done(self.tournament.terms.games):
            self._settle_unplayed(of, score)

    def _settle_unplayed(self, of: Pairing, score: Score) -> None:
        self._give_serial(of)
        of.scores += score

    def _give_serial(self, of: Pairing) -> None:
        self.tournament.games_made += 1
        of.serials.append(self.tournament.games_made)

    def _count(self) -> None:
        tournament = self.tournament
        totals = standings.compute_tallies(
            self.pairings,
            system=tournament.terms.system,
            games=tournament.terms.games,
            absent=tournament.absent,
            removed={name for name, entrant in tournament.entrants.items() if entrant.removed},
        )
        for name, entrant in tournament.entrants.items():
            entrant.tally = totals[name]
