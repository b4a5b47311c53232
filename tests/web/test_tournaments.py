"""Tournaments in the browser client."""

import re
from functools import partial

import pytest
from playwright.sync_api import expect

from tests.store.test_quota import MB, fill_to, set_weight
from tests.support.api import ok
from tests.support.ladder import Player, make_moves
from tests.support.page import (
    SMALL_PHONE,
    button,
    card,
    downloaded,
    field,
    id_on,
    link,
    notice,
    rows,
    says,
    status,
)
from tests.support.servers import eventually
from tests.support.tournaments import Cup

pytestmark = pytest.mark.slow


def table_on(page, label):
    lines = page.get_by_role("group", name=label).locator("tbody tr")
    return lines.evaluate_all("all => all.map((row) => [...row.cells].map((c) => c.innerText))")


def test_one_is_created_entered_started_and_played(visit, own):
    api = own().api
    teacher = visit("/#/tournaments", player=Player(api, "teacher"), origin=api.url)
    field(teacher, "Name of the tournament").fill("<b>Friday</b>")
    field(teacher, "List it among the public tournaments").check()
    button(teacher, "Create").click()
    button(teacher, "Start the tournament").click()
    says(notice(teacher), "A tournament needs two entrants")

    ada, bo = (
        visit("/#/tournaments", player=Player(api, n), origin=api.url) for n in ("ada", "bob")
    )
    for page in (ada, bo):
        link(rows(page, "Public tournaments"), "Open").click()
        expect(page.locator("h1")).to_have_text("<b>Friday</b>")
        button(page, "Enter").click()
        says(page.locator(".lead"), "You have entered")
    link(bo, "Leaderboard").click()
    says(teacher.locator(".lead"), "Open, with 2 entrants.")
    button(teacher, "Start the tournament").click()

    for page in (ada, bo):
        expect(page.locator(".hand button")).to_have_count(3)
    assert id_on(ada) == id_on(bo)
    link(teacher, "Watch").wait_for()
    button(bo, "Resign").click()
    says(notice(ada), "Your tournament game has started. Last game: You win: bob resigned")
    says(notice(bo), "Last game: ada wins: you resigned")
    assert "you are out of the tournament" in bo.questions[0]
    eventually(lambda: table_on(teacher, "Standings")[0][:4] == ["1", "ada", "1", "1–0–0"])
    button(bo, "Resign").click()
    says(status(ada), "You win: bob resigned")
    link(ada, "See the results").click()
    says(ada.locator(".lead"), "Finished. ada wins!")
    crossed = [["1", "ada", "×", "2", "2"], ["2", "bob", "0", "×", "0"]]
    eventually(lambda: table_on(teacher, "Cross-table") == crossed)


def test_the_standings_fit_a_small_phone_in_french(visit, api):
    ada = Player(api)
    cup = Cup(ada, "Friday", bots=["random", "casual"], games=1)
    cup.begin([ada])
    page = visit(f"/#/tournament/{cup.id}", locale="fr", **SMALL_PHONE)
    standings = page.get_by_role("group", name="Classement")
    says(standings, "Départage")
    assert standings.evaluate("box => box.scrollWidth - box.clientWidth") == 0


def test_an_entrant_is_not_taken_out_of_another_game(visit, api):
    ada, bo = Player(api), Player(api)
    mine = api.create(ada.token)
    api.join(mine.id)
    page = visit(seat=mine, player=ada)
    page.locator(".hand").wait_for()
    cup = Cup(bo)
    cup.begin([ada, bo])
    says(card(page), f"Your tournament game against {bo.name} has started")
    assert id_on(page) == mine.id
    link(page, "Go to the game").click()
    assert id_on(page) == cup.seat_of(ada).id
    page.go_back()
    says(card(page), "Your tournament game")
    ok(cup.cancel())


def test_a_latecomer_is_taken_to_their_game_once_and_told_of_their_removal(visit, own):
    api = own().api
    organiser, ada, bo = (Player(api, name) for name in ("teacher", "ada", "bob"))
    cup = Cup(organiser)
    cup.begin([ada, bo])
    game = eventually(lambda: cup.seat_of(ada))
    page = visit(player=ada, origin=api.url)
    assert id_on(page) == game.id
    link(page, "Leaderboard").click()
    page.reload()
    link(page, "Go to the game").click()

    teacher = visit(f"/#/tournament/{cup.id}", player=organiser, origin=api.url)
    teacher.get_by_text("Remove a player").click()
    field(teacher, "Player to remove").select_option("ada")
    button(teacher, "Remove").click()
    says(teacher.get_by_role("group", name="Standings"), "adaremoved")
    button(page, "Resign").click()
    says(
        page.locator(".ending"), "You are no longer in this tournament. Its organiser removed you."
    )


