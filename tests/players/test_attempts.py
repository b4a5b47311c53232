from quatro.players.attempts import Attempt
from tests.support.api import new_key


def token_for(key):
    return Attempt.from_key(key, "/v1/games/ID/seats", b"{}").make_token("a game's salt", at=1000)


def test_guests_who_come_in_the_same_millisecond_get_their_own_tokens():
    assert len({token_for(key) for key in (None, None, new_key(), new_key())}) == 4


def test_a_retry_gets_the_same_token():
    key = new_key()
    assert token_for(key) == token_for(key)
