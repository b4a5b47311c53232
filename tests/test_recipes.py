"""docs/internals/extending.md, followed to the letter in a copy of the source."""

import re
import shutil
import subprocess
import sys

import pytest

from quatro.store import keys
from quatro.store.queues import GENERAL
from tests.support.api import Api, ok
from tests.support.servers import ROOT, Gunicorn, RedisServer, Worker, environment, eventually
from tests.support.stored import field_of

PAGE = (ROOT / "docs/internals/extending.md").read_text()


def follow(source):
    """A `py` block is a new module. A `diff` block adds lines after a line of context."""
    for language, name, text in re.findall(r"```(py|diff)\n# (\S+)\n(.*?)```", PAGE, re.S):
        path = source / name
        if language == "py":
            path.write_text(text)
            continue
        for context, added in re.findall(r"(?m)^ (.*\n)((?:\+.*\n)+)", text):
            assert path.read_text().count(context) == 1, context
            more = re.sub(r"(?m)^\+", "", added)
            path.write_text(path.read_text().replace(context, context + more))


@pytest.mark.slow
def test_an_endpoint_a_job_a_stored_field_and_an_option(launch, tmp_path):
    for name in ("service", "sdk"):
        shutil.copytree(ROOT / name, tmp_path / name, symlinks=True)
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    follow(tmp_path)
    code = f"{tmp_path}/service:{tmp_path}/sdk"

    def python(*arguments):
        run = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=environment(code=code),
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0, run.stderr
        return run.stdout

    python("-m", "quatro.api.openapi", "openapi.yaml")
    python("sdk/generator/generate.py", "openapi.yaml", "sdk/quatro_sdk")
    redis = launch(RedisServer)
    url = launch(Gunicorn, redis.url, code=code).url
    ada = Api(url).create()
    client = f"__import__('quatro_sdk').Quatro({url!r}, {ada.token!r})"
    assert python("-c", f"print({client}.titles.set({ada.id!r}, 'Final').title)") == "Final\n"
    assert field_of(redis, keys.game(ada.id), "more") == {"title": "Final"}

    for body, stored in (({}, {}), ({"exchanges": False}, {"exchanges": False})):
        game = Api(url).http.post(f"{url}/v1/games", json=body).json()["game"]
        assert game["options"]["exchanges"] == (not body)
        assert field_of(redis, keys.game(game["id"]), "roster")["options"] == stored

    # Today's code knows no title, so it leaves that game alone until the job has removed it.
    today = Api(launch(Gunicorn, redis.url).url)
    assert today.post(f"{ada.path}/seats").status_code == 503

    job = {f"{ada.id}/untitle": 0}
    assert redis.client.zadd(GENERAL.key(ada.id[:2]), job, ch=True, xx=True)
    launch(Worker, redis.url, code=code)
    eventually(lambda: redis.client.zscore(GENERAL.key(ada.id[:2]), *job) is None)
    assert field_of(redis, keys.game(ada.id), "more") == {}
    ok(today.post(f"{ada.path}/seats"), 201)