def test_two_tournaments_do_not_take_turns_at_calling_a_player_back(visit, own):
    api = own().api
    ada, bo = Player(api), Player(api)
    first, second = Cup(bo), Cup(bo)
    for cup in (first, second):
        cup.begin([ada, bo])
        eventually(partial(cup.seat_of, ada))
    page = visit(player=ada, origin=api.url)
    assert id_on(page) in (first.seat_of(ada).id, second.seat_of(ada).id)
    link(page, "Leaderboard").click()
    page.reload()
    says(card(page), "Your tournament game")
    assert page.url.endswith("#/leaderboard")


def test_a_wrong_invitee_is_named_and_the_uninvited_are_not_offered_entry(visit, api):
    organiser, ada = Player(api), Player(api)
    page = visit("/#/tournaments", player=organiser)
    field(page, "Name of the tournament").fill("Cup")
    for wrong in ("no-one-at-all", "Zoé"):
        field(page, "Invited players").fill(f"{ada.name}; {wrong},")
        button(page, "Create").click()
        says(page.locator(".refusal"), f"No registered player is called {wrong}.")
    field(page, "Invited players").fill(ada.name)
    button(page, "Create").click()
    says(page.locator("main"), f"Only these players may enter: {ada.name}.")
    says(page.locator(".lead"), "You organise it, and play only if you enter.")
    uninvited = visit(page.url[page.url.index("/#") :], player=Player(api))
    says(uninvited.locator("main"), f"Only these players may enter: {ada.name}.")
    expect(button(page, "Enter")).to_have_count(1)
    expect(button(uninvited, "Enter")).to_have_count(0)


def test_only_whoever_has_the_bye_is_told_to_sit_out(visit, own):
    api = own().api
    players = [Player(api) for _ in range(3)]
    cup = Cup(players[0], system="swiss", pause_seconds=300)
    cup.begin(players)
    [bye] = eventually(lambda: [each for each in cup.games() if each["ending"] == "bye"])
    [idle] = [each for each in players if [each.name] == bye["names"]]
    page = visit(f"/#/tournament/{cup.id}", player=idle, origin=api.url)
    says(page.locator(".lead"), "You sit this round out.")
    says(page.locator("main"), "5 minutes between rounds")

    onlooker = visit(f"/#/tournament/{cup.id}", origin=api.url)
    says(onlooker.get_by_role("group", name="Cross-table"), "1 for sitting out")
    expect(onlooker.locator(".lead")).not_to_contain_text("You")


@pytest.mark.parametrize(("system", "games"), [("round_robin", 3), ("swiss", 6)])
def test_a_cross_table_of_several_pages_adds_up_to_the_standings(visit, own, system, games):
    api = own().api
    players = [Player(api) for _ in range(9)]
    cup = Cup(players[0], system=system, games=games)
    cup.begin(players)
    page = visit(f"/#/tournament/{cup.id}", origin=api.url)

    def someone_resigns():
        for player in players:
            if (seat := cup.seat_of(player)) and seat.game["legal_moves"]:
                seat.play(seat.game["legal_moves"][0])  # or it would be a no-show
                seat.act("leave")

    standings = cup.until_over(someone_resigns)["standings"]
    assert len(cup.games()) > 100

    def points_in(cell):
        return {"×": 0, "": 0, "…": 0}.get(word := cell.split(" ")[0], word)

    def sums():
        crossed = table_on(page, "Cross-table")
        return {row[1]: sum(float(points_in(cell)) for cell in row[2:-1]) for row in crossed}

    eventually(lambda: sums() == {each["name"]: each["points"] for each in standings})


@pytest.mark.parametrize(
    ("system", "upset", "how"),
    [
        ("round_robin", "dan", "each have 2 points, so the tie-break decides: 3 to 2."),
        ("swiss", "dan", "are level on points and on the tie-break, so the games among those"),
        ("round_robin", None, None),
    ],
)
def test_a_win_on_tie_break_is_explained(visit, api, system, upset, how):
    names = [f"{name}-{system}-{upset}" for name in ("ada", "bob", "cyd", "dan")]
    players = [Player(api, name) for name in names]
    cup = Cup(players[0], system=system, games=1)
    cup.begin(players)
    # The earlier name wins, but for the upset of the first by the last.
    cup.resign_out(players, lambda two: two[0] if upset and two == names[::3] else two[1])
    page = visit(f"/#/tournament/{cup.id}")
    says(page.locator(".lead"), f"{names[0]} wins!")
    if how:
        says(page.locator(".state"), f"{names[0]} and {names[1]} {how}")
    else:
        expect(page.locator(".state")).not_to_contain_text("tie-break")


def test_the_rest_between_rounds_is_counted_down(visit, own):
    api = own().api
    ada = Player(api)
    cup = Cup(ada, bots=["random", "casual", "careful"], games=1, pause_seconds=300)
    cup.begin([ada])
    page = visit(f"/#/tournament/{cup.id}", origin=api.url)
    says(page.locator(".lead"), "Round 1 of 3")
    expect(page.get_by_text("The next round starts in")).to_be_hidden()
    ok(eventually(lambda: cup.seat_of(ada)).act("leave"))
    timer = page.get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"^4:\d\d$"))
    expect(timer).not_to_have_text(timer.inner_text())
    ok(cup.cancel())
    expect(timer).to_be_hidden()


