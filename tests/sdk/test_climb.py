"""`climb`: challenges, notices and saved tokens."""

import re
import shlex
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from quatro.store import keys
from quatro_sdk import Conflict, Forbidden, InvalidRequest, Unauthorized, climb
from quatro_sdk.bot.notices import NoticeFollower, NoticesMissed
from quatro_sdk.bot.seat import ChoiceLimiter
from quatro_sdk.bot.tokens import token_path
from tests.support.api import ok, play_out
from tests.support.ladder import Player
from tests.support.proxy import Relay
from tests.support.servers import eventually, quatro
from tests.support.stored import service_on


def first_move(game):
    return game.legal_moves[0]


@pytest.fixture
def start(stack, caplog):
    """Starts a run. Any game that it still has at the end of the test is resigned."""
    caplog.set_level("INFO", "quatro_sdk")
    runs = []

    def start(player, choose=first_move, **options):
        stop, before = threading.Event(), caplog.text.count("Playing as")
        options = {"accept": "all", "seek": False, "token": player.token, "stop": stop, **options}
        run = pool.submit(climb, choose, player.name, stack.url, **options)
        run.stop = stop
        runs.append((player, run))
        eventually(lambda: run.done() or caplog.text.count("Playing as") > before)
        return run

    with ThreadPoolExecutor() as pool:
        yield start
        for player, run in runs:
            run.stop.set()
            for game in [] if run.done() else player.games()["items"]:
                player.api.post(f"/v1/games/{game['id']}/leave", token=player.token)


def challenge(host, *guests, **terms):
    terms = {"turn_seconds": 300, "first_seat": 0, **terms}
    return host.api.create(host.token, invite=[guest.name for guest in guests], **terms)


def becomes(seat, status):
    return eventually(lambda: seat.get()["status"] == status)


def is_played_out(seat):
    becomes(seat, "playing")
    return play_out([seat])["result"]["reason"] in ("line", "draw")


def test_it_plays_challenges_from_before_and_after_its_start_and_its_own_games(api, start):
    bot, ada = Player(api), Player(api)
    early = challenge(ada, bot)
    run = start(bot)
    assert is_played_out(early)
    assert is_played_out(challenge(ada, bot, turn_seconds=10))
    assert is_played_out(api.join(api.create(bot.token).id))
    run.stop.set()
    assert run.result(10).games == 0


def test_it_declines_other_terms_and_other_names(api, start):
    bot, ada, bo = Player(api), Player(api), Player(api)
    start(bot, accept=[ada.name.upper()])
    unfit = [{"rounds": 2}, {"seed": "x"}, *({"turn_seconds": s} for s in (None, 9, 301))]
    for seat in [challenge(bo, bot), *(challenge(ada, bot, **terms) for terms in unfit)]:
        becomes(seat, "finished")
        assert [e["name"] for e in seat.events() if e["type"] == "declined"] == [bot.name]
    assert is_played_out(challenge(ada, bot))


def test_without_accept_it_leaves_invitations_unanswered(api, start):
    bot = Player(api)
    seat = challenge(Player(api), bot)
    assert start(bot, accept=None, seek=True, bot_after=0, games=1).result(60).games == 1
    assert seat.get()["invited"] == [bot.name]


def test_only_rated_games_count_towards_games(api, start):
    bot = Player(api)
    seat = challenge(Player(api), bot)
    run = start(bot, seek=True, bot_after=0, games=2)
    assert is_played_out(seat)
    assert run.result(60).games == 2


def test_challenges_past_the_bound_wait_for_room(api, start, caplog):
    bot, ada = Player(api), Player(api)
    seats = [challenge(ada, bot) for _ in range(6)]
    unfit = challenge(ada, bot, rounds=2)
    start(bot)
    becomes(unfit, "finished")
    eventually(lambda: caplog.text.count("Accepted") >= 4)
    playing = [seat for seat in seats if seat.get()["status"] == "playing"]
    withdrawn, last = [seat for seat in seats if seat not in playing]
    ok(withdrawn.act("leave"))
    ok(playing[0].act("leave"))
    assert is_played_out(last)


def test_no_room_is_kept_for_slow_challenges_that_its_player_accepted(api, start):
    bot, ada, away = Player(api), Player(api), Player(api)
    slow = [challenge(ada, bot, away, turn_seconds=3 * 86_400) for _ in range(4)]
    for seat in slow:
        api.join(seat.id, bot.token)
    run = start(bot)
    assert is_played_out(challenge(ada, bot))
    run.stop.set()
    run.result(10)
    assert {seat.get()["status"] for seat in slow} == {"waiting"}


def test_a_game_for_three_is_played_when_full_and_called_off_at_a_stop(api, start):
    bot, ada, bo = Player(api), Player(api), Player(api)
    run, full = start(bot), challenge(ada, bot, bo)
    eventually(lambda: full.get()["invited"] == [bo.name])
    assert play_out([full, api.join(full.id, bo.token)])["result"]["reason"] in ("line", "draw")
    short = challenge(ada, bot, bo)
    eventually(lambda: short.get()["invited"] == [bo.name])
    run.stop.set()
    assert run.result(10).online
    assert short.get()["result"]["reason"] == "abandoned"


@pytest.mark.parametrize("choose", [first_move, lambda game, _: first_move(game)])
def test_a_deleted_game_does_not_end_the_run(stack, api, start, caplog, choose):
    bot, ada = Player(api), Player(api)
    run, doomed = start(bot, choose), challenge(ada, bot)
    becomes(doomed, "playing")
    assert quatro("admin", "delete-game", doomed.id, redis_url=stack.redis.url).returncode == 0
    eventually(lambda: f"Game {doomed.id}" in caplog.text)
    assert is_played_out(challenge(ada, bot))
    run.stop.set()
    assert run.result(10).name == bot.name


