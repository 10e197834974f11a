"""The one place where a user's policy becomes an agent."""

from collections.abc import Callable
from typing import Any, TypeGuard

from gymnasium import spaces

from cardpit.agents.agent import Agent
from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.policies.functions import RecurrentAgent, batched, function_agent
from cardpit.agents.policies.lens import Lens
from cardpit.agents.policies.lookup import LookupPolicy, is_lookup
from cardpit.agents.policies.models import ModelPolicy, is_model, model_lens
from cardpit.agents.policies.modules import ModulePolicy, input_width, is_module, module_lens
from cardpit.core.setup import Setup
from cardpit.support.errors import InputError, quoted

_METHODS = ("action_probabilities", "act")  # the first tells more, so it goes first


def is_stock(agent: Any) -> TypeGuard[BatchAgent]:
    """Whether it is one of cardpit's own agents, with nothing of a user's laid over it."""
    is_own_class = isinstance(agent, BatchAgent) and type(agent).__module__.startswith("cardpit.")
    return is_own_class and not vars(agent).keys() & set(_METHODS)


def adapted(policy: Any, setup: Setup, env: Any = None) -> BatchAgent:
    """`env` is the environment as the user wrapped it, if they passed one."""
    if isinstance(owner := getattr(policy, "__self__", None), RecurrentAgent):
        return owner  # its method alone would mix the memories of all tables
    if is_lookup(policy):
        return function_agent(LookupPolicy(policy, setup), Lens.plain(setup))
    lens = Lens.plain(setup) if env is None else Lens.through(env, setup)
    if is_model(policy):
        return function_agent(ModelPolicy(policy), model_lens(policy, lens))
    function = _method_of(policy) or policy
    if is_module(function):
        return function_agent(ModulePolicy(function), module_lens(function, lens))
    if isinstance(policy, type) or not callable(function):
        raise InputError(
            f"{quoted(policy)} is not an agent. Give a bot's name, an agent file, a function of "
            "(observation, action_mask), an object with act, a Stable-Baselines3 model, a torch module, "
            "a Q-table or a chart."
        )
    return function_agent(function, lens)


def was_trained(policy: Any) -> bool:
    """Whether it is numbers that were fitted to some rules, as opposed to code that may suit any."""
    return is_lookup(policy) or is_model(policy) or is_module(policy)


def reads_tuples(policy: Any, features: int) -> bool:
    """Whether its own shape shows that it cannot read that many features."""
    if is_model(policy):
        space = policy.observation_space
        return isinstance(space, spaces.MultiDiscrete) or getattr(space, "dtype", None) == "int64"
    return is_lookup(policy) or (is_module(policy) and (input_width(policy) or features) < features / 2)


def _method_of(policy: Any) -> Callable[..., Any] | None:
    """The method that the user wrote last. Calling the other could pass their work by."""
    if not isinstance(policy, Agent):
        methods = (getattr(policy, name, None) for name in _METHODS)
        # A module's `act` may be its activation.
        return next((each for each in methods if callable(each) and not is_module(each)), None)
    for written in (vars(policy), *map(vars, type(policy).__mro__)):
        if not written.get("__module__", "").startswith("cardpit."):
            if "_chances" in written:  # what a subclass had to override in the first release
                return batched(lambda rows, masks: policy._chances(rows.astype("float32"), masks))  # type: ignore[attr-defined]
            if name := next((name for name in _METHODS if name in written), None):
                return getattr(policy, name)  # type: ignore[no-any-return]
    return batched(policy.action_probabilities) if isinstance(policy, BatchAgent) else policy.act
