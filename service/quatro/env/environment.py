"""Implements one round of the game as a PettingZoo agent-environment cycle (AEC)."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random
from typing import Any, ClassVar, SupportsIndex

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers

from quatro.env import screen
from quatro.env.encoding import (
    MAX_SEATS,
    MOVES,
    OBSERVATION_SIZE,
    Observation,
    action_to_move,
    encode,
)
from quatro.rules import Round, Sight
from quatro.rules.events import Placed, Swapped
from quatro.rules.tiles import tile_codes
from quatro.views.text.layout import board_lines, format_count, join_lines


def env(players: int = 2, render_mode: str | None = None) -> AECEnv:
    """Return a new environment, in the same wrappers as PettingZoo's own board games.

    An illegal action then ends the episode, with a reward of -1 for its agent.
    """
    wrapped = wrappers.TerminateIllegalWrapper(QuatroEnv(players, render_mode), illegal_reward=-1)
    return wrappers.OrderEnforcingWrapper(wrappers.AssertOutOfBoundsWrapper(wrapped))


class QuatroEnv(AECEnv):  # type: ignore[misc]  # PettingZoo ships no types.
    """The unwrapped environment, in which an episode is one round for 2 to 4 agents.

    An illegal action raises IllegalMove and changes nothing.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "quatro_v0",
        "render_modes": ["ansi", "human", "rgb_array"],
        "render_fps": 2,
        "is_parallelizable": False,
    }

    round: Round  # This is the whole state, hidden tiles included.

    def __init__(self, players: int = 2, render_mode: str | None = None) -> None:
        super().__init__()
        if players not in range(2, MAX_SEATS + 1):
            raise ValueError(f"A round has 2 to {MAX_SEATS} players, not {players!r}")
        if render_mode not in (None, *self.metadata["render_modes"]):
            modes = self.metadata["render_modes"]
            raise ValueError(f"render_mode is None or one of {modes}, not {render_mode!r}")
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self._seat_of = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        # Each agent has spaces of its own, because a space carries its own seed.
        self.action_spaces = {agent: _action_space() for agent in self.possible_agents}
        self.observation_spaces = {agent: _observation_space() for agent in self.possible_agents}
        self._random = Random()

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a new round, which `player_0` opens.

        Without a seed, the deals continue from the last seed given. `options` is ignored.
        """
        if seed is not None:
            self._random.seed(int(seed))  # `random` refuses NumPy's integers.
        self.round = Round.deal(len(self.possible_agents), 0, self._random.randrange)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        if self.render_mode == "human":
            self.render()

    def step(self, action: SupportsIndex | None) -> None:
        """Play the selected agent's action, and select the agent that moves next.

        The action must be None for an agent that is done, and only for such an agent.
        """
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} owes a move: None is only for an agent that is done")
        self.round.play(action_to_move(action))
        self.agent_selection = self.possible_agents[self.round.turn]
        if self.round.over:
            self._finish_episode()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> Observation:
        """Return what this agent can see of the round, with its mask of legal actions."""
        return encode(self._sight(agent), self._is_over())

    def render(self) -> str | NDArray[np.uint8] | None:
        """Render the selected agent's view of the round, as `render_mode` says.

        `ansi` returns text, and `rgb_array` returns pixels. `human` draws in a window instead.
        """
        if self.render_mode is None:
            gymnasium.logger.warn("To render, make the environment with a render_mode")
            return None
        sight = self._sight(self.agent_selection)
        if self.render_mode == "ansi":
            return _render_text(sight, self.possible_agents, self._is_over())
        moves = [event for event in self.round.events if isinstance(event, Placed | Swapped)]
        picture = replace(sight, events=moves).picture()
        if self.render_mode == "rgb_array":
            return screen.to_pixels(picture)
        screen.show(picture, f"Quatro: {self.agent_selection}", 1 / self.metadata["render_fps"])
        return None

    def close(self) -> None:
        """Close the window, if the `human` mode has opened one."""
        if self.render_mode == "human":
            screen.close()

    def _sight(self, agent: str) -> Sight:
        """Return the part of the round that this agent is allowed to see."""
        state, seat = self.round, self._seat_of[agent]
        return Sight(
            seat=seat,
            turn=state.turn,
            board=state.board,
            hand=tuple(state.hands[seat]),
            hand_sizes=tuple(map(len, state.hands)),
            owes_swap=state.owes_swap,
        )

    def _is_over(self) -> bool:
        """Return True if the episode has ended for every agent."""
        # `round.over` would miss an illegal action, for which a wrapper ends the episode without
        # telling the round.
        return all(self.terminations.values())

    def _finish_episode(self) -> None:
        """End the episode. Any winner gets a reward of 1, and the others share a reward of -1."""
        self.terminations = dict.fromkeys(self.agents, True)
        if self.round.winner is not None:
            self.rewards = dict.fromkeys(self.agents, -1 / (len(self.agents) - 1))
            self.rewards[self.possible_agents[self.round.winner]] = 1.0
            self._accumulate_rewards()


def _action_space() -> spaces.Space[Any]:
    return spaces.Discrete(len(MOVES))


def _observation_space() -> spaces.Space[Any]:
    return spaces.Dict(
        {
            "observation": spaces.Box(0, 1, (OBSERVATION_SIZE,), np.int8),
            "action_mask": spaces.Box(0, 1, (len(MOVES),), np.int8),
        }
    )


def _render_text(sight: Sight, agents: Sequence[str], over: bool) -> str:
    """Return a seat's view as text: the board, the hands, and whose turn it is."""
    lines = [*board_lines(sight.board), ""]
    for seat, agent in enumerate(agents):
        if seat == sight.seat:
            lines.append(f"{agent} holds {' '.join(tile_codes(sight.hand)) or 'nothing'}.")
        else:
            lines.append(f"{agent} holds {format_count(sight.hand_sizes[seat], 'tile')}.")
    if over:
        lines.append("The round is over.")
    else:
        lines.append(f"{agents[sight.turn]} is to {'swap' if sight.owes_swap else 'move'}.")
    return join_lines(lines)