def test_a_stalled_tournament_says_why_until_it_goes_on(visit, own):
    stack = own("--maxmemory", "40mb")
    ada, bo = Player(stack.api), Player(stack.api)
    cup = Cup(ada, games=3)
    cup.begin([ada, bo])
    seat = eventually(lambda: cup.seat_of(ada))
    page = visit(f"/#/tournament/{cup.id}", origin=stack.api.url)
    fill_to(stack, 0.87)
    set_weight(stack, "127.0.0.1", 10 * MB)
    ok(seat.act("leave"))
    says(page.locator(".state"), "It is held up, because the service has no room")
    set_weight(stack, "127.0.0.1", MB)
    expect(page.locator(".state")).not_to_contain_text("held up")


def test_an_invitation_has_a_card_even_in_a_new_browser(visit, api):
    organiser, ada = Player(api), Player(api)
    cup = Cup(organiser, "Friday", invite=[ada.name])
    eventually(ada.notices)
    page = visit(player=ada)
    says(card(page), f"{organiser.name} invites you to the tournament Friday.")
    link(card(page), "Open").click()
    says(page.locator(".lead"), "You are invited.")
    expect(card(page)).to_be_empty()
    button(page, "Enter").click()
    says(page.locator(".lead"), "You have entered")
    assert ada.name in cup.standings()


def test_an_organiser_who_has_not_entered_is_asked_before_the_start(visit, api):
    ada = Player(api)
    cup = Cup(ada, bots=["random"])
    ok(cup.enter(Player(api)))
    refusing = "confirm = (question) => !(window.asked = question)"
    page = visit(f"/#/tournament/{cup.id}", player=ada, script=refusing)
    button(page, "Start the tournament").click()
    assert "Start it without you?" in page.evaluate("asked")
    button(page, "Enter").click()
    says(page.locator(".lead"), "You have entered")
    button(page, "Start the tournament").click()
    eventually(lambda: cup.get()["status"] == "playing")
    ok(cup.cancel())


def test_a_removed_leader_is_explained_and_the_lists_and_downloads_agree(visit, own):
    api = own().api
    host, ada, bo = (Player(api, name) for name in ("host", "ada", "bob"))
    cup = Cup(host, "Friday", games=2, public=True)
    cup.begin([ada, bo])
    first = eventually(lambda: cup.seat_of(bo))
    make_moves([cup.seat_of(ada), first], by=first, count=1)
    ok(first.act("leave"))
    eventually(lambda: cup.standings()["ada"]["points"])
    ok(cup.withdraw("ada"))
    cup.resign_out([ada, bo], lambda _: "bob")
    page = visit(f"/#/tournament/{cup.id}", origin=api.url)
    says(page.locator(".lead"), "Finished. No one won.")
    says(page.locator(".state"), "No one has more points than ada, but the organiser removed")
    says(page.get_by_role("group", name="Standings"), "adaremoved")
    assert downloaded(page, "Download the standings (CSV)").startswith("rank,name,")
    assert downloaded(page, "Download all the games (CSV)").startswith("round,game,")
    button(page, "Français").click()
    assert downloaded(page, "Télécharger le classement (CSV)").startswith("rank;name;")


def test_a_row_has_its_winner_and_date_and_a_cancelled_game_is_marked(visit, own):
    api = own().api
    ada = Player(api)
    won = Cup(ada, "Won", bots=["random"], games=1, public=True)
    won.begin([ada])
    seat = eventually(lambda: won.seat_of(ada))
    seat.play(seat.get(wait="turn")["legal_moves"][0])
    ok(seat.act("leave"))
    won.until_over()
    page = visit("/#/tournaments", origin=api.url, locale="fr")
    says(rows(page, "Tournois publics"), "Robot distrait gagne !")
    says(rows(page, "Tournois publics"), won.get()["created_at"][:4])

    cancelled = Cup(ada, bots=["random"])
    cancelled.begin([ada])
    seat = eventually(lambda: cancelled.seat_of(ada))
    ok(cancelled.cancel())
    ok(seat.act("leave"))
    page.goto(f"{api.url}/#/tournament/{cancelled.id}")
    says(rows(page, "Parties"), "non comptée, car le tournoi est annulé")


def test_an_invitation_goes_with_its_tournament_and_a_removal_is_told(visit, api):
    host, ada = Player(api), Player(api)
    cancelled = Cup(host, "Monday", invite=[ada.name])
    page = visit("/#/leaderboard", player=ada)
    says(card(page), "invites you to the tournament Monday.")
    ok(cancelled.cancel())
    expect(card(page)).to_be_empty()

    cup = Cup(host, "Friday", invite=[ada.name])
    says(card(page), "invites you to the tournament Friday.")
    ok(cup.enter(ada))
    ok(cup.withdraw(ada.name))
    says(card(page), f"{host.name} removed you from the tournament Friday.")
    link(card(page), "Open").click()
    says(page.locator(".lead"), "Its organiser removed you.")
    expect(button(page, "Enter")).to_have_count(0)
