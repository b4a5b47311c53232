"""Registered players as text. Their names are plain ASCII."""

from quatro.render.text import aligned, counted, page
from quatro.table.player_views import Player, Registration


def player_text(player: Player) -> str:
    bot = ", one of the service's bots," if player["bot"] else ""
    rating = f"{player['rating']:.0f}, give or take {player['uncertainty']:.0f}"
    results = f"{player['wins']} won, {player['draws']} drawn and {player['losses']} lost"
    return page(
        [
            f"{player['name']}{bot} is rated {rating}.",
            f"{counted(player['games'], 'rated game')}: {results}.",
        ]
    )


def registration_text(registration: Registration) -> str:
    advice = "Keep this token, which is shown only now. Paste it into your shell:"
    return player_text(registration["player"]) + page(
        ["", advice, "", f"TOKEN={registration['token']}"]
    )


def player_list(players: list[Player]) -> list[str]:
    headings = ("player", "rating", "give or take", "games", "won", "drawn", "lost")
    rows = [
        (
            f"{player['name']} (the service's bot)" if player["bot"] else player["name"],
            round(player["rating"]),
            round(player["uncertainty"]),
            player["games"],
            player["wins"],
            player["draws"],
            player["losses"],
        )
        for player in players
    ]
    return aligned([headings, *rows], right=range(1, len(headings)))
