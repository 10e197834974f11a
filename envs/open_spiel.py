"""A game as OpenSpiel's algorithms take it, with each card that is drawn as a chance node."""

import functools
import hashlib
import json
from collections import Counter
from typing import Any

import numpy as np
import pyspiel

from cardpit.core.cards import NONE
from cardpit.core.engine.chance import DEAL, run, undealt
from cardpit.core.engine.information import InformationForm, swap_hidden_cards
from cardpit.core.engine.table_batch import TableBatch
from cardpit.core.registry import setup_class
from cardpit.core.setup import Setup
from cardpit.envs.rendering.text import text_of
from cardpit.support.compiled.generics import generic
from cardpit.support.errors import InputError
from cardpit.support.records import IntArray, Observations, Tables

_ONLY = np.zeros(1, np.int64)  # the index of a batch's one table
_SWAPS_A_CARD = 60  # in dealing the hidden ones again


def open_spiel_game(setup: Setup) -> Any:
    return pyspiel.load_game(_registered(setup.game, json.dumps(setup.with_information_state().options())))


@functools.cache
def _registered(engine_game: Any, options: str) -> str:
    """OpenSpiel's own name for it, by which it serialises a game."""
    setup = setup_class(engine_game.name)(**json.loads(options))
    digest = hashlib.sha256(f"{options} {_registered.cache_info().currsize}".encode()).hexdigest()[:8]
    kind, players = pyspiel.GameType, setup.num_players
    game_type = kind(
        short_name=f"cardpit_{engine_game.name.replace('-', '_')}_{digest}",
        long_name=f"{engine_game.name}, from cardpit",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM if setup.is_zero_sum else kind.Utility.GENERAL_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=players,
        min_num_players=players,
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
    )
    pyspiel.register_game(game_type, type("CardpitGame", (_Game,), {"setup": setup, "game_type": game_type}))
    return str(game_type.short_name)


class _Game(pyspiel.Game):  # type: ignore[misc]
    setup: Setup
    game_type: Any

    def __init__(self, params: Any = None) -> None:
        setup, self.undealt = self.setup, undealt(self.setup)
        assert setup.recollection
        info = pyspiel.GameInfo(
            num_distinct_actions=len(setup.action_names),
            max_chance_outcomes=len(setup.card_names),
            num_players=setup.num_players,
            min_utility=-setup.max_payoff,
            max_utility=setup.max_payoff,
            utility_sum=0.0 if setup.is_zero_sum else None,
            max_game_length=setup.recollection.longest_game,
        )
        super().__init__(self.game_type, info, params or {})

    def new_initial_state(self) -> "_State":
        return _State(self)

    def max_chance_nodes_in_history(self) -> int:
        return int(self.undealt["shoe_size"][0])

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        is_own = iig_obs_type is None or (
            iig_obs_type.public_info and iig_obs_type.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER
        )
        if params or not is_own:
            raise InputError("This game has a seat's own observation and information state, and no other.")
        return _Observer(self.setup, recalls=bool(iig_obs_type and iig_obs_type.perfect_recall))


