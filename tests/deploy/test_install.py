"""The README's commands and games work on each Python, from a clone, a wheel and a git URL."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.servers import ROOT, Process, Serve, answers, environment, eventually, free_port

README = (ROOT / "README.md").read_text()
PYTHONS = re.findall(r"3\.\d+", re.search(r"You need make and Python (.*), on Linux", README)[1])
CURL_GAME, PYTHON_GAME = (
    re.search(rf"```{language}\n(.*?)```", README, re.S)[1] for language in ("bash", "python")
)


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """Return the working tree as a repository of its own, so that ours is left untouched."""
    copy = tmp_path_factory.mktemp("repository")
    leftovers = shutil.ignore_patterns(".*", "build", "node_modules", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, copy, symlinks=True, ignore=leftovers, dirs_exist_ok=True)
    author = ("-c", "user.name=test", "-c", "user.email=test@localhost")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        run(needs.program("git"), *command, cwd=copy)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "build", "--outdir", folder, cwd=clone(repository, folder))
    shutil.rmtree(folder / "clone")
    return next(folder.glob("*.whl"))


def clone(repository, folder):
    run("git", "clone", repository, "clone", cwd=folder)
    return folder / "clone"


def new_environment(base_python, folder):
    """Make a virtual environment, and return its Python."""
    run(base_python, "-m", "venv", "--without-pip", "venv", cwd=folder)
    return folder / "venv/bin/python"


def pip(python, *arguments):
    run(sys.executable, "-m", "pip", "--python", python, *arguments, cwd=python.parent)


def play_python_game(python, url):
    """Play the README's game, and return True if the SDK came from that Python's environment."""
    game = PYTHON_GAME.replace("http://localhost:8000", url)
    check = "import sys, quatro_sdk; print(sys.prefix in quatro_sdk.__file__)"
    output = run(python, "-c", game + check, cwd=python.parent)
    assert "winners=" in output
    return output.endswith("True\n")


def play_curl_game(url, folder):
    needs.program("curl"), needs.program("jq")
    game = CURL_GAME.replace("localhost:8000", url)
    assert "Ada (seat 0) wins" in run("bash", "-ec", game, cwd=folder)


@pytest.mark.slow
@pytest.mark.parametrize("version", PYTHONS)
def test_make_run_in_a_clone(repository, tmp_path, launch, version):
    folder, port = clone(repository, tmp_path), free_port()
    make = [needs.program("make"), "run", f"PYTHON={needs.program(f'python{version}')}"]
    # The `make` that runs these tests passes its own variables on, such as VENV.
    env = {k: v for k, v in environment().items() if not k.startswith(("MAKE", "VENV", "ARGS"))}
    env |= {"QUATRO_PORT": str(port), "XDG_DATA_HOME": str(tmp_path)}
    serve, url = launch(Process, make, env, folder), f"http://127.0.0.1:{port}"
    eventually(lambda: serve.popen.poll() is not None or "is running at" in serve.log, 240, 0.5)
    assert answers(f"{url}/docs"), serve.log
    play_curl_game(url, folder)
    play_python_game(folder / ".venv/bin/python", url)
    arena = re.search(r"`quatro (arena [^`]*)`", README)[1].split()
    assert "careful" in run(".venv/bin/quatro", *arena, "--games", "20", cwd=folder)
    assert "Traceback" not in serve.log and '"level":"error"' not in serve.log


@pytest.mark.slow
@pytest.mark.parametrize("version", PYTHONS)
def test_a_wheel_and_a_git_url_with_no_redis_on_the_path(
    repository, wheel, tmp_path, launch, version
):
    python = new_environment(needs.program(f"python{version}"), tmp_path)
    bare = {"PATH": str(python.parent), "HOME": str(tmp_path)}
    web = ROOT / "service/quatro/web"
    paths = [
        "/openapi.json",
        "/llms.txt",
        "/",
        "/docs",
        "/sdk/quatro.js",
        "/sdk/quatro-game.js",
        "/bundles/site.js",
        "/bundles/site.css",
        *(
            f"/{path.relative_to(web)}"
            for folder in ("css", "js", "sdk/src")
            for path in (web / folder).glob("**/*.*")
        ),
    ]
    fetch = (
        "import sys, urllib.request as r; html = {'Accept': 'text/html'}; "
        "[r.urlopen(r.Request(sys.argv[1] + p, headers=html)) for p in sys.argv[2:]]"
    )
    # Users, and the slim image, have no C compiler.
    for requirement in (("--only-binary", ":all:", wheel), (f"git+{repository.as_uri()}",)):
        pip(python, "install", "--no-compile", *requirement)
        program = [python.with_name("quatro")]
        serve = launch(Serve, "--workers", "1", program=program, env=bare, cwd=tmp_path)
        assert any("valkey" in Path(process.exe()).name for process in serve.family())
        play_curl_game(serve.url, tmp_path)
        assert play_python_game(python, serve.url), "It used the checkout's SDK"
        run(python, "-c", fetch, serve.url, *paths, cwd=tmp_path)
        assert serve.stop() == 0
        pip(python, "uninstall", "--yes", "quatro")


@pytest.mark.slow
def test_the_sdk_installs_and_plays_without_flask_or_redis(repository, tmp_path, stack):
    python = new_environment(sys.executable, tmp_path)
    pip(python, "install", "--no-compile", clone(repository, tmp_path) / "sdk")
    installed = {path.name for path in tmp_path.glob("venv/lib/*/site-packages/*")}
    assert "quatro_sdk" in installed
    assert not installed & {"flask", "redis", "quatro"}
    assert play_python_game(python, stack.url), "It used the checkout's SDK"
