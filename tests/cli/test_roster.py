"""`quatro admin register` for many names, and `quatro admin players`."""

import csv

import pytest

from quatro.cli.main import main
from quatro.store import paging
from tests.support.api import ok, refused


@pytest.fixture
def stack(own):
    return own(worker=False)


@pytest.fixture
def admin(stack, capsys):
    def run(*arguments, status=0):
        assert main(["admin", *arguments, "--redis-url", stack.redis.url]) == status
        return capsys.readouterr()

    return run


def test_a_roster_is_registered_and_listed(stack, admin, monkeypatch):
    printed = admin("register", "\ufeffAda\r", "\r", "bo\r").out
    assert printed.startswith("name,token\nAda,qp_")
    rows = csv.DictReader(printed.splitlines())
    assert [ok(stack.api.get("/v1/me", row["token"]))["name"] for row in rows] == ["Ada", "bo"]
    monkeypatch.setattr(paging, "BATCH_SIZE", 2)
    players = list(csv.DictReader(admin("players").out.splitlines()))
    assert [row["name"] for row in players] == ["Ada", "bo", "careful", "expert", "random"]
    assert list(players[0]) == list(ok(stack.api.get("/v1/players/ada")))


def test_one_wrong_name_registers_no_one_and_all_such_are_named(stack, admin):
    admin("register", "ada")
    for names, said in [
        (["ADA", "Expert"], "taken: ADA, Expert"),
        (["a b", "Zoë"], "unlike 'a b', 'Zoë'"),
        (["bo", "Bo"], "more than once, in some letter case: bo"),
    ]:
        printed = admin("register", "new", *names, status=1)
        assert said in printed.err and not printed.out
        refused(stack.api.get("/v1/players/new"), 404, "not_found")
