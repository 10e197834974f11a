"""A Stable-Baselines3 model as a batched function, and the signs that it saw other observations."""

import inspect
from typing import Any

import numpy as np
from gymnasium import spaces

from cardpit.agents.policies.lens import Lens, OneHot
from cardpit.core.setup import Setup
from cardpit.envs.spaces import space_of
from cardpit.envs.unwrapping import find_setup
from cardpit.support.errors import InputError
from cardpit.support.records import Masks

_OWN_PACKAGES = ("stable_baselines3", "sb3_contrib")
_PASS_THE_WRAPPER = (
    "If it had wrappers, pass its environment with them, as in grade(model, wrapped_env) or "
    "load_agent(model, wrapped_env). For VecNormalize that is VecNormalize.load(statistics_file, envs); "
    "`cardpit export` takes the file as --statistics."
)


def is_model(policy: Any) -> bool:
    return hasattr(policy, "predict") and hasattr(policy, "observation_space")


def own_env(model: Any) -> Any:
    """The environment that it holds, if cardpit knows that game."""
    env = model.get_env() if hasattr(model, "get_env") else None
    return env if env is not None and find_setup(env) else None


def model_lens(model: Any, given: Lens) -> Lens:
    """The lens through which the model sees what it saw in training. `given` is that of the user's env."""
    setup, env = given.setup, own_env(model)
    if (actions := getattr(model.action_space, "n", None)) != len(setup.action_names):
        raise InputError(f"The model has {actions} actions; this table has {len(setup.action_names)}.")
    # The bounds of a sitting's chips follow the rules, so a model's own table is the one to compare with.
    own = env and find_setup(env)
    same_form = own and own.form.size == setup.form.size
    lens = given if given.steps or given.has_statistics or not same_form else Lens.through(env, setup)
    known = [lens.space, space_of(own.form)] if own and same_form and not lens.steps else [lens.space]
    if model.observation_space not in known and not _is_same_tuple(model.observation_space, lens):
        lens = lens.flattened()
        if model.observation_space != lens.space:
            raise InputError(
                f"The model observes {_brief(model.observation_space)}, and this table gives "
                f"{_brief(known[0])}{_difference(model.observation_space, known[0])}. "
                f"Name the rules and observation that it was trained on. {_PASS_THE_WRAPPER}"
            )
    if _saw_others(model, lens):
        raise InputError(
            "This model was trained on observations that a wrapper had changed, such as VecNormalize, "
            f"and a saved model does not hold the wrapper. {_PASS_THE_WRAPPER}"
        )
    return lens


def takes_masks(model: Any) -> bool:
    return "action_masks" in inspect.signature(model.predict).parameters


class ModelPolicy:
    """Plays as `predict(deterministic=True)`. It holds the policy alone, which can travel to a worker."""

    is_batched = True

    def __init__(self, model: Any) -> None:
        is_stock = getattr(model.predict, "__module__", "").startswith(_OWN_PACKAGES)
        self._predictor = getattr(model, "policy", model) if is_stock else model
        self._takes_masks = takes_masks(model)
        if lstm := getattr(getattr(model, "policy", model), "lstm_actor", None):
            self.blank_memory = np.zeros(
                (2, lstm.num_layers, lstm.hidden_size), np.float32
            )  # hidden and cell

    def __call__(self, observations: Any, masks: Masks, memory: Any = ()) -> Any:
        extras: dict[str, Any] = {"action_masks": masks.astype(np.bool_)} if self._takes_masks else {}
        if not len(memory):
            return self._predictor.predict(observations, deterministic=True, **extras)[0]
        extras |= {
            "state": tuple(memory.transpose(1, 2, 0, 3)),
            "episode_start": np.zeros(len(masks), np.bool_),
        }
        actions, state = self._predictor.predict(observations, deterministic=True, **extras)
        return actions, np.stack(state).transpose(2, 0, 1, 3)


def _is_same_tuple(space: spaces.Space[Any], lens: Lens) -> bool:
    """Stable-Baselines3 takes no tuples, so people give it the same numbers as a `MultiDiscrete`."""
    is_tuple = not lens.steps and isinstance(lens.space, spaces.Tuple)
    return is_tuple and space == spaces.MultiDiscrete(list(OneHot.of(lens.setup).sizes))


def _saw_others(model: Any, lens: Lens) -> bool:
    """A model keeps its last observations of training, also in its zip."""
    if lens.has_statistics or any(not isinstance(step, OneHot) for step in lens.steps):
        return False
    last = getattr(model, "_last_obs", None)
    if last is None:  # cleared by loading with an env; on-policy models keep these only behind VecNormalize
        return getattr(model, "_last_original_obs", None) is not None and not hasattr(model, "replay_buffer")
    if lens.steps:
        return not np.isin(last, (0, 1)).all()
    return not _could_come_from(lens.setup, last["observation"] if isinstance(last, dict) else last)


def _could_come_from(setup: Setup, rows: Any) -> bool:
    layout = setup.layout
    counts = [
        rows[:, layout.slices[name]] * field.unit
        for name, field in layout.fields.items()
        if field.whole and not field.share_of and name not in ("steps_left", "rounds_left", "bet")
    ]
    return bool((rows >= layout.low).all()) and all(
        np.allclose(each, np.rint(each), atol=1e-3) for each in counts
    )


def _brief(space: spaces.Space[Any]) -> str:
    return (
        f"a Box of shape {space.shape} and type {space.dtype}"
        if isinstance(space, spaces.Box)
        else str(space)
    )


def _difference(theirs: spaces.Space[Any], ours: spaces.Space[Any]) -> str:
    return ", with other bounds" if _brief(theirs) == _brief(ours) else ""
