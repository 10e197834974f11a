"""Gymnasium's vector interface over a batch of any game."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv

from cardpit.core.engine.steps import NO_CARDS
from cardpit.envs import checks
from cardpit.envs.gym.conventions import Conventions
from cardpit.envs.gym.learner_batch import LearnerBatch, Step
from cardpit.envs.rendering import modes as rendering
from cardpit.envs.spaces import batched, space_of
from cardpit.support.errors import InputError, quoted, unknown, whole_number
from cardpit.support.records import BoolArray, FloatArray, IntArray, Masks, Observations


class BatchEnv(Conventions, VectorEnv[Any, Any, Any]):
    """A batch of tables as a Gymnasium vector, played from one seat each."""

    batch: LearnerBatch

    def __init__(
        self,
        batch: LearnerBatch,
        autoreset_mode: AutoresetMode | str,
        on_illegal: checks.OnIllegal,
        render_mode: str | None,
        max_episode_steps: int | None = None,
    ) -> None:
        self.batch = batch
        self.setup = batch.setup
        self.num_envs = batch.size
        self.autoreset_mode = _checked_mode(autoreset_mode)
        modes = rendering.RENDER_MODES + rendering.LIST_MODES
        self.render_mode = rendering.checked_render_mode(render_mode, modes)
        self._collects = self.render_mode in rendering.LIST_MODES
        self._frames: list[list[Any]] = [[] for _ in range(self.num_envs if self._collects else 0)]
        self.metadata = {
            "render_modes": modes,
            "render_fps": rendering.RENDER_FPS,
            "autoreset_mode": self.autoreset_mode,
        }
        self.single_action_space = Discrete(len(self.setup.action_names))
        self.single_observation_space = space_of(self.setup.form)
        self.action_space = batched(self.single_action_space, self.num_envs)
        self.observation_space = batched(self.single_observation_space, self.num_envs)
        self._raises = checks.raises_on_illegal(on_illegal)
        self._step_limit = (
            None if max_episode_steps is None else whole_number("max_episode_steps", max_episode_steps, 1)
        )
        self._episode_steps = np.zeros(self.num_envs if self._step_limit else 0, np.int64)
        self._over: BoolArray = np.zeros(self.num_envs, np.bool_)
        self._everywhere = ~self._over

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        cards = checks.stacked_cards(self.setup, options, also_known=["reset_mask"])
        chosen = self._checked_reset_mask((options or {}).get("reset_mask"))
        needs_seed = self._needs_seed()
        keys, seeded = checks.keys_for(
            self._own_seed() if seed is None and needs_seed else seed, self.num_envs, self.np_random
        )
        if isinstance(seed, int | np.integer):
            self._np_random, self._np_random_seed = seeding.np_random(int(seed))
        seeded = chosen & (seeded | needs_seed)
        self.batch.seed(np.flatnonzero(seeded), keys[seeded])
        self.batch.reset(np.flatnonzero(seeded), NO_CARDS if cards is None else cards)
        self.batch.reset(np.flatnonzero(chosen & ~seeded), cards)
        self._started, self._keyed_with = True, self._np_random
        self._over &= ~chosen
        if self._step_limit:
            self._episode_steps[chosen] = 0
        rows, masks = self.batch.observe()
        if self.render_mode:
            self._show(changed=chosen, restarted=chosen)
        return self.setup.form.many(rows), self._info(
            action_mask=masks, illegal_action=np.zeros(self.num_envs, np.bool_)
        )

    def step(self, actions: Any) -> tuple[Any, FloatArray, BoolArray, BoolArray, dict[str, Any]]:
        restarted = self._over
        step = self.advance(actions)
        rows, masks, illegal, final = step.observations, step.masks, step.illegal, {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._over.any():
            final, restarted = self._final_info(step), self._over
            rows, masks = self.restart_finished()
        if self.render_mode:
            self._show(changed=np.ones(self.num_envs, np.bool_), restarted=restarted)
        info = self._info(action_mask=masks, illegal_action=illegal) | final
        return self.setup.form.many(rows), step.rewards, step.terminated, step.truncated, info

    def advance(self, actions: Any) -> Step:
        """A checked step, without the same-step restart. For adapters to other vector interfaces."""
        if not self._started:
            raise checks.reset_needed(started=False)
        checked = checks.checked_actions(actions, self.num_envs, len(self.setup.action_names))
        if self.autoreset_mode is AutoresetMode.DISABLED and self._over.any():
            raise checks.reset_needed(started=True, where=f" at table {self._over.argmax()}")
        if self._raises:
            checks.refuse_illegal(self.setup, checked, self.batch.observe()[1], ~self._over)
        step = self._limited_step(checked, self._step_limit) if self._step_limit else self.batch.step(checked)
        self._over = step.terminated | step.truncated
        return step

    def restart_finished(self) -> tuple[Observations, Masks]:
        """Begin the next episode wherever one is over, and observe every table."""
        self.batch.reset(np.flatnonzero(self._over))
        if self._step_limit:
            self._episode_steps[self._over] = 0
        self._over = np.zeros(self.num_envs, np.bool_)
        return self.batch.observe()

    def action_masks(self) -> BoolArray:
        """The legal actions, a row for each table."""
        if not self._started:
            raise checks.reset_needed(started=False)
        return self.batch.observe()[1].astype(np.bool_)

    def render(self) -> Any:
        """A frame for each table or, in a list mode, its episode's frames since the last call."""
        if not self._collects:
            return self._rendered(self.render_mode) or None
        self.current_batch()
        frames, self._frames = tuple(self._frames), [[] for _ in self._frames]
        return frames

    def _rendered(self, mode: str | None) -> tuple[Any, ...]:
        return rendering.rendered(mode, self.current_batch(), map(self.batch.learner, range(self.num_envs)))

    def _show(self, changed: BoolArray, restarted: BoolArray) -> None:
        """Print the tables or collect their frames, if the mode asks for that after each reset and step."""
        if self.render_mode == "human":
            self.render()
        elif self._collects:
            frames = self._rendered(str(self.render_mode).removesuffix("_list"))
            for table in np.flatnonzero(changed):
                if restarted[table]:
                    self._frames[table].clear()
                self._frames[table].append(frames[table])

    def _limited_step(self, actions: IntArray, limit: int) -> Step:
        """Step as under Gymnasium's `TimeLimit`. The batch plays a cut episode on, so that move is undone."""
        cut = np.flatnonzero(self._episode_steps >= limit)
        before = self.batch.tables[cut]
        step = self.batch.step(actions)
        if len(cut):
            self.batch.tables[cut] = before
            self.batch.reset(cut)
            rows, masks = self.batch.observe()
            step = step._replace(observations=rows, masks=masks)
            for outcome in step[2:]:
                outcome[cut] = 0
        self._episode_steps = np.where(self._over, 0, self._episode_steps + 1)
        step.truncated[self._episode_steps >= limit] = True
        return step

    def _checked_reset_mask(self, reset_mask: object) -> BoolArray:
        if reset_mask is None:
            return np.ones(self.num_envs, np.bool_)
        chosen = np.asarray(reset_mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != np.bool_:
            raise InputError(f"reset_mask must be {self.num_envs} booleans, not {quoted(reset_mask)}.")
        if not self._started and not chosen.all():
            raise InputError("The first reset must cover every table, so it cannot take this reset_mask.")
        return chosen

    def _info(self, present: BoolArray | None = None, **entries: Any) -> dict[str, Any]:
        """Build an info dict, in which Gymnasium pairs each entry with a mask of the tables that have it."""
        for name in list(entries):
            entries["_" + name] = (self._everywhere if present is None else present).copy()
        return entries

    def _final_info(self, step: Step) -> dict[str, Any]:
        finals = self.setup.form.each(step.observations[self._over])
        final_obs = np.full(self.num_envs, None, object)
        final_obs[self._over] = np.fromiter(finals, object, len(finals))
        final_masks: Masks = step.masks * self._over[:, None]
        final_info = self._info(self._over, action_mask=final_masks, illegal_action=step.illegal & self._over)
        return self._info(self._over, final_obs=final_obs, final_info=final_info)


def _checked_mode(mode: object) -> AutoresetMode:
    names = {each.value.lower(): each for each in AutoresetMode}
    if isinstance(mode, AutoresetMode):
        return mode
    if isinstance(mode, str) and (name := mode.lower().replace("_", "").replace("-", "")) in names:
        return names[name]
    raise unknown("autoreset_mode", mode, [each.value for each in AutoresetMode])
