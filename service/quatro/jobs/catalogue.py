"""Every kind of job, and what does it."""

from functools import partial

from quatro.games import agenda, backlog, bot_moves, clocks, debts, outbox, packer
from quatro.games.chores import Chores
from quatro.games.jobs import game_handler
from quatro.jobs.handlers import Handlers
from quatro.ladder import closing, directory
from quatro.ladder.chores import LadderChores
from quatro.ladder.results import Results
from quatro.model import Table
from quatro.service import Service
from quatro.tournaments import repository
from quatro.tournaments.director import Director
from quatro.tournaments.reporting import Reporter


def handlers_of(service: Service) -> Handlers:
    games, heartbeat = service.games, service.heartbeat
    payers = {
        debt.kind: outbox.payer(games, debt, creditor)
        for debt, creditor in _creditors(service).items()
    }
    return Handlers(
        {
            agenda.CLOCK: game_handler(games, partial(clocks.enforce, games, heartbeat)),
            agenda.BOT_MOVE: game_handler(games, partial(bot_moves.make, games)),
            agenda.CHORE: game_handler(games, _chores(service).do),
            packer.SWEEP: service.packer.sweep,
            backlog.BACKLOG: partial(backlog.sweep, games, service.schedule),
            directory.RELIST: service.directory.sweep,
            closing.CLOSING: service.closer.see_through,
            repository.STEP: _director(service).step,
            **payers,
        }
    )


def delete_game(service: Service, game_id: str) -> None:
    """Marks it, and then does at once what the workers would: pay its debts, and remove it."""

    def mark(table: Table, now: int) -> int:
        table.delete(now)
        return 0

    service.games.change(game_id, mark)
    for debt, creditor in _creditors(service).items():
        outbox.pay(service.games, debt, creditor, game_id)
    while draft := service.games.draft(game_id):
        _chores(service).do(draft)


def _creditors(service: Service) -> dict[debts.Debt, outbox.Creditor]:
    return {
        debts.LADDER: Results(service.games, service.players, service.ladder),
        debts.TOURNAMENT: Reporter(service.games, service.tournaments),
    }


def _director(service: Service) -> Director:
    def admit_game(client: str) -> None:
        service.spend("create", client)
        service.quota.take_for_game(client, rounds=1)

    return Director(
        tournaments=service.tournaments,
        games=service.games,
        players=service.players,
        ladder_store=service.ladder,
        schedule=service.schedule,
        admit_game=admit_game,
    )


def _chores(service: Service) -> LadderChores:
    others = Chores(service.games, service.players, service.heartbeat, service.packer)
    return LadderChores(service.matchmaker, others)
