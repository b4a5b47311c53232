"""`quatro serve`, as someone at a terminal meets it."""

import json
import re
import signal
import socket
import subprocess
import sys

import pytest

from tests.support import needs
from tests.support.api import Api, Seat, ok, play_out
from tests.support.servers import RedisServer, Serve, environment, eventually, is_running, quatro


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_it_leaves_no_process_behind(launch, tmp_path, number):
    serve = launch(Serve, "--workers", "1", env={**environment(), "XDG_DATA_HOME": str(tmp_path)})
    needs.program("curl")
    curl = re.search(r"curl .*", serve.log)[0]
    assert "TOKEN=" in subprocess.run(curl, shell=True, capture_output=True, text=True).stdout
    assert (tmp_path / "quatro/appendonlydir").is_dir()
    # Itself, Redis, gunicorn and its worker, the job worker and its bot process.
    family = eventually(lambda: len(serve.family()) == 6 and serve.family())
    assert serve.stop(number) == (-9 if number == signal.SIGKILL else 0)
    eventually(lambda: not any(map(is_running, family)), 20 if number == signal.SIGKILL else 0)
    assert "Traceback" not in serve.log


def test_after_kill_9_of_everything_no_acknowledged_move_is_lost(launch, tmp_path):
    folder = tmp_path / ("a long, odd name % " * 8)
    serve = launch(Serve, "--data-dir", folder, "--workers", "1")
    ada, bo = Api(serve.url).position("R2 / Y5", turn_seconds=600)
    ada.play("R2 0")
    acknowledged = bo.play("Y5 6")
    serve.kill()
    serve.start()
    ada.api = bo.api = Api(serve.url)
    assert bo.get() == acknowledged
    assert play_out([ada, bo])["status"] == "finished"


def test_it_restarts_its_worker_and_its_redis(launch, tmp_path):
    serve = launch(Serve, "--data-dir", tmp_path, "--workers", "1")
    api = Api(serve.url)
    for child in serve.family()[0].children():
        if "quatro.server" not in child.cmdline():
            child.kill()
    eventually(lambda: serve.log.count("Restarted") == 2 and api.get("/readyz").is_success)
    seat = Seat(api, ok(api.post("/v1/games", {"bots": ["random"], "first_seat": 1}), 201))
    assert seat.get(wait="turn")["turn"] == 0


def test_it_says_what_is_in_use(launch, tmp_path):
    serve = launch(Serve, "--data-dir", tmp_path, "--workers", "1")
    second = quatro("serve", "--port", "0", data_dir=tmp_path)
    assert (second.returncode, f"folder {tmp_path} is in use" in second.stderr) == (1, True)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in quatro("serve", port=port, data_dir=tmp_path).stderr
    ok(Api(serve.url).get("/readyz"))


def test_it_imports_nothing_from_the_present_folder_and_logs_only_json(launch, tmp_path):
    (tmp_path / "quatro").mkdir()  # as beside a clone
    (tmp_path / "redis.py").write_text("raise SystemExit")
    env = environment(data_dir=tmp_path / "data", workers=1)
    serve = launch(Serve, program=(sys.executable, "-P", "-m", "quatro"), env=env, cwd=tmp_path)
    assert Api(serve.url).create().game["status"] == "waiting"
    assert "Redis is starting" not in serve.log


def test_it_says_why_its_redis_cannot_start(tmp_path):
    (tmp_path / "appendonly.aof").write_text("This is no log.\n")
    run = quatro("serve", port=0, data_dir=tmp_path)
    assert run.returncode == 1
    assert "Bad file format" in run.stderr


def test_a_given_redis_is_used_and_its_password_is_not_shown(launch, tmp_path):
    redis = launch(RedisServer, password="hunter2")
    serve = launch(Serve, env={**environment(data_dir=tmp_path, workers=1), "REDIS_URL": redis.url})
    game = Api(serve.url).create()
    assert redis.client.keys(f"*{game.id}")
    assert list(tmp_path.iterdir()) == []
    assert "hunter2" not in serve.log + json.dumps([p.cmdline() for p in serve.family()])


@pytest.mark.parametrize(
    ("arguments", "settings", "advice"),
    [
        (["serve", "--port", "http"], {}, "--port='http' cannot be used: give a whole number"),
        (["serve"], {"workers": 0}, "QUATRO_WORKERS='0'"),
        (["serve", "--redis-url", "http://:secret@x"], {}, "--redis-url) cannot be used"),
        (
            ["worker"],
            {"redis_url": "redis://:secret@127.0.0.1:x"},
            "QUATRO_REDIS_URL (or --redis-url) cannot be used",
        ),
        (["worker"], {}, "Set QUATRO_REDIS_URL"),
        (["serve", "--port", "0", "--data-dir", "/dev/null/x"], {}, "Cannot use the data folder"),
    ],
)
def test_a_wrong_setting_gets_one_plain_line(arguments, settings, advice):
    run = quatro(*arguments, **settings)
    assert (run.returncode, len(run.stderr.splitlines())) == (1, 1), run.stderr
    assert advice in run.stderr
    assert "secret" not in run.stderr
