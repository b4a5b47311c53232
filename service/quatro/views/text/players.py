"""Renders registered players, and their games, notices and webhooks, as text.

A handle is plain ASCII, so it needs no escaping. A display name does, and `player_label` does that.
"""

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
    align_columns,
    escape_unprintable,
    format_count,
    format_time_ago,
    join_lines,
    player_label,
)

_PLAYER_FLAGS = ("bot", "provisional", "held", "online")
_NOTICE_TEXTS = {
    "invited": "You are invited to game {game}.",
    "invitation_ended": "Game {game} will not be played.",
    "game_started": "Game {game} has started.",
    "game_finished": "Game {game} is over.",
    "rematch_offered": "You are offered a rematch of game {game}.",
    "tournament_invited": "You are invited to tournament {tournament}.",
    "tournament_finished": "Tournament {tournament} is over.",
    "tournament_removed": "The organiser removed you from tournament {tournament}.",
}


def player_text(player: Player) -> str:
    """Return a player's profile as text: their rating, rank and results."""
    bot = ", one of the service's bots," if player["bot"] else ""
    rating = f"{player['rating']:.0f}, give or take {player['uncertainty']:.0f}"
    place = f"number {player['rank']} on the ladder" if player["rank"] else "provisional"
    return join_lines(
        [
            f"{_label(player)}{bot} is rated {rating}, and is {place}.",
            f"{format_count(player['games'], 'rated game')}: {_format_results(player)}.",
            *_bot_game_lines(player),
            *(["They are online."] if player["online"] else []),
        ]
    )


def _label(player: Player) -> str:
    """Return a player's display name with their handle, or their handle alone."""
    return player_label(player["name"], player["display_name"])


def _bot_game_lines(player: Player) -> list[str]:
    """Return lines on how a player's games against the bots bear on their rank and rating."""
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
    """Return a new player's profile as text, followed by their token as a shell variable."""
    advice = "Keep this token, which is shown only now. Paste it into your shell:"
    return player_text(registration["player"]) + join_lines(
        ["", advice, "", f"TOKEN={registration['token']}"]
    )


def sign_in_text(registration: Registration) -> str:
    """Return the profile of an app's player as text, followed by their token."""
    return player_text(registration["player"]) + join_lines(["", f"TOKEN={registration['token']}"])


def player_list_lines(players: list[Player]) -> list[str]:
    """Return the lines of a table of players, with their ranks, ratings and results."""
    results = ("games", "won", "drawn", "lost", "bot games")
    headings = ("rank", "player", "rating", "give or take", *results, "")
    rows = [
        (
            player["rank"] or "",
            _label(player),
            round(player["rating"]),
            round(player["uncertainty"]),
            player["games"],
            player["wins"],
            player["draws"],
            player["losses"],
            player["bot_games"],
            ", ".join(note for note in _PLAYER_FLAGS if player.get(note)),
        )
        for player in players
    ]
    return align_columns([headings, *rows], right=(0, 2, 3, 4, 5, 6, 7, 8))


def record_list_lines(records: list[Record], now: int) -> list[str]:
    """Return the lines of a table of one player's finished games."""
    rows = [
        (
            record["id"] + ("" if record["replay"] else " (no replay)"),
            format_time_ago(record["finished_at"], now),
            record["outcome"],
            _format_rating_change(record),
            ", ".join(
                _opponent_name(seat)
                for number, seat in enumerate(record["seats"])
                if number != record["seat"]
            ),
        )
        for record in records
    ]
    return align_columns([("game", "ended", "outcome", "rating", "against"), *rows])


def versus_text(tally: Versus, name: str, other: str) -> str:
    """Return a line with the wins, draws and losses of the player `name` against `other`."""
    games = format_count(tally["games"], "game")
    return f"{name} against {other}, in {games}: {_format_results(tally)}.\n"


def notices_text(notices: Notices, newest: int, origin: str, now: int) -> str:
    """Return a player's notices as text, and the command that waits for any after id `newest`."""
    lines = []
    for notice in notices["items"]:
        news = _NOTICE_TEXTS.get(notice["type"], "Something has happened.").format_map(notice)
        lines.append(f"{notice['id']}. {news} ({format_time_ago(notice['at'], now)})")
    if any(notice["type"] == "invited" for notice in notices["items"]):
        lines += ["", "For the invitations that are still open:"]
        lines += [f'  {CURL} "{origin}/v1/me/invitations?format=text"']
    more = f'  {CURL} "{origin}/v1/me/notices?after={newest}&wait=change&format=text"'
    return join_lines([*(lines or ["Nothing new has happened."]), "", "To wait for more:", more])


def _format_results(tally: Player | Versus) -> str:
    """Return a tally in words, such as "3 won, 1 drawn and 2 lost"."""
    return f"{tally['wins']} won, {tally['draws']} drawn and {tally['losses']} lost"


def _format_rating_change(record: Record) -> str:
    """Return how a game moved a rating, such as "1500 to 1512", or "" if it was not rated."""
    before, after = record["rating_before"], record["rating_after"]
    return "" if before is None or after is None else f"{before:.0f} to {after:.0f}"


def _opponent_name(seat: RecordedSeat) -> str:
    """Return the name to show for an opponent. A guest's is quoted, and labelled as a guest's."""
    if seat["player"]:
        return player_label(seat["player"], seat["name"])
    if seat["bot"]:
        return seat["name"]
    return f"a guest called {escape_unprintable(repr(seat['name']))}"


def webhook_text(webhook: Webhook) -> str:
    """Return a webhook's URL as text, with its failures and its last error if it has any."""
    sent = "sent" if webhook["active"] else "no longer sent"
    lines = [f"Your turns are {sent} to {escape_unprintable(webhook['url'])}"]
    if webhook["failures"]:
        lines.append(f"There have been {format_count(webhook['failures'], 'failure')} in a row.")
    if webhook["last_error"]:
        lines.append(f"{escape_unprintable(webhook['last_error'])}.")
    if not webhook["active"]:
        lines.append("Set it again to turn it back on.")
    elif max_games := webhook["accept_challenges"]:
        games = format_count(max_games, "unfinished game")
        lines.append(f"Challenges and rematches are accepted for you, up to {games}.")
    return join_lines(lines)
