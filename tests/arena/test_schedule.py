from collections import Counter
from itertools import permutations

import pytest

from quatro.arena.schedule import ArenaSchedule

SHAPES = [(count, seats) for count in range(2, 10) for seats in (2, 3, 4) if seats <= count]
RELEASED = {
    2: "01 10",
    3: "012 201 120 021 102 210",
    4: "0123 3012 2301 1230 0132 2013 3201 1320 0213 3021 1302 2130 "
    "0231 1023 3102 2310 0312 2031 1203 3120 0321 1032 2103 3210",
}


def cycle_of(schedule):
    return [schedule.scheduled_game(number).seats for number in range(schedule.cycle_length)]


@pytest.mark.parametrize("count", RELEASED)
def test_entrants_who_all_sit_together_keep_their_released_seats(count):
    orders = [tuple(map(int, order)) for order in RELEASED[count].split()]
    assert cycle_of(ArenaSchedule(count)) == orders
    assert cycle_of(ArenaSchedule(count, count, gauntlet=True)) == orders


@pytest.mark.parametrize("gauntlet", [False, True])
@pytest.mark.parametrize(("count", "seats"), SHAPES)
def test_every_order_comes_up_and_every_prefix_is_balanced(count, seats, gauntlet):
    schedule = ArenaSchedule(count, seats, gauntlet)
    games = cycle_of(schedule)
    wanted = [order for order in permutations(range(count), seats) if 0 in order or not gauntlet]
    assert sorted(games) == wanted
    for start in range(0, len(games), schedule.group_count):
        assert (
            len({*map(frozenset, games[start : start + schedule.group_count])})
            == schedule.group_count
        )
    played = Counter(dict.fromkeys(range(count), 0))
    for order in games:
        played.update(order)
        equals = [played[entrant] for entrant in range(gauntlet, count)]
        assert max(equals) - min(equals) <= 2


def test_two_sit_at_a_time_in_a_gauntlet_or_a_crowd():
    assert (ArenaSchedule(5).players, ArenaSchedule(3, gauntlet=True).players) == (2, 2)