class _State(pyspiel.State):  # type: ignore[misc]
    """OpenSpiel clones it by copying its attributes, so they are bytes and numbers.

    While the cards of a deal or move are being chosen, `table` is as it was before that.
    """

    def __init__(self, owner: _Game) -> None:
        super().__init__(owner)
        self.table, self.pending, self.chosen = owner.undealt.tobytes(), DEAL, 0
        self.player = int(pyspiel.PlayerId.CHANCE)
        self.legal: tuple[int, ...] = ()
        self.is_dealt = False
        self._try_pending()

    def batch(self) -> TableBatch:
        setup = self.get_game().setup
        return TableBatch(setup, np.frombuffer(bytearray(self.table), setup.game.table))

    def current_player(self) -> int:
        return self.player

    def is_terminal(self) -> bool:
        return bool(self.player == pyspiel.PlayerId.TERMINAL)

    def returns(self) -> list[float]:
        return (
            self.batch().results().rewards[0].tolist() if self.is_terminal() else [0.0] * self.num_players()
        )

    def chance_outcomes(self) -> list[tuple[int, float]]:
        table = self.batch().tables[0]
        stock = table["cards"][table["dealt"] + self.chosen : table["shoe_size"]].tolist()
        return [(card, copies / len(stock)) for card, copies in sorted(Counter(stock).items())]

    def resample_from_infostate(self, player: int, sampler: Any) -> "_State":
        """A state that this player cannot tell from this one, as ISMCTS needs."""
        tables, setup = self.batch().tables, self.get_game().setup
        fractions = np.random.default_rng(int(sampler() * 2**53)).random(
            _SWAPS_A_CARD * int(tables["shoe_size"][0])
        )
        rows = np.empty((2, setup.form.size), np.float32)
        setup.compiled(swap_hidden_cards)(tables, player, setup.constants, fractions, rows)
        state, cards = self.get_game().new_initial_state(), iter(tables["cards"][0].tolist())
        moves = iter(tables["move_list"][0, : tables["moves_listed"][0]].tolist())
        for _ in self.history():
            state.apply_action(next(cards if state.is_chance_node() else moves))
        return state  # type: ignore[no-any-return]

    def _legal_actions(self, player: int) -> list[int]:
        return list(self.legal)

    def _action_to_string(self, player: int, action: int) -> str:
        setup = self.get_game().setup
        return str((setup.card_names if player == pyspiel.PlayerId.CHANCE else setup.action_names)[action])

    def _apply_action(self, action: int) -> None:
        if action not in (dict(self.chance_outcomes()) if self.is_chance_node() else self.legal):
            raise InputError(f"Action {action} is illegal here.")
        if self.is_chance_node():
            tables = self.batch().tables
            stock = tables["cards"][0, tables["dealt"][0] + self.chosen : tables["shoe_size"][0]]
            stock[(stock == action).argmax()], stock[0] = stock[0], action
            self.table, self.chosen = tables.tobytes(), self.chosen + 1
        else:
            self.pending = action
        self._try_pending()

    def _try_pending(self) -> None:
        """Finish the deal or move, unless it draws a card that chance has not yet chosen."""
        batch = self.batch()
        setup, after = batch.setup, TableBatch(batch.setup, np.empty_like(batch.tables))
        if setup.compiled(_run)(batch.tables, setup.constants, self.pending, after.tables) > self.chosen:
            self.player = int(pyspiel.PlayerId.CHANCE)
            return
        (seat,), (mask,) = after.movers(_ONLY)
        self.table, self.chosen, self.is_dealt = after.tables.tobytes(), 0, True
        self.player = int(pyspiel.PlayerId.TERMINAL if seat == NONE else seat)
        self.legal = () if seat == NONE else tuple(np.flatnonzero(mask).tolist())

    def __str__(self) -> str:
        return " ".join(self._action_to_string(each.player, each.action) for each in self.full_history())


class _Observer:
    def __init__(self, setup: Setup, recalls: bool) -> None:
        self._setup = setup if recalls else setup.without_history()
        self.tensor = np.zeros(self._setup.form.size, np.float32)
        self.dict = {name: self.tensor[entries] for name, entries in self._setup.layout.slices.items()}

    def set_from(self, state: _State, player: int) -> None:
        self.tensor[:] = self._row(state, player) if state.is_dealt else 0

    def string_from(self, state: _State, player: int) -> str:
        if not state.is_dealt:
            return f"seat {player}"
        if isinstance(form := self._setup.form, InformationForm):
            return f"seat {player}; {form.text(self._row(state, player), self._setup.action_names)}"
        return text_of(state.batch(), 0, player)

    def _row(self, state: _State, player: int) -> Observations:
        return state.batch().observe_seats(_ONLY, np.array([player]), self._setup.form)[0]  # type: ignore[no-any-return]


@generic
def _run(before: Tables, constants: IntArray, action: int, after: Tables) -> int:
    return run(before[0], constants, action, after[0])
