"""Registered players as text. Their names are plain ASCII."""

from quatro.store.standing import BOT_GAMES_TO_RANK, MAX_ABOVE_BOT_RATING
from quatro.views.schemas import (
    Notices,
    Player,
    Record,
    RecordedSeat,
    Registration,
    Versus,
    Webhook,
)
from quatro.views.text.layout import (
    CURL,
    ago,
    align_columns,
    escape_unprintable,
    format_count,
    join_lines,
)

_NOTES = ("bot", "provisional", "held", "online")
_NEWS = {
    "invited": "You are invited to game {game}.",
    "invitation_ended": "Game {game} will not be played.",
    "game_started": "Game {game} has started.",
    "game_finished": "Game {game} is over.",
    "tournament_invited": "You are invited to tournament {tournament}.",
    "tournament_finished": "Tournament {tournament} is over.",
}


def player_text(player: Player) -> str:
    bot = ", one of the service's bots," if player["bot"] else ""
    rating = f"{player['rating']:.0f}, give or take {player['uncertainty']:.0f}"
    place = f"number {player['rank']} on the ladder" if player["rank"] else "provisional"
    return join_lines(
        [
            f"{player['name']}{bot} is rated {rating}, and is {place}.",
            f"{format_count(player['games'], 'rated game')}: {_results(player)}.",
            *_about_bot_games(player),
            *(["They are online."] if player["online"] else []),
        ]
    )


def _about_bot_games(player: Player) -> list[str]:
    games, rating = player["bot_games"], player["bot_rating"]
    advice = "For such a game, send `bot_after` to POST /v1/matchmaking."
    if player["provisional"]:
        needed = f"{BOT_GAMES_TO_RANK} two-seat games against the service's bots"
        return [f"A rank takes {needed}, and they have had {games}.", advice]
    if rating is None:
        return []
    lines = [f"Their {games} two-seat games against the service's bots rate them {rating:.0f}."]
    if player["held"]:
        held = f"Their rating is held at {MAX_ABOVE_BOT_RATING} above that"
        lines += [f"{held}, until they do better in those.", advice]
    return lines


def registration_text(registration: Registration) -> str:
    advice = "Keep this token, which is shown only now. Paste it into your shell:"
    return player_text(registration["player"]) + join_lines(
        ["", advice, "", f"TOKEN={registration['token']}"]
    )


def player_list_lines(players: list[Player]) -> list[str]:
    results = ("games", "won", "drawn", "lost", "bot games")
    headings = ("rank", "player", "rating", "give or take", *results, "")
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
            player["bot_games"],
            ", ".join(note for note in _NOTES if player.get(note)),
        )
        for player in players
    ]
    return align_columns([headings, *rows], right=(0, 2, 3, 4, 5, 6, 7, 8))


def record_list_lines(records: list[Record], now: int) -> list[str]:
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
    return align_columns([("game", "ended", "outcome", "rating", "against"), *rows])


def versus_text(tally: Versus, name: str, other: str) -> str:
    return (
        f"{name} against {other}, in {format_count(tally['games'], 'game')}: {_results(tally)}.\n"
    )


def notices_text(notices: Notices, newest: int, origin: str, now: int) -> str:
    lines = []
    for notice in notices["items"]:
        news = _NEWS.get(notice["type"], "Something has happened.").format_map(notice)
        lines.append(f"{notice['id']}. {news} ({ago(notice['at'], now)})")
    if any(notice["type"] == "invited" for notice in notices["items"]):
        lines += ["", "For the invitations that are still open:"]
        lines += [f'  {CURL} "{origin}/v1/me/invitations?format=text"']
    more = f'  {CURL} "{origin}/v1/me/notices?after={newest}&wait=change&format=text"'
    return join_lines([*(lines or ["Nothing new has happened."]), "", "To wait for more:", more])


def _results(tally: Player | Versus) -> str:
    return f"{tally['wins']} won, {tally['draws']} drawn and {tally['losses']} lost"


def _rating_change(record: Record) -> str:
    before, after = record["rating_before"], record["rating_after"]
    return "" if before is None or after is None else f"{before:.0f} to {after:.0f}"


def _rival(seat: RecordedSeat) -> str:
    if seat["player"] or seat["bot"]:
        return seat["player"] or seat["name"]
    return f"a guest called {escape_unprintable(repr(seat['name']))}"


def webhook_text(webhook: Webhook) -> str:
    lines = [f"Your turns are sent to {escape_unprintable(webhook['url'])}"]
    if webhook["failures"]:
        lines.append(f"There have been {format_count(webhook['failures'], 'failure')} in a row.")
    if webhook["last_error"]:
        lines.append(f"{escape_unprintable(webhook['last_error'])}.")
    return join_lines(lines)
