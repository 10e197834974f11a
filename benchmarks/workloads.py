"""Random play through each interface.

Observations and masks are built; a step that only resets is not counted.
"""

import itertools
import random
from typing import Any

import gymnasium
import numpy as np
import pettingzoo
from timing import Work

import cardpit
from cardpit.core.macao.table import DRAW
from cardpit.evaluate import evaluate_blackjack

STEPS_A_CALL = 1000
PLAYERS = 4


def single(env_id: str) -> Work:
    env, actions = gymnasium.make(env_id), np.random.default_rng(0).integers(2, size=STEPS_A_CALL).tolist()
    env.reset(seed=0)

    def work() -> int:
        for action in actions:
            if env.step(action)[2]:
                env.reset()
        return len(actions)

    return work


def batched(envs: Any, tables: int) -> Work:
    """For anything with Gymnasium's vector step and next-step resets, as EnvPool has too."""
    actions = itertools.cycle(np.random.default_rng(0).integers(2, size=(61, tables)))
    envs.reset()
    # A table that ends now spends its next step on a reset.
    return lambda: tables - int(np.count_nonzero(envs.step(next(actions))[2]))


def blackjack_batch(tables: int, **options: Any) -> Work:
    return batched(gymnasium.make_vec("SixDeckBlackjack-v0", num_envs=tables, **options), tables)


def envpool_batch(tables: int, threads: int) -> Work:
    import envpool

    return batched(
        envpool.make_gymnasium("Blackjack-v1", num_envs=tables, num_threads=threads, seed=0), tables
    )


def jax_batch(tables: int) -> Work:
    """Gymnasium's JAX blackjack, with a step and the resets after it as one compiled call over all tables."""
    import jax
    from gymnasium.envs.tabular.blackjack import BlackjackFunctional

    game = BlackjackFunctional()

    def step_one(state: Any, action: Any, key: Any) -> Any:
        moving, dealing, following = jax.random.split(key, 3)
        after = game.transition(state, action, moving)
        reward, over = game.reward(state, action, after, moving), game.terminal(after, moving)
        after = jax.tree.map(lambda new, old: jax.numpy.where(over, new, old), game.initial(dealing), after)
        return after, following, game.observation(after, moving), reward

    step, keys = jax.jit(jax.vmap(step_one)), jax.random.split(jax.random.PRNGKey(0), tables)
    actions = itertools.cycle(np.random.default_rng(0).integers(2, size=(61, tables)))
    last = [jax.vmap(game.initial)(keys), keys]

    def work() -> int:
        *last[:], observations, _ = step(last[0], next(actions), last[1])
        return len(np.asarray(observations))

    return work


def macao_aec() -> Work:
    env, chooser = pettingzoo.make("aec", "cardpit/macao-v0", num_players=PLAYERS), random.Random(0)
    env.reset(seed=0)

    def work() -> int:
        steps = 0
        env.reset()
        for _ in env.agent_iter():
            observed, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(chooser.choice(observed["action_mask"].nonzero()[0].tolist()))
                steps += 1
        return steps

    return work


def all_seats(game: str, count: int, bot: str = "random", **options: Any) -> Work:
    """Every seat of every game, with an observation for each move. The bot chooses, from Python."""
    games = cardpit.make_games(game, count, **options)
    agent, last = cardpit.load_agent(bot, games, seed=0), [games.reset(seed=0)]

    def work() -> int:
        last[0] = games.step(agent.act(last[0].observation, last[0].action_mask))
        return count

    return work


def macao_games(count: int) -> Work:
    return all_seats("macao", count, "greedy", num_players=PLAYERS)


def pgx_leduc(count: int) -> Work:
    """Pgx's Leduc poker, with its random choice, its step and its resets as one compiled call."""
    import jax
    import pgx
    from pgx.experimental import act_randomly, auto_reset

    game = pgx.make("leduc_holdem")

    @jax.jit
    def step(states: Any, key: Any) -> Any:
        choosing, stepping, following = jax.random.split(key, 3)
        actions = act_randomly(choosing, states.legal_action_mask)
        step_each = jax.vmap(auto_reset(game.step, game.init))
        return step_each(states, actions, jax.random.split(stepping, count)), following

    last = [jax.vmap(game.init)(jax.random.split(jax.random.PRNGKey(0), count)), jax.random.PRNGKey(1)]

    def work() -> int:
        last[:] = step(*last)
        return len(np.asarray(last[0].observation))

    return work


def macao_position() -> Any:
    env = pettingzoo.make("aec", "cardpit/macao-v0", num_players=PLAYERS)
    env.reset(seed=0)
    return cardpit.State.of(env)


def _crazy_eights_game() -> Any:
    import pyspiel

    return pyspiel.load_game(
        "crazy_eights", {"players": PLAYERS, "use_special_cards": True, "reshuffle": True}
    )


def crazy_eights_position() -> Any:
    """Just dealt. Later ones take longer to clone, since they carry their history."""
    state, chooser = _crazy_eights_game().new_initial_state(), random.Random(0)
    while state.is_chance_node():
        state.apply_action(chooser.choice(state.legal_actions()))
    return state


