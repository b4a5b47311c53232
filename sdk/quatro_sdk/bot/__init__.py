"""Plays whole games for a bot, which is one function: `choose(game) -> move`."""

from quatro_sdk.bot.ladder import climb
from quatro_sdk.bot.many import play_many
from quatro_sdk.bot.seat import play_seat, run_bot
from quatro_sdk.bot.strategy import Chooser, Context

__all__ = ["Chooser", "Context", "climb", "play_many", "play_seat", "run_bot"]
