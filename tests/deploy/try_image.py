"""A game in the built image. It needs Docker, Podman or Buildah: `make test-image` runs it."""

import json
import os
import subprocess
from contextlib import ExitStack

from quatro_sdk import run_bot
from tests.support.servers import Process, RedisServer, answers, eventually, free_port

ENGINE, IMAGE = os.environ["ENGINE"], os.environ["IMAGE"]


def engine(*arguments):
    return subprocess.check_output([ENGINE, *arguments], text=True).strip()


def run(cleanup, variables, *command):
    """On the host's network. With no command, it runs the image's own."""
    options = ["--network=host", *(f"--env={name}={value}" for name, value in variables.items())]
    if ENGINE == "buildah":
        container = engine("from", "--pull-never", IMAGE)
        cleanup.callback(engine, "rm", container)
        command = command or json.loads(engine("inspect", container))["OCIv1"]["config"]["Cmd"]
        line = ["run", *options, container, "--", *command]
    else:
        container = engine("create", *options, IMAGE, *command)
        cleanup.callback(engine, "rm", "--force", container)
        line = ["start", "--attach", container]
    process = Process([ENGINE, *line])
    cleanup.callback(process.kill)
    cleanup.callback(lambda: print(process.log))
    return process


def test_a_game_against_a_bot_is_played_in_the_image(launch):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    variables = {"REDIS_URL": launch(RedisServer).url, "PORT": port, "QUATRO_HOST": "127.0.0.1"}
    with ExitStack() as cleanup:
        user = run(cleanup, {}, "sh", "-c", "echo user $(id -u); exec sleep 600")
        run(cleanup, variables)
        run(cleanup, variables, "quatro", "worker")
        eventually(lambda: "user 10001" in user.log)
        eventually(lambda: answers(f"{url}/readyz"), seconds=60)
        assert all(answers(url + path) for path in ("/", "/docs", "/openapi.yaml"))
        game = run_bot(lambda game: game.legal_moves[0], url)
        assert game.status == "finished" and game.result.reason != "abandoned"
