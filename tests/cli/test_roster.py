"""`quatro admin register` for many names or a roster, and `quatro admin players`."""

import csv

import pytest

from quatro.cli.main import main
from quatro.cli.roster import read_names
from quatro.errors import CommandError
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
        (["casual"], "taken: casual"),
        (["a b", "Zoë"], "unlike 'a b', 'Zoë'"),
        (["bo", "Bo"], "more than once, in some letter case: bo"),
    ]:
        printed = admin("register", "new", *names, status=1)
        assert said in printed.err and not printed.out
        refused(stack.api.get("/v1/players/new"), 404, "not_found")


@pytest.fixture
def roster(tmp_path):
    def save(content):
        path = tmp_path / "roster.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return save


def test_each_row_gets_a_display_name_and_a_free_handle(stack, admin, roster):
    admin("register", "Grace-Hopper")
    names = ["Grace Hopper", "王伟", "李娜", "Casual", "=1+1", "José", "José"]
    printed = admin("register", "--roster", roster("\n".join(["Name", *names]))).out
    rows = list(csv.DictReader(printed.removeprefix("\ufeff").splitlines()))
    assert list(rows[0]) == ["name", "display_name", "token"] and rows[4]["display_name"] == "'=1+1"
    players = [ok(stack.api.get("/v1/me", row["token"])) for row in rows]
    assert [player["display_name"] for player in players] == names
    handles = "grace-hopper-2 player player-2 casual-2 1-1 jose jose-2"
    assert [player["name"] for player in players] == handles.split()

    flags = ["--column", "first", "--column", "LAST", "--delimiter", "semicolon"]
    printed = admin("register", "--roster", roster("Last,First\nTuring,Alan"), *flags).out
    assert printed.startswith("name;display_name;token\nalan-turing;Alan Turing;qp_")
    assert "\nalan-turing;false;1500,0;" in admin("players", "--delimiter", "semicolon").out


def test_a_bad_row_or_a_wrong_mix_of_flags_registers_no_one(stack, admin, roster):
    path = roster("name,id\nAda,1\n,2")
    for flags in (["--roster", path], ["ada", "--roster", path], ["ada", "--column", "name"], []):
        assert not admin("register", *flags, status=1).out
    refused(stack.api.get("/v1/players/ada"), 404, "not_found")


CLEAN = 'id,Name\r\n1,José García\r\n2,"Müller, Zoë"\r\n'


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        "sep=;\nid;NAME\n1;José García\n2;Müller, Zoë\n",
        "name\tid\rJosé García\t1\rMüller, Zoë\t2",
        'Autumn class,\n,\nid, name \n\n1, José\u00a0 García\n,\nid,name\n2, "Müller, Zoë"\n,\n',
        "Name\nJose\u0301 García\u200b\nMüller, Zoë\n",
        'Name\n"José\nGarcía"\n"Müller, Zoë"\n',
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(roster, content):
    assert read_names(roster(content), ["name"]) == ["José García", "Müller, Zoë"]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("Class 3\nFirst;Last\nAda;King", "line 2 has the columns 'First', 'Last'. Choose with"),
        ("Grace Hopper\nAlan Turing", "needs a header with 'name'"),
        ("Name,name\nAda,King", "needs just one column 'name'"),
        ("Name,Autumn\nid,name\n1,Ada", "Line 2 looks like a header"),
        ("name,id\nKing, Ada,1", "Line 2 has more cells"),
        ("name,id\n,1\nAda,2\n,3", "Line 2 has no name; fill it in, or delete the row. Line 4"),
        ("name\nAda\x1b[2J", r"'Ada\x1b[2J': Character 4, U+001B, is not printable"),
        ("name\n" + "x" * 41, "Give 1 to 40 characters, not 41"),
        ('name\n"Ada\nBo\n', "Line 2 opens a quote that is never closed"),
        ("name\nAda\n-\n", "Line 3 has no name"),
        ("name\n", "rows under its header, not 0"),
        ("name\n" + "a\n" * 5001, "not 5001"),
        ("\n", "is empty"),
        ("x" * (2**20 + 1), "is over 1 MB"),
        ("name\n王伟\n李娜\n".encode("gbk"), '"CSV UTF-8"'),
        ("name\nJosé\n".encode("mac_roman"), '"CSV UTF-8"'),
        ("name\nŁukasz\n".encode("cp1250"), '"CSV UTF-8"'),
        (b"PK\x03\x04\x14\x00\x00\x00", '"CSV UTF-8"'),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_an_unclear_roster_is_refused_with_the_cause(roster, content, complaint):
    with pytest.raises(CommandError, match=r"^No one is registered") as raised:
        read_names(roster(content), ["name"])
    assert complaint in str(raised.value)
