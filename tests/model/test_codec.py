"""How options and declines are stored, and how those of earlier releases are read."""

from dataclasses import replace

import orjson

from quatro.model import GameHeader, GameOptions, Seat, codec
from quatro.model.events import Declined, RematchDeclined

HEADER = GameHeader(options=GameOptions(), seats=(Seat(name="Ada"), None), seed="seed")


def test_stored_games_rely_on_these_defaults():
    assert vars(GameOptions()) == {
        "players": 2,
        "bots": (),
        "public": False,
        "first_seat": None,
        "rounds": 1,
        "target_score": None,
        "scoring": "wins",
        "turn_seconds": None,
    }


def test_only_options_that_differ_from_their_defaults_are_stored():
    header = replace(HEADER, options=GameOptions(first_seat=0, bots=("random",)))
    roster, more = codec.dump_header(header)
    assert orjson.loads(roster)["options"] == {"bots": ["random"], "first_seat": 0}
    assert codec.load_header(roster, more).options == header.options


def test_a_declined_invitation_is_read_once_whether_or_not_the_log_has_it():
    header = replace(HEADER, declined_by="bo")
    finished = b'["finished",[[],"abandoned"]]'
    old, new = b"[5,[%s]]" % finished, b'[5,[["declined","bo"],%s]]' % finished
    for stored in (old, new):
        (entry,) = codec.load_log([stored], 1, header)
        assert [event.type for event in entry.events] == ["declined", "finished"]
        assert entry.events[0] == Declined(name="bo")


def test_a_rematch_that_an_earlier_release_declined_is_read_beside_a_later_one():
    header = replace(HEADER, declines=[[8, 1]])
    log = codec.load_log([b"[5,[]]", b'[6,[["rematch_declined",0]]]'], 7, header)
    assert [entry.events for entry in log] == [[RematchDeclined(seat=1)], [RematchDeclined(seat=0)]]
