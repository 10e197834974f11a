"""Every seat of many games at once, for a learner that plays them all."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from cardpit.core.cards import NONE
from cardpit.core.contract import game
from cardpit.core.engine.history import History, copy_history
from cardpit.core.engine.steps import NO_CARDS, allowed, in_rewards, make_move, new_game, observe, with_rules
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.setup import Setup, setup_class
from cardpit.envs import checks
from cardpit.envs.holds_tables import HoldsTables
from cardpit.envs.rendering import modes as rendering
from cardpit.envs.spaces import space_of, state_space
from cardpit.support.compiled.generics import generic
from cardpit.support.compiled.intrinsics import copy_fields
from cardpit.support.compiled.threads import MAX_THREADS, Threads
from cardpit.support.errors import whole_number
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations, Tables


@dataclass(frozen=True, eq=False)
class Turn:
    """Each game's next move, and what the move just made brought. Every array has a row for each game."""

    player: IntArray
    """The seat to move."""
    observation: Any
    """As that seat sees the game."""
    action_mask: Masks
    history: IntArray | None
    """With `history=N`: (games, N, 3), the last moves as that seat counts the players."""
    rewards: FloatArray
    """(games, players), paid by the move just made."""
    terminated: BoolArray
    """That move ended the game, so the fields above `rewards` are already those of the next one."""
    truncated: BoolArray
    """That move reached the step limit, with the same consequence."""
    illegal_action: BoolArray
    """Under `on_illegal="fallback"`: that move stood in for an illegal one."""
    _setup: Setup = field(repr=False)
    _finished: tuple[Tables, History] = field(repr=False)  # holds a table only where its game has just ended

    @property
    def final_observation(self) -> Observations:
        """(games, players, entries): each seat's last observation of a game that has just ended, else 0."""
        return self._final_rows[..., : self._setup.layout.size]

    @property
    def final_history(self) -> IntArray | None:
        """With `history=N`, the moves that go with `final_observation`, as (games, players, N, 3)."""
        form = self._setup.form
        return form.many(self._final_rows)["history"] if form.moves else None

    @functools.cached_property
    def _final_rows(self) -> Observations:
        setup, ended = self._setup, np.flatnonzero(self.terminated | self.truncated)
        rows = np.zeros((len(self.player), setup.num_players, setup.form.size), np.float32)
        rows[ended] = TableBatch(setup, *self._finished).observe_every_seat(ended, setup.form)
        return rows


