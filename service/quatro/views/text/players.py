"""Registered players as text. Their names are plain ASCII."""

from quatro.views.schemas import Notices, Player, Record, RecordedSeat, Registration, Versus
from quatro.views.text.layout import CURL, ago, aligned, counted, page, printable

_NEWS = {
    "invited": "You are invited to game {game}.",
    "invitation_ended": "Game {game} will not be played.",
    "game_started": "Game {game} has started.",
    "game_finished": "Game {game} is over.",
    "tournament_finished": "Tournament {tournament} is over.",
}


def player_text(player: Player) -> str:
    bot = ", one of the service's bots," if player["bot"] else ""
    rating = f"{player['rating']:.0f}, give or take {player['uncertainty']:.0f}"
    place = f"number {player['rank']} on the ladder" if player["rank"] else "provisional"
    return page(
        [
            f"{player['name']}{bot} is rated {rating}, and is {place}.",
            f"{counted(player['games'], 'rated game')}: {_results(player)}.",
            *(["They are online."] if player["online"] else []),
        ]
    )


def registration_text(registration: Registration) -> str:
    advice = "Keep this token, which is shown only now. Paste it into your shell:"
    return player_text(registration["player"]) + page(
        ["", advice, "", f"TOKEN={registration['token']}"]
    )


def player_list(players: list[Player]) -> list[str]:
    headings = ("rank", "player", "rating", "give or take", "games", "won", "drawn", "lost", "")
    rows = [
        (
            player["rank"] or "",
            player["name"],
            round(player["rating"]),
            round(player["uncertainty"]),
            player["games"],
            player["wins"],
            player["draws"],
            player["losses"],
            ", ".join(note for note in ("bot", "provisional", "online") if player.get(note)),
        )
        for player in players
    ]
    return aligned([headings, *rows], right=(0, 2, 3, 4, 5, 6, 7))


def record_list(records: list[Record], now: int) -> list[str]:
    rows = [
        (
            record["id"] + ("" if record["replay"] else " (no replay)"),
            ago(record["finished_at"], now),
            record["outcome"],
            _rating_change(record),
            ", ".join(_rival(s) for n, s in enumerate(record["seats"]) if n != record["seat"]),
        )
        for record in records
    ]
    return aligned([("game", "ended", "outcome", "rating", "against"), *rows])


def versus_text(tally: Versus, name: str, other: str) -> str:
    return f"{name} against {other}, in {counted(tally['games'], 'game')}: {_results(tally)}.\n"


def notices_text(notices: Notices, newest: int, origin: str, now: int) -> str:
    lines = []
    for notice in notices["items"]:
        news = _NEWS.get(notice["type"], "Something has happened.").format_map(notice)
        lines.append(f"{notice['id']}. {news} ({ago(notice['at'], now)})")
    if any(notice["type"] == "invited" for notice in notices["items"]):
        lines += ["", "For the invitations that are still open:"]
        lines += [f'  {CURL} "{origin}/v1/me/invitations?format=text"']
    more = f'  {CURL} "{origin}/v1/me/notices?after={newest}&wait=change&format=text"'
    return page([*(lines or ["Nothing new has happened."]), "", "To wait for more:", more])


def _results(tally: Player | Versus) -> str:
    return f"{tally['wins']} won, {tally['draws']} drawn and {tally['losses']} lost"


def _rating_change(record: Record) -> str:
    before, after = record["rating_before"], record["rating_after"]
    return "" if before is None or after is None else f"{before:.0f} to {after:.0f}"


def _rival(seat: RecordedSeat) -> str:
    if seat["player"] or seat["bot"]:
        return seat["player"] or seat["name"]
    return f"a guest called {printable(repr(seat['name']))}"
