"""What counts for a rating, with no server."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from quatro.ladder import ratings
from quatro.ladder.ratings import SeatResult
from quatro.store.standing import LadderStanding

NEW = LadderStanding(name="new")
WON, STAYED = SeatResult(won=True, out=False, moves=9), SeatResult(won=False, out=False, moves=9)


def out_after(moves):
    return SeatResult(won=False, out=True, moves=moves)


seats = st.tuples(
    st.sampled_from([WON, STAYED, *map(out_after, range(5))]),
    st.builds(LadderStanding, name=st.just("x"), mu=st.floats(-10, 60), sigma=st.floats(0.3, 8.4)),
)


@settings(max_examples=600, deadline=None)
@given(st.lists(seats, min_size=2, max_size=4), st.sets(st.integers(0, 3)))
def test_a_win_never_lowers_a_rating_and_a_loss_never_raises_one(game, forgiven):
    finishes, before = zip(*game, strict=True)
    assume(not all(finish.out for finish in finishes))
    after = ratings.rate_game(finishes, before, forgiven)
    for outcome, old, new in zip(ratings.outcomes(finishes), before, after, strict=True):
        if new:
            assert new.games == 1
            assert {"win": new.mu >= old.mu, "loss": new.mu <= old.mu, "draw": new.draws}[outcome]


def test_the_model_alone_would_raise_a_weak_losers_rating():
    finishes = [WON, STAYED, STAYED, out_after(9)]
    before = [LadderStanding(name="x", mu=mu) for mu in (30, 13, 30, 30)]
    assert ratings.rate_as_played(finishes, before)[1].mu > 13
    assert ratings.rate_game(finishes, before)[1].mu == 13


def test_a_result_makes_both_ratings_more_certain():
    winner, loser = ratings.rate_game([WON, STAYED], [NEW, NEW])
    assert winner.mu > NEW.mu > loser.mu
    assert max(winner.sigma, loser.sigma) < NEW.sigma


def test_a_draw_is_a_draw_only_for_those_who_stayed():
    one, two, left = ratings.rate_game([STAYED, STAYED, out_after(3)], [NEW] * 3)
    assert [(s.draws, s.losses) for s in (one, two, left)] == [(1, 0), (1, 0), (0, 1)]
    assert one.mu == pytest.approx(two.mu)
    assert one.mu > 25 > left.mu


@pytest.mark.parametrize("moves", [0, 1, 2])
def test_a_seat_that_goes_early_gives_the_others_nothing(moves):
    winner, loser = ratings.rate_game([WON, out_after(moves)], [NEW, NEW])
    assert winner is None and loser.losses == 1 and loser.mu < NEW.mu
    assert ratings.rate_game([WON, out_after(moves), STAYED], [NEW] * 3)[::2] == ratings.rate_game(
        [WON, STAYED], [NEW] * 2
    )
