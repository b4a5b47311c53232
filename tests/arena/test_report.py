import pytest

from quatro.arena.model import ArenaConfig, EntrantFault, PlayedGame
from quatro.arena.results import ArenaTally, build_report
from quatro.arena.schedule import ArenaSchedule
from quatro.arena.statistics import wilson_interval
from quatro.cli.arena_text import format_report


def game(seats, **outcome):
    count = len(seats)
    return PlayedGame(number=0, seats=seats, seconds=[0.0] * count, moves=[1] * count, **outcome)


def report_of(names, games, players=None):
    tally = ArenaTally(ArenaSchedule(len(names), players))
    for played in games:
        tally.add(played)
    return build_report(ArenaConfig(entrants=tuple(names), seed="seed"), tally)


def test_a_draw_is_shared_but_is_a_loss_for_an_entrant_who_forfeited():
    seats = (0, 1, 2)
    games = [game(seats, winner=0), game(seats), game(seats, faults=[EntrantFault(2, 2, "raised")])]
    result = report_of("abc", games)
    rows = result["entrants"]
    assert [(row["wins"], row["draws"], row["losses"], row["faults"]) for row in rows] == [
        (1, 2, 0, 0),
        (0, 2, 1, 0),
        (0, 1, 2, 1),
    ]
    assert [row["score"] for row in rows] == pytest.approx([5 / 9, 2 / 9, 1 / 9])
    assert [pair["score"] for pair in result["pairs"]] == pytest.approx([2 / 3, 5 / 6, 2 / 3])


def test_a_score_counts_an_entrants_own_games_and_the_report_says_who_never_met():
    result = report_of("abcd", [game((1, 0), winner=0), game((0, 2))], players=2)
    assert [row["score"] for row in result["entrants"]] == [0.75, 0, 0.5, None]
    assert [(pair["entrants"], pair["score"]) for pair in result["pairs"]] == [
        ([0, 1], 1),
        ([0, 2], 0.5),
    ]
    text = format_report(result)
    assert "Only 2 of the 6 groups met" in text and "multiple of 12" in text
    assert "1 a      -  50.0% 100.0%      -\n2 c" in text


def test_one_entrants_faults_do_not_hide_anothers_and_text_stays_text():
    games = [game((0, 1), winner=1, faults=[EntrantFault(0, n, "raised")]) for n in range(30)]
    games.append(game((0, 1), winner=0, faults=[EntrantFault(1, 30, "said \x1b[2J")]))
    result = report_of(["a", "b\x1b[31m"], games)
    assert [fault["entrant"] for fault in result["faults"]] == [0] * 20 + [1]
    text = format_report(result)
    assert "a forfeited 30" in text and "In game 30 it said" in text and "\x1b" not in text


def test_the_interval_is_wilsons():
    assert wilson_interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert wilson_interval(1, 10) == pytest.approx((0.7225, 1), abs=1e-4)
