"""This module derives a game's jobs and lobby entries from its state, to be committed with it.

A commit reaches only the game's own hash slot. Whatever the ladder or a tournament must learn is
therefore an outbox entry: the commit schedules a job, which delivers the entry and notes that in
the game's header.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import NamedTuple

from quatro.bots.levels import Level
from quatro.model import Game, GameHeader, Status
from quatro.settings import Settings
from quatro.store import keys, lobby
from quatro.store.clock import DAY_MS, WEEK_MS
from quatro.store.games import IndexChange
from quatro.store.queues import BOTS, CLOCKS, GENERAL, HOUSEKEEPING, MAX_ANNOUNCED_MS, JobKind

IDLE_UPKEEP_DAYS = 30  # A game that never expires still gets its upkeep this often.
OUTBOX_RECHECK_MS = 60_000  # Upkeep looks at a finished game's outbox again after this long.
LOBBY_LISTS = ("all", "waiting", "playing", "finished")

CLOCK = JobKind("clock", CLOCKS)
BOT_MOVE = JobKind("bot_move", BOTS, has_owners=True)
UPKEEP = JobKind("upkeep", HOUSEKEEPING)  # Every game has one, until it is deleted.
SEATING = JobKind("seating", GENERAL)
DELIVERY = JobKind("webhook", GENERAL, has_owners=True)  # Each seat has its own.


@dataclass(frozen=True, kw_only=True)
class OutboxEntry:
    """Describes news that a game must deliver to another hash slot, and the job that delivers it.

    An entry is pending while the game has or will have such news, and due while the news can be
    delivered. `header_after_delivery` returns the game's header with the delivery noted in it.
    """

    kind: JobKind
    is_pending: Callable[[Game], bool]  # The game does not expire while this is true.
    is_due: Callable[[Game], bool]
    header_after_delivery: Callable[[Game], GameHeader]
    may_offer_games: bool = False  # The news can give a player a game to accept, or room for one.


class NoticeStage(IntEnum):
    """The stages of a game that its registered players are sent Notices about, in order."""

    NOTHING = 0
    INVITED = 1
    STARTED = 2
    ENDED = 3


def notice_stage(game: Game) -> NoticeStage:
    """Return the latest stage of this game that its registered players should be told about."""
    header = game.header
    if not header.has_registered_players or not (game.match or header.invited):
        return NoticeStage.NOTHING
    if not game.result:
        return NoticeStage.STARTED if game.match else NoticeStage.INVITED
    return (
        NoticeStage.NOTHING if predates_notices(header) and not header.rated else NoticeStage.ENDED
    )


def predates_notices(header: GameHeader) -> bool:
    """Return True if a finished game ended before Notices existed, under release 1.0.

    Such a game gets no Notices, and gets Records only if it is rated.
    """
    return header.edition == 1 and not header.told and not header.invited


def awaits_rating(game: Game) -> bool:
    """Return True if the game is rated and has started, but the ladder has not counted it yet."""
    return game.header.rated and bool(game.match) and not game.header.counted


def _ladder_is_due(game: Game) -> bool:
    """Return True if the game has news to announce, or a rated result to count, on the ladder."""
    return game.header.told < notice_stage(game) or (bool(game.result) and awaits_rating(game))


def _header_after_ladder(game: Game) -> GameHeader:
    """Return the game's header, marked to show that the ladder has everything that was due."""
    counted = game.header.counted or (bool(game.result) and awaits_rating(game))
    return replace(game.header, told=int(notice_stage(game)), counted=counted)


def _awaits_report(game: Game) -> bool:
    """Return True if the game belongs to a tournament that does not have its result yet."""
    return game.header.tournament is not None and not game.header.reported


TO_LADDER = OutboxEntry(  # The ladder updates ratings, Records and Notices.
    kind=JobKind("ladder", GENERAL),
    is_pending=lambda game: awaits_rating(game) or _ladder_is_due(game),
    is_due=_ladder_is_due,
    header_after_delivery=_header_after_ladder,
    may_offer_games=True,
)

TO_TOURNAMENT = OutboxEntry(
    kind=JobKind("report", GENERAL),
    is_pending=_awaits_report,
    is_due=lambda game: _awaits_report(game) and game.result is not None,
    header_after_delivery=lambda game: replace(game.header, reported=True),
)

