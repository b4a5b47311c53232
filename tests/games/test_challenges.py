"""Games with seats reserved for invited players."""

import pytest

from quatro.games.jobs import SEATING, TO_LADDER, expires_at
from tests.support.api import at_once, new_key, ok, play_out, refused
from tests.support.ladder import Player
from tests.support.servers import eventually
from tests.support.stored import do_job, service_on

DAY = 86_400


def invite(host, *guests, key=None, **options):
    body = {"invite": [guest.name for guest in guests], **options}
    return host.api.post("/v1/games", body, host.token, key=key)


def decline(player, game_id):
    return player.api.post(f"/v1/games/{game_id}/decline", token=player.token)


def told(player, count):
    found = eventually(lambda: len(notices := player.notices()) >= count and notices)
    return [notice["type"] for notice in found]


def test_only_the_invited_sit_down_and_everyone_is_told(api):
    ada, bo, cy, eve = (Player(api) for _ in range(4))
    host = api.create(ada.token, invite=[bo.name.upper(), cy.name], bots=["random"], public=True)
    assert (host.game["invited"], host.game["options"]["players"]) == ([bo.name, cy.name], 4)
    assert [game["id"] for game in cy.invitations()] == [host.id] and cy.games()["items"] == []
    assert host.id not in api.get("/v1/games", limit=100).text
    for token in (None, eve.token):
        problem = refused(api.post(f"{host.path}/seats", token=token), 409, "seat_reserved")
        assert problem["params"] == {"reason": "invited"}
    refused(decline(eve, host.id), 403, "forbidden")
    assert "/decline" in api.get("/v1/me/invitations", cy.token, format="text").text

    third = api.join(host.id, cy.token)
    assert (third.number, third.game["invited"], cy.invitations()) == (2, [bo.name], [])
    second = api.join(host.id, bo.token)
    refused(decline(bo, host.id), 409, "already_started")
    assert host.get(version=1)["invited"] == [bo.name, cy.name]
    assert not play_out([host, second, third])["rated"]
    assert told(ada, 2) == ["game_started", "game_finished"]
    assert told(bo, 3) == told(cy, 3) == ["invited", "game_started", "game_finished"]


@pytest.mark.parametrize("ending", ["declined", "withdrawn", "lapsed"])
def test_a_challenge_that_does_not_start_is_ended_for_all(own, ending):
    stack = own(worker=False)
    ada, bo = Player(stack.api), Player(stack.api)
    host = stack.api.create(ada.token, invite=[bo.name], turn_seconds=60)
    if ending == "declined":
        assert ok(decline(bo, host.id)) == ok(decline(bo, host.id))
        assert [(e["type"], e.get("name")) for e in host.events(after=1)] == [
            ("declined", bo.name),
            ("finished", None),
        ]
    elif ending == "withdrawn":
        ok(host.act("leave"))
        refused(decline(bo, host.id), 409, "game_over")
    else:
        assert do_job(stack.redis, SEATING, host.id, seconds_later=601)
    game = host.get()
    assert (game["result"]["reason"], game["invited"], bo.invitations()) == ("abandoned", [], [])
    assert do_job(stack.redis, TO_LADDER.kind, host.id, seconds_later=602)
    assert (told(ada, 1), told(bo, 2)) == (["invitation_ended"], ["invited", "invitation_ended"])
    assert ada.history() == [] == stack.redis.client.keys("*:invitations:*")


@pytest.mark.parametrize("kind", ["challenge", "rematch"])
@pytest.mark.parametrize(("clock", "stands"), [(60, 600), (3 * DAY, 3 * DAY), (None, 7 * DAY)])
def test_an_offer_stands_for_one_turn_or_a_week(own, kind, clock, stands):
    stack = own(worker=False)
    api = stack.api
    if kind == "challenge":
        game_id = api.create(Player(api).token, invite=[Player(api).name], turn_seconds=clock).id
    else:
        ada, _ = api.start(turn_seconds=clock)
        ok(ada.act("leave"))
        game_id = ok(ada.act("rematch"), 201)["game"]["id"]
    assert do_job(stack.redis, SEATING, game_id, seconds_later=stands - 60)
    assert ok(api.get(f"/v1/games/{game_id}"))["status"] == "waiting"
    assert do_job(stack.redis, SEATING, game_id, seconds_later=stands + 1)
    assert ok(api.get(f"/v1/games/{game_id}"))["result"]["reason"] == "abandoned"


