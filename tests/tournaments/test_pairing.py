"""Who meets whom: single rounds against a brute force, and whole tournaments."""

from collections import Counter
from itertools import combinations
from random import Random
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from quatro.model.enums import System
from quatro.systems import SYSTEMS
from quatro.systems.meetings import Candidate
from quatro.systems.round_robin import pair_round_robin, round_robin_rounds
from quatro.systems.swiss import pair_swiss, swiss_rounds
from quatro.tournaments.pairings import UNPLAYED
from quatro.tournaments.rounds import GameReport, TournamentRounds
from quatro.tournaments.tournament import Tournament, TournamentOptions

repeatable = settings(derandomize=True, deadline=None, database=None)
seeded = st.integers(0, 2**32).map(Random)
RESULTS = [GameReport(0), GameReport(1), GameReport(None), GameReport(None, aborted=True)]


def names_of(count):
    return [f"p{number}" for number in range(count)]


def candidate(name, points=0, met=(), had_bye=False, openings=0):
    return Candidate(name, points, met, had_bye, openings)


@st.composite
def fields(draw):
    """Up to nine candidates, the best first, with anything from no past to a crowded one."""
    names, random = names_of(draw(st.integers(2, 9))), draw(seeded)
    crowding = draw(st.sampled_from([0, 0.2, 0.4, 0.7]))
    most_half_points = draw(st.sampled_from([0, 1, 3, 8, 3600]))
    met = [{*pair} for pair in combinations(names, 2) if random.random() < crowding]
    field = [
        candidate(
            name,
            points=random.randint(0, most_half_points) / 2,
            met={other for other in names if {name, other} in met},
            had_bye=random.random() < crowding,
            openings=random.randint(-2, 2),
        )
        for name in names
    ]
    return sorted(field, key=lambda each: -each.points)


def ways_to_pair(field):
    """Every round with no repeat and no second bye, as lists of candidates' tuples."""
    if not field:
        yield []
    elif len(field) % 2:
        for resting in field:
            if not resting.has_had_bye:
                for way in ways_to_pair([each for each in field if each != resting]):
                    yield [(resting,), *way]
    else:
        first, *rest = field
        for second in rest:
            if second.name not in first.has_met:
                for way in ways_to_pair([each for each in rest if each != second]):
                    yield [(first, second), *way]


def most_rounds(field, wanted):
    """That could be played from here, up to `wanted`."""
    most = 0
    for way in ways_to_pair(field) if wanted and len(field) > 1 else ():
        if (most := max(most, 1 + most_rounds(after(way), wanted - 1))) == wanted:
            break
    return most


def after(way):
    return [
        each._replace(
            has_met={*each.has_met, *(other.name for other in meeting)},
            has_had_bye=each.has_had_bye or len(meeting) == 1,
        )
        for meeting in way
        for each in meeting
    ]


def concerns(way, field):
    """The three in docs/reference/tournaments.md, in their order. Less is better."""
    pairs = [meeting for meeting in way if len(meeting) == 2]
    return (
        [-field.index(meeting[0]) for meeting in way if len(meeting) == 1],
        sum((one.points - two.points) ** 2 for one, two in pairs),
        sum(one.openings * two.openings > 0 for one, two in pairs),
    )


def start(entrants, random, **terms):
    tournament = Tournament(
        id="id",
        name="Cup",
        organiser="org",
        terms=TournamentOptions(**terms),
        secret=str(random.random()),
        client="client",
        created_at=0,
    )
    for name in names_of(entrants):
        tournament.enter(name)
    tournament.start("org")
    rounds = TournamentRounds(tournament, [])
    rounds.mark_attended(tournament.entrants)
    return rounds


def play(rounds, random, results=RESULTS, leaving=0.0):
    """To the end. Gives each round's new pairings, and the entrants' state as it was paired."""
    tournament, history = rounds.tournament, []
    while tournament.status == "playing":
        paired = tournament.paired
        rounds.advance(0)
        if tournament.paired > paired:
            new = [each for each in rounds.pairings if each.round == tournament.paired]
            history.append((new, still_in(rounds, tournament.paired)))
        for each in rounds.ready_pairings():
            rounds.begin_game(each)
            if random.random() < leaving:
                tournament.withdraw(random.choice(list(tournament.entrants)), "org")
            rounds.record_result(each, random.choice(results))
    return history