TO_REMATCH_INVITEES = OutboxEntry(
    kind=JobKind("rematch_notice", GENERAL),
    is_pending=lambda game: game.header.owes_rematch_notice,
    is_due=lambda game: game.header.owes_rematch_notice,
    header_after_delivery=lambda game: replace(game.header, owes_rematch_notice=False),
    may_offer_games=True,
)

_OUTBOX_ENTRIES = (TO_LADDER, TO_TOURNAMENT, TO_REMATCH_INVITEES)


def due_outbox_entries(game: Game) -> list[OutboxEntry]:
    """Return the game's outbox entries that are ready to be delivered."""
    return [entry for entry in _possible_outbox_entries(game.header) if entry.is_due(game)]


def _possible_outbox_entries(header: GameHeader) -> tuple[OutboxEntry, ...]:
    """Return the outbox entries that a game with this header could ever need.

    A game of guests needs none, which saves checking them at each move.
    """
    return _OUTBOX_ENTRIES if header.has_registered_players or header.tournament else ()


def offer_lifetime_ms(game: Game, settings: Settings) -> int:
    """Return how long a challenge or a rematch offer with this game's options stays open."""
    turn_seconds = game.header.options.turn_seconds
    return max(
        turn_seconds * 1000 if turn_seconds else WEEK_MS, int(settings.abandon_seconds * 1000)
    )


def expires_at(game: Game, settings: Settings) -> int | None:
    """Return the time at which the game expires, or None if it must be kept.

    A game is kept while it is in play or an outbox entry is pending, and for ever if the settings
    have no `keep_days`. A game that is marked as deleted has expired as soon as its outbox is
    empty. This does not allow for outages, as `GameRepository.expiry_time` does.
    """
    if game.turn is not None:
        return None
    if any(entry.is_pending(game) for entry in _possible_outbox_entries(game.header)):
        return None
    if game.header.deleted:
        return game.header.created_at
    if not settings.keep_days:
        return None
    header, keep_ms = game.header, int(settings.keep_days * DAY_MS)
    if header.rematch:  # The offer is accepted through this game, so the game must last.
        keep_ms = max(keep_ms, offer_lifetime_ms(game, settings))
    elif header.reserved and not header.rated and game.status == "waiting":
        keep_ms += offer_lifetime_ms(game, settings)
    return game.updated_at + keep_ms


def needs_seating_job(game: Game) -> bool:
    """Return True if the game waits for players in the lobby, by invitation or in matchmaking."""
    return game.status == "waiting" and (game.header.options.public or game.header.reserved)


class DueDelivery(NamedTuple):
    """Identifies the webhook delivery that a seat is owed.

    When any of these fields changes, the delivery's job is scheduled afresh.
    """

    turn: str
    webhook_id: str
    retry_at: int  # It is 0 unless a delivery for this turn has failed.


def due_deliveries(game: Game) -> dict[int, DueDelivery]:
    """Return the webhook deliveries that the game's seats are owed, keyed by seat."""
    return {
        seat: DueDelivery(turn, webhook.id, webhook.retry_at if webhook.failing == turn else 0)
        for seat, webhook in game.header.webhooks.items()
        if (turn := game.turn_label(seat)) and turn != webhook.told and not webhook.given_up
    }


def delivery_change(game: Game, seat: int, delivery: DueDelivery | None) -> IndexChange:
    """Return the index change that schedules a seat's webhook job, or removes it if given None."""
    job = DELIVERY.job(f"{game.id}.{seat}", owner=game.header.client)
    return job.index_change((delivery.retry_at or game.updated_at) if delivery else None)


class GameNeeds(NamedTuple):
    """The jobs and the lobby listing that one state of a game needs.

    `due` holds the time at which each kind of job falls due.
    """

    due: dict[JobKind, int]
    outbox: Sequence[OutboxEntry] = ()
    lobby_status: Status | None = None  # The lobby lists the game under this, if at all.
    deliveries: Mapping[int, DueDelivery] = {}  # They are keyed by seat.


NO_NEEDS = GameNeeds(due={})