class Games(HoldsTables):
    """What `make_games` returns. The spaces are those of one seat in one game."""

    def __init__(
        self,
        game: str,
        num_games: int = 1,
        *,
        threads: int = 1,
        max_cycles: int | None = None,
        on_illegal: checks.OnIllegal = "raise",
        render_mode: str | None = None,
        **options: Any,
    ) -> None:
        self.setup = setup = checks.setup_with_cycles(setup_class(game), max_cycles, options)
        self.batch = TableBatch(setup, setup.batch_tables("num_games", num_games))
        self.num_games = self.batch.size
        self.num_players = setup.num_players
        self.render_mode = rendering.checked_render_mode(render_mode)
        self.observation_space = space_of(setup.form.without_history() if setup.form.moves else setup.form)
        self.action_space = Discrete(len(setup.action_names))
        self.state_space = state_space(setup)
        self._threads = Threads(self.num_games, whole_number("threads", threads, 1, MAX_THREADS))
        self._raises = checks.raises_on_illegal(on_illegal)

    def reset(
        self, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> Turn:
        """Deal every game. One seed keys them all; a list gives each game an AEC environment's seed."""
        batch, cards = self.batch, checks.stacked_cards(self.setup, options)
        keys, seeded = checks.keys_for(seed, self.num_games, np.random.default_rng())
        seeded |= not self._started
        batch.seed(np.flatnonzero(seeded), keys[seeded])
        batch.deal(np.flatnonzero(seeded), NO_CARDS if cards is None else cards)
        batch.deal(np.flatnonzero(~seeded), cards)
        self._started = True
        return self._advance(np.full(self.num_games, NONE, np.int64))

    def step(self, actions: Any) -> Turn:
        """Make a move for each game's mover. A game that it ends is dealt again at once."""
        batch, setup = self.current_batch(), self.setup
        checked = checks.checked_actions(actions, self.num_games, len(setup.action_names))
        if self._raises and not setup.compiled(_are_legal)(batch.tables, setup.constants, checked):
            checks.refuse_illegal(setup, checked, batch.movers(batch.every_table)[1])
        return self._advance(checked)

    def state(self) -> Observations:
        """A row for each game: every seat's observation from seat 0 on, as the AEC environment's."""
        batch = self.current_batch()
        seen = batch.observe_every_seat(batch.every_table, self.setup.form.without_history())
        return seen.reshape(self.num_games, -1)

    def render(self) -> tuple[Any, ...] | None:
        """Render each game as its mover sees it."""
        batch = self.current_batch()
        return (
            rendering.rendered(self.render_mode, batch, batch.movers(batch.every_table)[0].tolist()) or None
        )

    def close(self) -> None:
        """Do nothing, since nothing is held open."""

    def _advance(self, actions: IntArray) -> Turn:
        batch, setup, count = self.batch, self.setup, self.num_games
        finished = np.empty(count, setup.game.table), np.empty_like(batch.histories)
        players, (rows, masks) = np.empty(count, np.int64), setup.empty_observations(count)
        flags = np.empty((3, count), np.bool_)
        outcome: tuple[Any, ...] = np.empty((count, self.num_players)), flags[0], flags[1], flags[2]
        self._threads.call(
            setup.compiled_for_batch(_step_games, count),
            (setup.constants, setup.reward_parts),
            (batch.tables, batch.histories, *finished, actions, players, rows, masks, *outcome),
        )
        if self.render_mode == "human":
            self.render()
        seen = setup.form.many(rows)
        observation, history = (seen["observation"], seen["history"]) if setup.form.moves else (seen, None)
        rewards, terminated, truncated, illegal = outcome
        return Turn(
            players, observation, masks, history, rewards, terminated, truncated, illegal, setup, finished
        )


def make_games(game: str, num_games: int = 1, **options: Any) -> Games:
    """Make many games whose every seat the caller plays, all stepped by one compiled call.

    Args:
        game: "macao", "blackjack" or the name of a game of your own.
        num_games: How many are played at once.
        **options: The keywords of the game's environment, and `threads`.

    Returns:
        The `Games`, whose `reset` and `step` return a `Turn`.

    Raises:
        InputError: If the game or an option is unknown, or the games do not fit in memory.

    Examples:
        >>> games = cardpit.make_games("macao", 8)
        >>> turn = games.reset(seed=0)
        >>> games.step(turn.action_mask.argmax(axis=1)).rewards.shape
        (8, 2)
    """
    return Games(game, num_games, **options)


@generic
def _are_legal(tables: Tables, constants: IntArray, actions: IntArray) -> bool:
    legal = True
    for index in range(len(tables)):
        legal &= game.is_legal(tables[index], constants, actions[index])
    return legal


@generic
def _step_games(
    constants: IntArray,
    parts: int,
    tables: Tables,
    histories: History,
    finished: Tables,
    finished_histories: History,
    actions: IntArray,
    players: IntArray,
    rows: Observations,
    masks: Masks,
    rewards: FloatArray,
    terminated: BoolArray,
    truncated: BoolArray,
    illegal: BoolArray,
) -> None:
    """The action NONE makes no move."""
    for index in range(len(tables)):
        table, history, action = with_rules(tables[index]), histories[index], actions[index]
        for seat in range(table.players):
            rewards[index, seat] = game.result(table, seat)
        if action != NONE:
            action = allowed(table, constants, action)
            make_move(table, history, constants, action)
        for seat in range(table.players):
            rewards[index, seat] = in_rewards(game.result(table, seat) - rewards[index, seat], parts)
        over = game.mover(table) == NONE
        truncated[index] = game.is_truncated(table)
        terminated[index], illegal[index] = over and not truncated[index], action != actions[index]
        if over:
            copy_fields(table, finished[index])
            copy_history(history, finished_histories[index], 0)
            new_game(table, history, constants[:0], False)
        players[index] = game.mover(table)
        observe(table, history, constants, players[index], rows[index])
        game.write_mask(table, constants, masks[index])