def test_a_replaced_token_ends_the_run(api, start):
    bot = Player(api)
    run = start(bot)
    ok(api.post("/v1/me/token", token=bot.token))
    with pytest.raises(Unauthorized, match="token was replaced"):
        run.result(40)


def test_an_aborted_game_is_said_to_be_so(api, start, caplog):
    bot, seat = Player(api), Player(api).seek()
    run = start(bot, seek=True, bot_after=None, games=1)
    becomes(seat, "playing")
    ok(seat.act("leave"))
    assert run.result(20).games == 0
    assert f"Game {seat.id} counts as aborted" in caplog.text and "Rated" not in caplog.text


def test_a_bot_that_must_wait_after_no_shows_takes_challenges_and_then_seeks(
    stack, api, start, caplog
):
    def must_wait(seconds):
        bot, last = Player(api), service_on(stack.redis).clock.now() - 1000 * (60 - seconds)
        times = {at: at for at in (last - 1, last)}
        stack.redis.client.zadd(keys.ladder("no_shows", bot.name.lower()), times)
        return bot, start(bot, seek=True, bot_after=None)

    bot, run = must_wait(60)
    eventually(lambda: "Waiting to seek again. You have dropped out" in caplog.text)
    seat = challenge(Player(api), bot)
    becomes(seat, "playing")
    seat.act("leave")
    run.stop.set()
    assert run.result(20).games == 0

    bot, run = must_wait(1)
    eventually(lambda: bot.games()["items"])
    run.stop.set()
    run.result(20)


@pytest.mark.parametrize("loss", ["the newest", "some between"])
def test_the_inbox_notices_a_loss(loss):
    def notices(*ids):
        return SimpleNamespace(items=[SimpleNamespace(id=id) for id in ids])

    ahead = InvalidRequest("invalid_request", "No")
    ahead.errors = {"after": ["It is ahead."]}
    answers = [ahead, notices(1)] if loss == "the newest" else [notices(4)]
    me, end = Mock(), Unauthorized("unauthorized", "It ends the following")
    me.me.notices.side_effect = [notices(1, 2), *answers, end]
    woken = threading.Event()
    inbox = NoticeFollower(me, woken)
    assert woken.wait(20)
    assert isinstance(next(inbox.drain()), NoticesMissed)


def test_it_reads_its_lists_afresh_when_notices_are_lost(api, start, monkeypatch):
    take = NoticeFollower.drain
    monkeypatch.setattr(
        NoticeFollower, "drain", lambda inbox: (NoticesMissed() for _ in take(inbox))
    )
    bot, ada = Player(api), Player(api)
    early = challenge(ada, bot)
    start(bot)
    becomes(early, "playing")  # so it has read its lists once
    assert is_played_out(challenge(ada, bot))


def test_the_code_registers_and_is_never_logged(own, tmp_path, monkeypatch, caplog):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    server = own(worker=False, registration_code="sesame").server
    for wrong in (None, "barley"):
        with pytest.raises(Forbidden, match="--code"):
            climb(None, "ali", server.url, games=0, code=wrong)
    assert climb(None, "ali", server.url, games=0, code="sesame").name == "ali"
    monkeypatch.setenv("QUATRO_REGISTRATION_CODE", "sesame")
    assert climb(None, "baba", server.url, games=0).name == "baba"
    assert "sesame" not in caplog.text + server.log


def test_one_name_has_its_own_saved_token_for_each_url(stack, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for _ in range(2):
        assert climb(None, "traveller", stack.url, games=0).name == "traveller"
    # This address would take the token, if it were sent there.
    with Relay(stack.server.port) as relay, pytest.raises(Conflict, match="name_taken"):
        climb(None, "traveller", f"127.0.0.1:{relay.port}", games=0)


def test_a_token_that_is_saved_for_another_url_is_pointed_out(stack, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "my files"))
    for name in ("mover", "mover-2"):
        climb(None, name, stack.url, games=0)
    with Relay(stack.server.port) as relay:
        moved = f"127.0.0.1:{relay.port}"
        with pytest.raises(Conflict, match="name_taken") as refusal:
            climb(None, "Mover", moved, games=0)
        said = " ".join(refusal.value.__notes__)
        assert token_path(stack.url, "mover").read_text().strip() not in said
        (command,) = re.findall("`(cp .*?)`", said)
        subprocess.run(shlex.split(command), check=True)
        assert climb(None, "Mover", moved, games=0).name == "mover"


@pytest.mark.parametrize("options", [{"seek": False}, {"accept": []}, {"accept": "ada,"}])
def test_a_run_with_nothing_to_do_is_refused(stack, options):
    with pytest.raises(ValueError, match="accept"):
        climb(first_move, "idle", stack.url, **options)


def test_the_earliest_deadline_chooses_first():
    throttle, order, now = ChoiceLimiter(1), [], datetime.now(UTC)

    def choose(seconds):
        with throttle.acquire(seconds and now + timedelta(seconds=seconds)):
            order.append(seconds)

    with ThreadPoolExecutor(4) as pool, throttle.acquire(None):
        for seconds in (None, 300, 10, 60):
            pool.submit(choose, seconds)
        eventually(lambda: len(throttle._queue) == 4)
        assert order == []
    assert order == [10, 60, 300, None]