def test_an_offer_and_its_last_game_are_kept_while_it_stands(own):
    stack = own(worker=False)
    ada, _ = stack.api.start()
    ok(ada.act("leave"))
    rematch = ok(ada.act("rematch"), 201)["game"]["id"]
    games = service_on(stack.redis, keep_days=1).games
    for game in (games.get(ada.id), games.get(rematch)):
        assert expires_at(game, games.settings) >= game.updated_at + 7 * DAY * 1000


def test_a_wrong_invitation_is_refused_by_its_cause(api):
    ada, bo = Player(api), Player(api)
    refused(api.post("/v1/games", {"invite": [bo.name]}), 401, "unauthorized")
    for body, said in [
        ({"invite": ["no-one-at-all"]}, "No player is called"),
        ({"invite": ["careful"]}, "put it in `bots`"),
        ({"invite": [ada.name]}, "two seats"),
        ({"invite": [bo.name, bo.name.lower()]}, "two seats"),
        ({"invite": [bo.name], "players": 3}, "fill 3 seats, not 2"),
        ({"invite": [bo.name], "bots": ["random"] * 3}, "fill 4 seats, not 5"),
    ]:
        assert (
            said
            in refused(api.post("/v1/games", body, ada.token), 422, "invalid_request")["detail"]
        )
    assert bo.invitations() == []


def over(answer):
    return refused(answer, 429, "rate_limited")["params"]["limit"]


def test_one_name_is_asked_ten_times_until_it_accepts(api):
    ada, bo, key = Player(api), Player(api), new_key()
    copies = at_once(*[lambda: invite(ada, bo, key=key)] * 3)
    (first,) = {ok(answer, 201)["game"]["id"] for answer in copies}
    for _ in range(9):
        ok(decline(bo, ok(invite(ada, bo), 201)["game"]["id"]))
    assert over(invite(ada, bo)) == "unaccepted"
    ok(invite(ada, bo, key=key), 201)  # a retry is no new invitation
    api.join(first, bo.token)
    ok(invite(ada, bo), 201)


def test_open_challenges_and_invitations_are_capped_and_an_ended_one_makes_room_at_once(own):
    stack = own(worker=False)
    api = stack.api
    target, *hosts = (Player(stack.client(f"127.0.0.{n}")) for n in range(1, 8))
    games = [ok(invite(host, target), 201)["game"]["id"] for host in hosts[:5] for _ in range(10)]
    assert over(invite(hosts[5], target)) == "invitations"
    ok(decline(target, games[-1]))
    ok(invite(hosts[5], target), 201)

    answers = at_once(*[lambda guest=guest: invite(hosts[0], guest) for guest in hosts[1:] * 3])
    assert sorted(answer.status_code for answer in answers) == [201] * 10 + [429] * 5
    assert over(invite(hosts[0], hosts[1])) == "challenges"
    ok(api.post(f"/v1/games/{games[0]}/leave", token=hosts[0].token))
    ok(invite(hosts[0], hosts[1]), 201)


def test_one_address_cannot_use_up_an_inbox(own):
    stack = own(worker=False)
    target, friend = Player(stack.api), Player(stack.client("127.0.0.3"))
    pests = [Player(stack.client("127.0.0.2")) for _ in range(7)]

    def send_all():
        answers = [invite(pest, target) for pest in pests for _ in range(5)]
        assert "our address" in answers[-1].json()["detail"]
        return [answer.json()["game"]["id"] for answer in answers if answer.is_success]

    for _ in range(2):
        sent = send_all()
        assert len(sent) == 25
        ok(invite(friend, target), 201)
        for game_id in sent:
            ok(decline(target, game_id))
    assert send_all() == []  # or they could push the friend's Notices out
    cup = {"name": "Cup", "invite": [target.name]}
    assert over(pests[0].api.post("/v1/tournaments", cup, pests[0].token)) == "unaccepted"