def clones(state: Any) -> Work:
    def work() -> int:
        for _ in range(STEPS_A_CALL):
            state.clone()
        return STEPS_A_CALL

    return work


def macao_rollout() -> Work:
    start, chooser = macao_position(), random.Random(0)

    def work() -> int:
        moves, state = 0, start.clone()
        while not state.is_over:
            state.apply(chooser.choice(state.legal_actions()))
            moves += 1
        return moves

    return work


def crazy_eights_rollout() -> Work:
    """Its chance outcomes count as moves too."""
    start, chooser = crazy_eights_position(), random.Random(0)

    def work() -> int:
        moves, state = 0, start.clone()
        while not state.is_terminal():
            state.apply_action(chooser.choice(state.legal_actions()))
            moves += 1
        return moves

    return work


def crazy_eights() -> Work:
    return _open_spiel_games(_crazy_eights_game(), "observation_tensor")


def open_spiel_hearts(*, observes: bool) -> Work:
    """Its Hearts offers no observations, but only information states of 5,088 entries."""
    import pyspiel

    return _open_spiel_games(pyspiel.load_game("hearts"), "information_state_tensor" if observes else None)


def _open_spiel_games(game: Any, tensor: str | None) -> Work:
    chooser = random.Random(0)

    def work() -> int:
        steps, state = 0, game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                if tensor:
                    getattr(state, tensor)()
                steps += 1
            # With one deck, every chance outcome is as likely.
            state.apply_action(chooser.choice(state.legal_actions()))
        return steps

    return work


def uno() -> Work:
    import rlcard

    env, chooser = rlcard.make("uno", {"seed": 0}), random.Random(0)

    def work() -> int:
        steps, (state, _) = 0, env.reset()
        while not env.is_over():
            state, _ = env.step(chooser.choice(list(state["legal_actions"])))
            steps += 1
        return steps

    return work


def macao_batch(tables: int, threads: int = 1, bot_in_seat: bool = True) -> Work:
    """Against three `greedy` bots. Every seat's moves count.

    The learner's seat goes to `greedy` too or, to time the tables alone, takes its lowest legal action.
    """
    envs = gymnasium.make_vec(
        "Macao-v0", num_envs=tables, opponents=["greedy"] * (PLAYERS - 1), threads=threads
    )
    agent = cardpit.load_agent("greedy", envs, seed=0)
    last = [*envs.reset(seed=0), envs.batch.tables["steps"].sum()]

    def work() -> int:
        observations, info, counted = last
        masks = info["action_mask"]
        actions = agent.act(observations, masks) if bot_in_seat else masks.view(bool).argmax(axis=1)
        observations, _, terminated, truncated, info = envs.step(actions)
        moves = envs.batch.tables["steps"].copy()
        last[:] = observations, info, moves[~(terminated | truncated)].sum()  # a finished game starts from 0
        return int(moves.sum() - counted)

    return work


def macao_seat(tables: int, opponent: str) -> Work:
    """The learner's steps. It takes its lowest legal action, which costs next to nothing."""
    envs = gymnasium.make_vec("Macao-v0", num_envs=tables, opponents=[opponent])
    last = [envs.reset(seed=0)[1]]

    def work() -> int:
        *_, terminated, truncated, last[0] = envs.step(last[0]["action_mask"].view(bool).argmax(axis=1))
        return tables - int(np.count_nonzero(terminated | truncated))

    return work


def search_moves() -> Work:
    """Always of the same positions, from the first moves of a few games."""
    envs = gymnasium.make_vec("Macao-v0", num_envs=16)
    search, (rows, info) = cardpit.load_agent("search", envs), envs.reset(seed=0)
    choices = int((info["action_mask"].sum(axis=1) > 1).sum())
    return lambda: choices * (len(search.act(rows, info["action_mask"])) > 0)


def simulation(rounds: int, workers: int = 1) -> Work:
    agent = cardpit.load_agent("basic", gymnasium.make("CasinoBlackjack-v0"))
    return lambda: evaluate_blackjack(agent, rounds=rounds, workers=workers).rounds


def single_rollouts() -> Work:
    state = macao_position()

    def work() -> int:
        for _ in range(STEPS_A_CALL):
            state.rollouts("greedy", 1)
        return STEPS_A_CALL

    return work


def exploiting_a_network(*, plays_first: bool) -> Work:
    """A whole call, matches included, with a 36th of the usual training, against untrained weights.

    These draw many cards, and so make long games. With `plays_first` they draw only when they must.
    """
    import torch

    from cardpit.train import exploit

    torch.manual_seed(0)
    torch.set_num_threads(1)
    inputs, steps = gymnasium.make("Macao-v0").observation_space.shape[0], 1_000_000
    network = torch.nn.Sequential(torch.nn.Linear(inputs, 128), torch.nn.ReLU(), torch.nn.Linear(128, 64))
    if plays_first:
        network[-1].bias.data[DRAW] = -100

    @cardpit.batched
    def policy(observations: Any, masks: Any) -> Any:
        with torch.no_grad():
            scores = network(torch.as_tensor(observations))
        return scores.masked_fill(torch.as_tensor(masks == 0), -torch.inf).argmax(dim=1)

    return lambda: exploit(policy, "basic", steps=steps, games=1000).steps
