"""This module moves a tournament on: it records results, gives walkovers and pairs rounds.

It does no I/O.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from quatro.store import keys
from quatro.systems.meetings import Candidate, RoundToPair
from quatro.tournaments import standings
from quatro.tournaments.pairings import UNPLAYED, Pairing, Score
from quatro.tournaments.tournament import Tournament

NO_SHOWS_TO_WITHDRAW = 2


class GameReport(NamedTuple):
    """How a tournament's game ended, in terms of its seat numbers.

    `moved` lists the seats that made a move, and `no_shows` those that went out without one.
    """

    winner: int | None
    aborted: bool = False
    moved: Sequence[int] = ()
    no_shows: Sequence[int] = ()


class TournamentRounds:
    """Moves a tournament through its rounds, changing it and its pairings in place."""

    def __init__(self, tournament: Tournament, pairings: list[Pairing]) -> None:
        self.tournament = tournament
        self.pairings = pairings

    def game_id(self, pairing: Pairing, game_number: int) -> str:
        """Return the id of one of a pairing's games, derived from the tournament's secret."""
        return keys.make_game_id(
            self.tournament.derive_bytes(f"game {pairing.round} {pairing.board} {game_number}")
        )

    def active_pairings(self) -> dict[str, Pairing]:
        """Return the pairings being played, keyed by game id."""
        playing = (each for each in self.pairings if each.is_playing)
        return {self.game_id(each, len(each.scores)): each for each in playing}

    def ready_pairings(self) -> list[Pairing]:
        """Return the pairings whose next game may begin: they have games left and none in play."""
        if self.tournament.status != "playing":
            return []
        games = self.tournament.terms.games
        return [each for each in self.pairings if not each.is_playing and not each.is_done(games)]

    def is_deserted(self, pairing: Pairing) -> bool:
        """Return True if both of a pairing's entrants have withdrawn from a running tournament."""
        entrants = self.tournament.entrants
        return self.tournament.status == "playing" and all(
            entrants[name].withdrawn for name in pairing.names
        )

    def mark_attended(self, names: Iterable[str]) -> None:
        """Record that these entrants have turned up, because each has looked at a game of theirs.

        This does nothing unless the tournament is being played.
        """
        if self.tournament.status == "playing":
            for name in names:
                self.tournament.entrants[name].attendance = "came"

    def begin_game(self, pairing: Pairing) -> None:
        """Mark the pairing's next game as decided on. The caller must then create the game."""
        self._assign_serial(pairing)
        pairing.is_making = True

    def record_result(self, pairing: Pairing, report: GameReport) -> None:
        """Score the pairing's game in play from its report, and update both entrants' attendance.

        An entrant who reaches NO_SHOWS_TO_WITHDRAW no-shows in a row is withdrawn. A game that ends
        after a cancellation is scored, but does not count.
        """
        seats = pairing.seats(len(pairing.scores))
        if report.aborted and self.is_deserted(pairing):
            pairing.scores += Score.BOTH_WITHDREW
        elif report.winner is None:
            pairing.scores += Score.ABORTED if report.aborted else Score.DRAWN
        elif seats[report.winner] == pairing.names[0]:
            pairing.scores += Score.RIVAL_ABSENT if report.no_shows else Score.WON
        else:
            pairing.scores += Score.ABSENT if report.no_shows else Score.LOST
        pairing.is_making = False
        if self.tournament.status != "playing":
            pairing.ended_late = True
            return
        for seat, name in enumerate(seats):
            entrant = self.tournament.entrants[name]
            if seat in report.moved:
                entrant.no_shows, entrant.attendance = 0, "came"
            elif entrant.attendance == "awaited":
                entrant.attendance = "absent"
            entrant.no_shows += seat in report.no_shows
            entrant.withdrawn |= entrant.no_shows >= NO_SHOWS_TO_WITHDRAW

    def advance(self, now: int) -> None:
        """Move the tournament on as far as it can go without a game being played.

        This gives walkovers and updates the standings. When a round is over, it pairs the next one
        after any pause, or finishes the tournament.
        """
        tournament = self.tournament
        while tournament.status == "playing":
            for each in self.ready_pairings():
                self._give_walkovers(each)
            self._update_tallies()
            if not all(each.is_done(tournament.terms.games) for each in self.pairings):
                return
            if tournament.paired != tournament.rounds and self._rest_between_rounds(now):
                return
            if tournament.paired == tournament.rounds or not self._pair_next_round():
                self._finish(now)

    def _finish(self, now: int) -> None:
        """Mark the tournament as finished, count its final standings, and name its winners."""
        tournament = self.tournament
        tournament.status, tournament.ended_at = "finished", now
        tournament.rounds = tournament.paired
        for entrant in tournament.entrants.values():
            if entrant.attendance == "awaited":
                entrant.attendance = "absent"
        self._update_tallies()
        tournament.decide_winners(self.pairings)

    def _rest_between_rounds(self, now: int) -> bool:
        """Start the pause between rounds unless it has begun, and return True while it lasts.

        There is no pause before the first round, or when fewer than two entrants are left.
        """
        tournament = self.tournament
        if not tournament.paired or sum(not e.withdrawn for e in tournament.entrants.values()) < 2:
            return False
        if tournament.rests_until is None:
            tournament.rests_until = now + 1000 * tournament.terms.pause_seconds
        return now < tournament.rests_until

    def _pair_next_round(self) -> bool:
        """Add the next round's pairings and score any bye, or return False if none can be made."""
        tournament, number = self.tournament, self.tournament.paired + 1
        tournament.rests_until = None
        next_round = RoundToPair(
            number=number,
            rounds_left=(tournament.rounds or 0) - tournament.paired,
            names_by_lot=[each.name for each in tournament.entrants_by_lot()],
            ranked=self._candidates(),
        )
        meetings = tournament.terms.rules.pair_round(next_round)
        for board, names in enumerate(meetings or ()):
            self.pairings.append(new := Pairing(round=number, board=board, names=list(names)))
            if len(names) == 1:
                self._score_unplayed(new, Score.BYE)
            tournament.paired = number
        return bool(meetings)

    def _candidates(self) -> list[Candidate]:
        """Return the entrants who have not withdrawn, best first, with what pairing them needs."""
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
        still_in = [each for each in self.tournament.entrants_by_lot() if not each.withdrawn]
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

    def _give_walkovers(self, pairing: Pairing) -> None:
        """Score a pairing's remaining games as forfeits, if either entrant has withdrawn."""
        first_is_out, second_is_out = (
            self.tournament.entrants[name].withdrawn for name in pairing.names
        )
        if first_is_out:
            score = Score.BOTH_FORFEITED if second_is_out else Score.FORFEITED
        elif second_is_out:
            score = Score.WALKED_OVER
        else:
            return
        while not pairing.is_done(self.tournament.terms.games):
            self._score_unplayed(pairing, score)

    def _score_unplayed(self, pairing: Pairing, score: Score) -> None:
        """Score the pairing's next game without playing it, as for a bye or a walkover."""
        self._assign_serial(pairing)
        pairing.scores += score

    def _assign_serial(self, pairing: Pairing) -> None:
        """Give the pairing's next game the tournament's next serial number."""
        self.tournament.games_made += 1
        pairing.serials.append(self.tournament.games_made)

    def _update_tallies(self) -> None:
        """Recompute every entrant's points and tie-breaks from all the pairings."""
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
