"""`quatro serve --sandbox` is a throwaway service, and `--faults` breaks some of its requests."""

import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx2
import pytest

from pytest_quatro import sandbox
from quatro.server.faults import MAX_FAULTS_IN_A_ROW
from quatro_sdk import Quatro, play_many
from tests.support.api import Api, new_key, ok
from tests.support.servers import Serve, environment, quatro


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--faults 0.2", "needs --sandbox"),
        ("--sandbox --faults 20", "a share from 0 to 1"),
        ("--sandbox --host 0.0.0.0", "only on loopback"),
        ("--sandbox --data-dir games", "leave out --data-dir"),
        ("--sandbox --redis-url redis://127.0.0.1:1", "leave out --data-dir and --redis-url"),
    ],
)
def test_flags_that_do_not_belong_together_are_refused(flags, complaint, tmp_path):
    ran = quatro("serve", "--port", "0", *flags.split(), cwd=tmp_path)
    assert ran.returncode and complaint in ran.stderr
    assert list(tmp_path.iterdir()) == []


def test_a_sandbox_ignores_a_deployments_settings_and_leaves_nothing(launch, stack, tmp_path):
    env = environment(host="0.0.0.0", data_dir=tmp_path / "real", rate_limit="on", faults=1)
    server = launch(Serve, "--sandbox", env={**env, "REDIS_URL": stack.redis.url})
    folder = Path(re.search(r"kept in (\S+) until this sandbox stops", server.log)[1])
    api = Api(server.url)
    assert server.url.startswith("http://127.0.0.1:")
    assert ok(api.get("/v1/rules"))["limits"]["rates"] == []
    me = api.create()
    hook = {"url": f"{server.url}/nowhere"}
    assert ok(api.request("PUT", f"{me.path}/webhook", me.token, json=hook))["active"]
    assert not stack.redis.client.keys(f"*{me.id}")

    assert folder.is_dir() and server.stop() == 0
    assert not folder.exists() and list(tmp_path.iterdir()) == []


def test_a_sandbox_that_cannot_start_says_why():
    with pytest.raises(RuntimeError, match="a share from 0 to 1"), sandbox("--faults", "2"):
        pass


def outcome_of(http, method, path, **options):
    """Returns "refused", "lost", "cut" or "fine". It reads a stream to its end."""
    try:
        with http.stream(method, path, **options) as response:
            try:
                response.read()
            except httpx2.TransportError:
                return "cut"
    except httpx2.TransportError:
        return "lost"
    if response.status_code == 503:
        assert response.json()["code"] == "unavailable" and response.headers["Retry-After"]
        assert response.headers["Access-Control-Allow-Origin"] == "*"
        return "refused"
    return "fine"


def test_each_fault_does_what_it_says_and_none_goes_on_for_long():
    with sandbox("--faults", "0.5") as url:
        http = httpx2.Client(base_url=url, headers={"Origin": "http://page"}, trust_env=False)
        client = Quatro(url)
        created = Counter(
            outcome_of(http, "POST", "/v1/games", json={"public": True}) for _ in range(80)
        )
        assert created.keys() == {"refused", "lost", "fine"}
        assert len(client.games.list(limit=100).items) == created["lost"] + created["fine"]

        seating = client.games.create(scenario="win", bots=["random"])
        game = seating.game
        client.with_token(seating.token).moves.play(game.id, game.legal_moves[0])
        streams = {outcome_of(http, "GET", f"/v1/games/{game.id}/stream") for _ in range(80)}
        assert streams == {"refused", "cut", "fine"}

        retried = {"headers": {"Idempotency-Key": new_key()}}
        tries = "".join(outcome_of(http, "POST", "/v1/new", **retried)[0] for _ in range(300))
        assert max(map(len, tries.split("f"))) <= MAX_FAULTS_IN_A_ROW
        assert set(tries) == set("rlf")
        assert {outcome_of(http, "GET", "/healthz") for _ in range(30)} == {"fine"}


def play_by_polling(me, game_id):
    game = me.games.get(game_id, wait="turn")
    while game.status != "finished":
        yield game.legal_moves[0]
        game = me.moves.play(game_id, game.legal_moves[0], wait="turn")


def play_by_streaming(me, game_id):
    for update in me.games.stream(game_id):
        if update.game.legal_moves:
            yield update.game.legal_moves[0]
            me.moves.play(game_id, update.game.legal_moves[0])


@pytest.mark.slow
def test_the_sdk_finishes_its_games_with_no_move_doubled():
    def check_game(play):
        seating = client.games.create(bots=["random"])
        me = client.with_token(seating.token)
        sent = list(play(me, seating.game.id))
        replay = me.games.replay(seating.game.id)
        assert [step.move for step in replay.moves if step.seat == 0] == sent
        return replay.result.reason

    with sandbox("--faults", "0.3") as url, Quatro(url) as client, ThreadPoolExecutor(20) as pool:
        reasons = list(pool.map(check_game, [play_by_polling, play_by_streaming] * 10))
        batched = list(play_many(lambda game: game.legal_moves[0], 10, url, opponent="random"))
    assert len(batched) == 10
    assert {*reasons, *(game.result.reason for game in batched)} <= {"line", "draw"}
