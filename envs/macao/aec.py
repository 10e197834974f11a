"""Macao as a PettingZoo AEC environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from cardpit.core.cards import NONE
from cardpit.core.macao import steps
from cardpit.core.macao.game import has_result, reward
from cardpit.core.macao.observation import FEATURES
from cardpit.core.macao.setup import MacaoSetup
from cardpit.core.macao.table import ACTIONS, MAX_PLAYERS, MIN_PLAYERS, TABLE
from cardpit.core.macao.view import view_table
from cardpit.core.rng import table_keys
from cardpit.envs import checks
from cardpit.envs.batch import NO_CARDS, observation_space
from cardpit.envs.macao.text import seat_name, table_text
from cardpit.support.errors import InputError, one_of, quoted, whole_number
from cardpit.support.records import MASK_TYPE, ROW_TYPE, HoldsTables, Observations, snapshot

_THE_TABLE = np.zeros(1, np.int64)


class MacaoEnv(HoldsTables, AECEnv):  # type: ignore[misc]
    """Checks call order itself, so it needs none of the stock wrappers. Other keywords go to `MacaoSetup`."""

    table_dtype = TABLE
    metadata = {  # noqa: RUF012
        "name": "macao_v0",
        "is_parallelizable": False,
        "render_modes": checks.RENDER_MODES,
        "render_fps": checks.RENDER_FPS,
    }

    def __init__(
        self,
        *,
        num_players: int = MIN_PLAYERS,
        max_cycles: int | None = None,
        on_illegal: checks.OnIllegal = "raise",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        players = whole_number("num_players", num_players, MIN_PLAYERS, MAX_PLAYERS)
        if max_cycles is not None:
            if "max_steps" in options:
                raise InputError("max_cycles and max_steps both set the step limit; give only one.")
            options["max_steps"] = whole_number("max_cycles", max_cycles, 1) * players
        self.setup = MacaoSetup(num_players=players, **options)
        self.tables = self.setup.new_tables(1)
        self.render_mode = checks.checked_render_mode(render_mode)
        self.possible_agents = [seat_name(seat) for seat in range(players)]
        self.agents: list[str] = []
        self.action_spaces: dict[str, Any] = {name: spaces.Discrete(ACTIONS) for name in self.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=observation_space(self.setup), action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8)
            )
            for name in self.possible_agents
        }
        self.state_space = spaces.Box(0, np.tile(self.setup.layout.high(), players), dtype=np.float32)
        self._seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        self._falls_back = not checks.raises_on_illegal(on_illegal)
        self._started = False

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[one_of("agent", agent, self.possible_agents)]

    def action_space(self, agent: str) -> Any:
        if agent not in self.action_spaces:
            one_of("agent", agent, self.possible_agents)
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        cards = checks.stacked_cards(self.setup, options)
        if seed is not None or not self._started:
            self.tables["key"] = table_keys(
                checks.fresh_seed(np.random.default_rng()) if seed is None else seed, 1
            )
            self.tables["shoes"] = 0
        steps.deal_games(self.tables, _THE_TABLE, NO_CARDS if cards is None else cards)
        self._started = True
        self._players_out = 0
        self._skip_agent_selection = None
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        if self.render_mode == "human":
            self.render()

    def step(self, action: Any) -> None:
        if not self.agents:
            raise checks.reset_needed(self._started)
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            if action is not None:
                raise InputError(
                    f"The game is over for {mover}, whose action must be None, not {quoted(action)}."
                )
            self._was_dead_step(None)
            return
        action = checks.checked_action(action, ACTIONS)
        illegal, turn, players_out = steps.step_one.call(self.tables, action, self._falls_back)
        if self._falls_back:
            self.infos[mover] = {"illegal_action": illegal}
        elif illegal:
            raise checks.illegal_action(
                self.setup, action, self.observe(mover)["action_mask"], f" for {mover}"
            )
        if turn != NONE:
            self.agent_selection = self.possible_agents[turn]
        if turn == NONE or players_out != self._players_out:
            self._players_out = players_out
            self._pay_those_done()
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        row, mask = np.empty(FEATURES.size, ROW_TYPE), np.empty(ACTIONS, MASK_TYPE)
        steps.observe_seat.call(self.tables, 0, self._seat(agent), row, mask)
        return {"observation": row, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise checks.reset_needed(self._started)
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        if not self._started:
            raise checks.reset_needed(started=False)
        return super().agent_iter(max_iter)

    def state(self) -> Observations:
        """Every seat's observation, from `player_0` on: all the hands, but not the stock's order."""
        return np.concatenate([self.observe(name)["observation"] for name in self.possible_agents])

    def decode(self, observation: Any) -> dict[str, NDArray[Any]]:
        """The fields by name, of an observed dict or of its "observation" entry."""
        return self.setup.layout.decode(
            observation["observation"] if isinstance(observation, dict) else observation
        )

    def view(self, agent: str) -> str:
        """What one seat sees, as text."""
        return table_text(view_table(self.tables, 0, self._seat(agent)))

    def render(self) -> str | None:
        """The view of the seat to move."""
        if not self._started:
            raise checks.reset_needed(started=False)
        return checks.rendered(self.render_mode, self.view(self.agent_selection))

    def close(self) -> None:
        """Nothing is held open. PettingZoo wants this wherever `render` is defined."""

    def _seat(self, agent: str) -> int:
        if not self._started:
            raise checks.reset_needed(started=False)
        if agent not in self._seats:
            one_of("agent", agent, self.possible_agents)
        return self._seats[agent]

    def _pay_those_done(self) -> None:
        table = snapshot(self.tables, 0)
        for name in self.agents:
            seat = self._seats[name]
            self.rewards[name] = self._cumulative_rewards[name] = reward(table, seat)
            self.terminations[name] = has_result(table, seat)
            self.truncations[name] = table.truncated and not self.terminations[name]
        self._deads_step_first()
