"""Every kind of job, and what does it."""

from functools import partial

from quatro.games import agenda, bot_moves, clocks, debts, outbox, packer
from quatro.games.chores import Chores
from quatro.games.jobs import game_handler
from quatro.jobs.handlers import Handlers
from quatro.ladder.chores import LadderChores
from quatro.ladder.counting import Counter
from quatro.service import Service


def handlers_of(service: Service) -> Handlers:
    games, players, pulse = service.games, service.players, service.pulse
    chores = LadderChores(service.matchmaker, Chores(games, players, pulse, service.packer))
    return Handlers(
        {
            agenda.CLOCK: game_handler(games, partial(clocks.enforce, games, pulse)),
            agenda.BOT_MOVE: game_handler(games, partial(bot_moves.make, games)),
            agenda.CHORE: game_handler(games, chores.do),
            packer.SWEEP: service.packer.sweep,
            debts.RATING.kind: outbox.payer(games, debts.RATING, Counter(service.ladder, players)),
        }
    )
