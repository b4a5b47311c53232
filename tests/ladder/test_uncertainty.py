from quatro.ladder import ratings
from quatro.store.players import Standing
from tests.support.tables import table_after


def test_a_result_makes_both_ratings_more_certain():
    table, _ = table_after("R2 / Y5", "R0|R4|R5", "R2 3")
    newcomer = Standing(name="new")
    winner, loser = ratings.after(table, [newcomer, newcomer])
    assert winner.mu > newcomer.mu > loser.mu
    assert 0 < winner.sigma < newcomer.sigma
    assert 0 < loser.sigma < newcomer.sigma