def still_in(rounds, number):
    """The points of those who have not withdrawn, without the bye of round `number`."""
    tournament = rounds.tournament
    byes = [each.names for each in rounds.pairings if each.round == number]
    return {
        name: entrant.tally.points - ([name] in byes) * tournament.terms.games / 2
        for name, entrant in tournament.entrants.items()
        if not entrant.withdrawn
    }


def opening_leads(pairings):
    leads = Counter()
    for each in pairings:
        for game, score in enumerate(each.scores):
            if score not in UNPLAYED:
                opener, other = each.seats(game)
                leads.update({opener: 1, other: -1})
    return leads


@pytest.mark.parametrize("count", [*range(2, 12), 63, 64])
def test_in_a_round_robin_every_two_meet_once_and_openers_are_balanced(count):
    names = names_of(count)
    rounds = [pair_round_robin(names, number + 1) for number in range(round_robin_rounds(count))]
    for meetings in rounds:
        assert sorted(name for meeting in meetings for name in meeting) == sorted(names)
    pairs = [meeting for meetings in rounds for meeting in meetings if len(meeting) == 2]
    assert Counter(map(frozenset, pairs)) == Counter(map(frozenset, combinations(names, 2)))
    byes = [meeting[0] for meetings in rounds for meeting in meetings if len(meeting) == 1]
    assert sorted(byes) == (sorted(names) if count % 2 else [])
    opened = Counter(opener for opener, _ in pairs)
    assert {opened[name] for name in names} == {(count - 1) // 2, count // 2}


@settings(repeatable, max_examples=500)
@given(fields())
def test_a_swiss_round_is_the_best_of_all_and_none_only_if_there_is_none(field):
    ways, meetings = list(ways_to_pair(field)), pair_swiss(field)
    assert (meetings is None) == (not ways)
    if ways:
        by_name = {each.name: each for each in field}
        chosen = [tuple(by_name[name] for name in meeting) for meeting in meetings]
        assert [tuple(sorted(each, key=field.index)) for each in chosen] in [
            sorted(way, key=lambda meeting: field.index(meeting[0])) for way in ways
        ]
        assert concerns(chosen, field) == min(concerns(way, field) for way in ways)
        assert all(meeting[0].openings <= meeting[-1].openings for meeting in chosen)


def test_the_leaders_part_when_their_meeting_would_leave_the_rest_stuck():
    field = [candidate("a", 2), candidate("b", 2, {"c"})]
    field += [candidate("c", 0, {"b", "d"}), candidate("d", 0, {"c"})]
    assert pair_swiss(field) == [("a", "c"), ("b", "d")]


def test_the_bye_passes_over_the_lowest_if_the_rest_could_not_meet():
    field = [candidate("a", 2, {"b"}), candidate("b", 1, {"a"}), candidate("c", 0)]
    assert pair_swiss(field) == [("a", "c"), ("b",)]


def test_fewer_than_two_are_not_paired():
    assert pair_swiss([]) is None
    assert pair_swiss([candidate("a")]) is None


@pytest.mark.parametrize("count", [255, 256])
def test_in_the_largest_field_with_the_widest_scores_neighbours_meet(count):
    field = [candidate(name, 1800 - 7 * place) for place, name in enumerate(names_of(count))]
    names = [each.name for each in field]
    assert pair_swiss(field) == [tuple(names[place : place + 2]) for place in range(0, count, 2)]


@settings(repeatable, max_examples=15)
@given(seeded)
def test_among_equally_good_rounds_the_same_one_is_always_chosen(random):
    points = sorted((random.randint(0, 12) / 2 for _ in range(61)), reverse=True)
    field = [
        candidate(f"p{place}", each, openings=random.randint(-1, 1))
        for place, each in enumerate(points)
    ]
    assert len({tuple(pair_swiss(field)) for _ in range(5)}) == 1


@pytest.mark.parametrize(
    ("entrants", "wanted", "rounds"),
    [(2, None, 1), (3, None, 3), (8, None, 4), (9, None, 5), (256, None, 9), (6, 9, 5), (6, 2, 2)],
)
def test_how_many_rounds_a_swiss_has(entrants, wanted, rounds):
    assert swiss_rounds(entrants, wanted) == rounds


@pytest.mark.parametrize(
    ("entrants", "wanted", "runs"),
    [(5, None, 40), (6, None, 40), (8, 7, 40), (13, 13, 5), (30, 29, 1)],
)
def test_a_swiss_plays_every_round_that_it_announced(entrants, wanted, runs):
    for random in map(Random, range(runs)):
        rounds = start(entrants, random, system="swiss", rounds=wanted)
        announced = rounds.tournament.rounds
        assert len(play(rounds, random)) == announced == (wanted or 4)


@settings(repeatable, max_examples=150)
@given(st.integers(2, 8), st.integers(1, 3), st.integers(1, 9), st.sampled_from([0, 0.1]), seeded)
def test_a_whole_swiss(entrants, games, wanted, leaving, random):
    rounds = start(entrants, random, system="swiss", games=games, rounds=wanted)
    history = play(rounds, random, leaving=leaving)

    def field_before(number, points):
        past = [each for each in rounds.pairings if each.round < number]
        met, leads = [set(each.names) for each in past], opening_leads(past)
        return [
            candidate(
                name, own, {o for o in points if {name, o} in met}, {name} in met, leads[name]
            )
            for name, own in points.items()
        ]

    assert len(history) == rounds.tournament.rounds
    for number, (pairings, points) in enumerate(history, 1):
        assert sorted(name for each in pairings for name in each.names) == sorted(points)
        field = field_before(number, points)
        by_name = {each.name: each for each in field}
        chosen = [tuple(by_name[name] for name in each.names) for each in pairings]
        ways = list(ways_to_pair(field))
        left = swiss_rounds(entrants, wanted) - number
        possible = most_rounds(field, left + 1) - 1
        assert most_rounds(after(chosen), left) == possible
        if any(most_rounds(after(w), left) < possible for w in ways):
            continue  # the best round may have had to give way
        if len(field) % 2:
            (bye,) = (meeting for meeting in chosen if len(meeting) == 1)
            assert bye[0].points == min(way[0][0].points for way in ways)
            ways = [way for way in ways if bye in way]
        assert concerns(chosen, field) == min(concerns(way, field) for way in ways)
    # A bye is a set of one, so this also forbids a second bye.
    assert set(Counter(frozenset(each.names) for each in rounds.pairings).values()) == {1}
    if len(history) < swiss_rounds(entrants, wanted):
        left = field_before(len(history) + 1, still_in(rounds, None))
        assert len(left) < 2 or not list(ways_to_pair(left))


@settings(repeatable, max_examples=60)
@given(st.integers(2, 9), st.integers(1, 3), st.sampled_from([0.03, 0.3]), seeded)
def test_a_round_robin_is_completed_whoever_withdraws(entrants, games, leaving, random):
    rounds = start(entrants, random, games=games)
    play(rounds, random, leaving=leaving)
    pairs = [each for each in rounds.pairings if len(each.names) == 2]
    assert sorted(sorted(each.names) for each in pairs) == [
        list(pair) for pair in combinations(names_of(entrants), 2)
    ]
    assert {len(each.scores) for each in pairs} == {games}


@settings(repeatable, max_examples=60)
@given(st.integers(2, 12), st.integers(1, 3), st.sampled_from(["swiss", "round_robin"]), seeded)
def test_a_tournament_hands_out_a_point_for_each_game(entrants, games, system, random):
    rounds = start(entrants, random, system=system, games=games)
    play(rounds, random, leaving=0.05)
    scores = Counter("".join(each.scores for each in rounds.pairings))
    for_byes = scores["b"] * games / 2 if system == "swiss" else 0
    points = sum(each.tally.points for each in rounds.tournament.entrants.values())
    assert points == sum(scores[score] for score in "10=+-") + for_byes


@settings(repeatable, max_examples=40)
@given(st.integers(2, 10), st.integers(1, 5), seeded)
def test_openers_even_out_over_a_round_robin(entrants, games, random):
    rounds = start(entrants, random, games=games)
    play(rounds, random)
    leads = opening_leads(rounds.pairings)
    assert {abs(lead) for lead in leads.values()} == {games * (entrants - 1) % 2}


@settings(repeatable, max_examples=20)
@given(st.sampled_from([16, 24, 32]), st.sampled_from([1, 3]), seeded)
def test_openers_even_out_over_a_swiss_whose_scores_leave_a_choice(entrants, games, random):
    rounds = start(entrants, random, system="swiss", games=games, rounds=4)
    play(rounds, random, results=[GameReport(None)])
    assert set(opening_leads(rounds.pairings).values()) == {0}


def test_each_system_has_an_entry_in_the_table():
    assert tuple(SYSTEMS) == get_args(System)
