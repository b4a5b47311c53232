"""Tells a finished game's registered players that a rematch is on offer."""

from quatro.games import rematches
from quatro.games.repository import GameRepository
from quatro.model import Game
from quatro.players.notices import notices_for_open_accounts
from quatro.players.registry import PlayerRegistry
from quatro.store.ladder import LadderStore, OutboxMarkers
from quatro.store.notices import Notice


class RematchAnnouncer:
    """Receives a game's outbox entry for an offer of a rematch, and sends each Notice once."""

    def __init__(self, games: GameRepository, players: PlayerRegistry, store: LadderStore) -> None:
        self._games = games
        self._players = players
        self._store = store

    def receive(self, game: Game) -> None:
        """Send a Notice to each player who has yet to take their seat, if the offer stands."""
        rematch = rematches.get_offered_game(self._games, game)
        if rematch is None or rematch.status != "waiting":
            return
        names = [n for n in game.header.player_names if n not in rematch.header.player_names]
        notice = Notice(at=rematch.header.created_at, type="rematch_offered", game=game.id)
        # The marker's stage counts the game's offers that have been announced.
        marker_id, announced = _marker_id(game.id), game.header.past_offers + 1
        while (old := self._store.read_markers(marker_id)).stage < announced:
            batch = notices_for_open_accounts(self._players, names, notice)
            new = OutboxMarkers(counted=False, stage=announced)
            self._store.commit_with_markers(batch, marker_id, old=old, new=new)

    def forget(self, game_id: str) -> None:
        """Let the marker expire, because the game itself now records the delivery."""
        self._store.expire_markers(_marker_id(game_id))


def _marker_id(game_id: str) -> str:
    """Return the id of the offers' marker, which is apart from that of the game's own Notices."""
    return f"{game_id}:rematch"
