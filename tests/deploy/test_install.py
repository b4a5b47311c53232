"""The distributions, installed outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.servers import ROOT, Serve

PLAY = """
import sys
import quatro_sdk
assert sys.prefix in quatro_sdk.__file__
client = quatro_sdk.Quatro(sys.argv[1])
seating = client.games.create(bots=["careful"])
me = client.with_token(seating.token)
game = me.games.get(seating.game.id, wait="turn")
while game.status != "finished":
    game = me.moves.play(game.id, game.legal_moves[0], wait="turn")
print(game.status)
"""


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that building leaves nothing in ours."""
    copy = tmp_path / "source"
    leftovers = shutil.ignore_patterns(".*", "build", "node_modules", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=leftovers)
    return copy


def install(tmp_path, *requirement):
    run(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=tmp_path)
    python = tmp_path / "venv/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        *requirement,
        cwd=tmp_path,
    )
    return python


@pytest.mark.parametrize("origin", ["wheel", "git"])
@pytest.mark.slow
def test_it_plays_a_game_with_no_redis_on_the_path(tmp_path, source, launch, origin):
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, cwd=source)
        # Users, and the slim image, have no C compiler.
        python = install(tmp_path, "--only-binary", ":all:", *tmp_path.glob("*.whl"))
    else:
        needs.program("git")
        author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
        for command in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
            run("git", *command, cwd=source)
        # The wheel has shown that the dependencies install; here they are borrowed.
        python = install(tmp_path, "--no-deps", f"git+{source.as_uri()}")
        (packages,) = tmp_path.glob("venv/lib/*/site-packages")
        (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)
    bare = {"PATH": str(python.parent), "HOME": str(tmp_path)}
    serve = launch(
        Serve, "--workers", "1", program=[python.with_name("quatro")], env=bare, cwd=tmp_path
    )
    assert any("valkey" in Path(process.exe()).name for process in serve.family())
    assert run(python, "-c", PLAY, serve.url, cwd=tmp_path) == "finished\n"
    fetch = "import sys, urllib.request as r; [r.urlopen(sys.argv[1] + p) for p in sys.argv[2:]]"
    web = ROOT / "service/quatro/web"
    parts = [f"/{path.relative_to(web)}" for path in web.glob("*/**/*.*")]
    run(python, "-c", fetch, serve.url, "/openapi.json", "/", "/docs", *parts, cwd=tmp_path)


@pytest.mark.slow
def test_the_sdk_installs_and_plays_without_flask_or_redis(tmp_path, source, stack):
    python = install(tmp_path, source / "sdk")
    installed = {path.name for path in tmp_path.glob("venv/lib/*/site-packages/*")}
    assert "quatro_sdk" in installed
    assert not installed & {"flask", "redis", "quatro"}
    assert run(python, "-c", PLAY, stack.url, cwd=tmp_path) == "finished\n"