def derive_needs(game: Game, settings: Settings) -> GameNeeds:
    """Work out which jobs the game needs in its present state, and where the lobby lists it."""
    header, status = game.header, game.status
    outbox = due_outbox_entries(game) if _possible_outbox_entries(header) else ()
    if status == "playing":
        # The time is fixed, so that a move need not rewrite it. The job finds the true one.
        due = {UPKEEP: header.created_at + int((settings.keep_days or IDLE_UPKEEP_DAYS) * DAY_MS)}
    elif status == "finished":
        # The job packs the game as soon as its outbox is empty.
        due = {UPKEEP: game.updated_at + (OUTBOX_RECHECK_MS if outbox else 0)}
    else:
        due = {UPKEEP: expires_at(game, settings) or game.updated_at + IDLE_UPKEEP_DAYS * DAY_MS}
        if needs_seating_job(game):
            # The job is due at once. It finds out who is still present, and postpones itself.
            due[SEATING] = game.updated_at
    if game.deadline is not None:
        due[CLOCK] = header.waits_for_room_since or game.deadline
    if game.bot_to_move:
        due[BOT_MOVE] = game.updated_at
    is_unlisted = not header.options.public or (header.reserved and not game.match)
    deliveries = due_deliveries(game) if header.webhooks else NO_NEEDS.deliveries
    return GameNeeds(
        due=due, outbox=outbox, lobby_status=None if is_unlisted else status, deliveries=deliveries
    )


def job_change(game: Game, kind: JobKind, due: int | None, now: int | None = None) -> IndexChange:
    """Return the index change that schedules a game's job, or removes it if `due` is None.

    Given the time `now`, it does not wake the workers for a job that is far off.
    """
    is_far_off = due is not None and now is not None and due - now > MAX_ANNOUNCED_MS
    return kind.job(game.id, owner=game.header.client).index_change(due, announce=not is_far_off)


def index_changes(
    game: Game, before: GameNeeds, after: GameNeeds, own_bots: Collection[Level] = ()
) -> list[IndexChange]:
    """Return the changes that take the job queues and the lobby from `before` to `after`.

    The caller will itself move for a bot of the levels in `own_bots`. That bot's job is there only
    in case the caller dies, so no worker is woken for it.
    """
    changes = []
    for kind in {**before.due, **after.due}:
        old, new = before.due.get(kind), after.due.get(kind)
        if kind is CLOCK and old and new and new > old:
            # Workers will look at the old time and find the new one, so a move need not wake them.
            changes.append(CLOCK.job(game.id).index_change(new, announce=False))
        elif kind is BOT_MOVE and game.bot_to_move in own_bots:
            changes.append(job_change(game, kind, new)._replace(announce_on=""))
        # A bot's job is always rewritten, since the next bot's turn may begin in the same
        # millisecond.
        elif new != old or kind is BOT_MOVE:
            changes.append(job_change(game, kind, new, now=game.updated_at))
    for entry in after.outbox:  # An outbox job is only added here. Its handler removes it.
        if entry not in before.outbox:
            changes.append(job_change(game, entry.kind, game.updated_at))
    if after.deliveries != before.deliveries:
        for seat in {*before.deliveries, *after.deliveries}:
            if (delivery := after.deliveries.get(seat)) != before.deliveries.get(seat):
                changes.append(delivery_change(game, seat, delivery))
    if after.lobby_status != before.lobby_status:
        changes += _lobby_changes(game, after.lobby_status)
    return changes


def index_removals(game: Game) -> list[IndexChange]:
    """Return the index changes that remove a deleted game's jobs, and unlist it."""
    jobs = [job_change(game, kind, None) for kind in (CLOCK, BOT_MOVE, SEATING, UPKEEP)]
    return jobs + _lobby_changes(game, None)


def _lobby_changes(game: Game, lobby_status: Status | None) -> list[IndexChange]:
    """Return the index changes that list the game in the lobby under "all" and `lobby_status`.

    The game is removed from the other lists, or from every list if `lobby_status` is None.
    """
    return [
        IndexChange(
            key=keys.lobby(game.id[:2], name),
            member=lobby.sort_key(game.header.created_at, game.id),
            change=0 if lobby_status and name in ("all", lobby_status) else "remove",
        )
        for name in LOBBY_LISTS
    ]
