"""What every long evaluation has: a seed, workers to run its parts, and someone to tell of its progress."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from typing import TypeAlias

import numpy as np

from cardpit.agents.batch_agent import BatchAgent
from cardpit.evaluate.workers import Part, Result, Workers
from cardpit.support.compiled.notice import announced_if_slow
from cardpit.support.errors import whole_number

Progress: TypeAlias = Callable[[int], None]  # told how many more rounds or games are done


def _ignore(done: int) -> None:
    pass


class _Lookout:
    """Stops a part in another thread once its job has failed, or has been interrupted."""

    has_failed = False

    def __call__(self, done: int) -> None:
        if self.has_failed:
            raise CancelledError


class Job:
    def __init__(
        self, seed: int = 0, workers: int = 1, ray: str | None = None, progress: Progress | None = None
    ) -> None:
        self.seed = whole_number("seed", seed, 0)
        self.workers = Workers(workers, ray)
        self._progress, self._lookout = progress or _ignore, _Lookout()

    def without_progress(self) -> "Job":
        return Job(self.seed, self.workers.count, self.workers.ray)

    @property
    def live_progress(self) -> Progress:
        """For a part to call as it goes. Parts that run elsewhere are counted when they come back."""
        return self._progress if self.workers.is_serial else self._lookout

    def run(
        self,
        work: Callable[[Part], Result],
        parts: Sequence[Part],
        sizes: Sequence[int],
        *,
        compiled: bool = False,
    ) -> list[Result]:
        """The parts' results, in the parts' order."""
        results = {}
        try:
            with (
                announced_if_slow("Playing the games.", has_progress=self._progress is not _ignore),
                contextlib.closing(self.workers.run(work, parts, compiled=compiled)) as finished,
            ):
                for number, result in finished:
                    results[number] = result
                    if not self.workers.is_serial:
                        self._progress(sizes[number])
        except BaseException:
            self._lookout.has_failed = True
            raise
        return [results[number] for number in range(len(parts))]


@contextlib.contextmanager
def seeded_agents(agents: Sequence[BatchAgent], seed: int, part: int) -> Iterator[None]:
    """Give each agent a stream of its own for one part, whichever parts it has played before."""
    seeds = np.random.SeedSequence([seed, part]).generate_state(len(agents), np.uint64)
    with contextlib.ExitStack() as stack:
        for agent, own in zip(agents, seeds.tolist(), strict=True):
            stack.enter_context(agent._seeded(own))
        yield
