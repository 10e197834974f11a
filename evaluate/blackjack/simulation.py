"""An agent's results over many rounds from lasting shoes.

Rounds of one shoe are not independent, but tables are: intervals come from the spread between tables.
"""

import functools
import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cardpit.agents.batch_agent import BatchAgent
from cardpit.agents.blackjack.chart import ChartAgent, listed_moves
from cardpit.agents.decisions import Decisions
from cardpit.agents.memory import Memories
from cardpit.core.blackjack.dealing import seeded_tables
from cardpit.core.blackjack.setup import MAX_ROUNDS, BlackjackSetup
from cardpit.evaluate.blackjack import tally
from cardpit.evaluate.intervals import Interval, mean_interval, share_interval, with_interval
from cardpit.evaluate.job import Job, Progress, seed_agents
from cardpit.evaluate.result import Result
from cardpit.support.display import html_table
from cardpit.support.errors import whole_number
from cardpit.support.records import IntArray, Tables

# Enough tables for an interval, and enough rounds at each that the first shoe's top weighs nothing.
_FEWEST_TABLES, _MOST_TABLES, _ROUNDS_A_TABLE = 32, 8192, 2000
_TABLES_A_PART = 256
_ROUNDS_TO_TELL = 50
_SCORE_ROUNDS = 10**6  # 100 rounds on a bankroll of 10,000
_ROUNDS_A_CALL = 1 << 21  # between looks at Ctrl-C and the progress bar


class CountBin(NamedTuple):
    """The rounds that were dealt at one true count."""

    true_count: int
    """By Hi-Lo, floored. The outermost bins hold all beyond them."""
    share: float
    """Of all rounds."""
    mean_bet: float
    """In chips."""
    edge: float
    """Chips won for each chip of opening bets."""


class Ruin(NamedTuple):
    """How often a sitting ends broke."""

    risk: float
    """The share of sittings that did."""
    ci95: Interval
    """Its 95% interval."""
    bankroll: int
    """Chips at the start of each."""
    rounds: int
    """The most rounds in each."""
    sittings: int
    """How many were played."""


@dataclass(frozen=True, repr=False)
class Simulation(Result):
    """A blackjack agent's results over many rounds."""

    rounds: int
    """How many were played."""
    mean: float
    """Opening bets a round or, with betting, chips a round."""
    ci95: Interval
    """Its 95% interval."""
    standard_deviation: float
    """Of one round, in the same unit."""
    illegal_moves: int
    """Each was replaced by the environment's fallback."""
    ruin: Ruin | None
    """With betting, if the rounds were enough for a whole sitting."""
    by_true_count: tuple[CountBin, ...]
    """With betting, the rounds by the Hi-Lo true count before the bet."""

    @property
    def score(self) -> float:
        """Return for risk: 10⁶ × (mean / standard deviation)². It is a square, so mind the mean's sign."""
        return (
            _SCORE_ROUNDS * (self.mean / self.standard_deviation) ** 2
            if self.standard_deviation
            else math.inf
        )

    @property
    def score_ci95(self) -> Interval:
        """From the mean's interval, beside which the standard deviation is as good as known."""
        low, high = sorted(replace(self, mean=end).score for end in self.ci95)
        return 0.0 if self.ci95[0] < 0 < self.ci95[1] else low, high

    @property
    def n0(self) -> float:
        """The rounds after which the expected result is one standard deviation: 10⁶ / `score`."""
        return _rounds_for(self.score)

    @property
    def n0_ci95(self) -> Interval:
        """It has no upper end while the mean may be 0."""
        return _rounds_for(self.score_ci95[1]), _rounds_for(self.score_ci95[0])

    def _figures(self) -> dict[str, str]:
        unit = "chips" if self.options["betting"] else "bets"
        wins = self.options["betting"] and self.mean > 0
        return {
            "mean": f"{with_interval(self.mean, self.ci95, '+.4f')} {unit} a round",
            **({"SCORE": with_interval(self.score, self.score_ci95, ".1f")} if wins else {}),
            "rounds": f"{self.rounds:,}",
        }

    def _more_html(self) -> str:
        rows = [
            (each.true_count, f"{each.share:.2%}", f"{each.mean_bet:.1f}", f"{each.edge:+.2%}")
            for each in self.by_true_count
        ]
        return (
            html_table("By Hi-Lo true count", rows, ("count", "rounds", "mean bet", "edge")) if rows else ""
        )


def _rounds_for(score: float) -> float:
    return _SCORE_ROUNDS / score if score else math.inf


def simulate(agent: BatchAgent, setup: BlackjackSetup, rounds: int, job: Job) -> Simulation:
    return summary(play_rounds(agent, setup, rounds, job), setup)


def summary(tallies: Tables, setup: BlackjackSetup) -> Simulation:
    rounds = int(tallies["rounds"].sum())
    mean, ci95 = mean_interval(tallies["winnings"], tallies["rounds"])
    sittings, ruined = int(tallies["sittings"].sum()), int(tallies["ruined"].sum())
    ruin = (
        Ruin(
            ruined / sittings, share_interval(ruined, sittings), setup.rules.chips, setup.max_rounds, sittings
        )
        if sittings
        else None
    )
    played, bets, won = (
        tallies[f"{name}_by_count"].sum(axis=0).tolist() for name in ("rounds", "bets", "winnings")
    )
    return Simulation(
        setup=setup,
        rounds=rounds,
        mean=mean,
        ci95=ci95,
        standard_deviation=math.sqrt(max(tallies["squares"].sum() / rounds - mean**2, 0)),
        illegal_moves=int(tallies["illegal"].sum()),
        ruin=ruin,
        by_true_count=tuple(
            CountBin(
                index - tally.FARTHEST_COUNT,
                played[index] / rounds,
                bets[index] / played[index],
                won[index] / bets[index],
            )
            for index in np.flatnonzero(played).tolist()
        ),
    )


def ignored_the_hand(tallies: Tables) -> bool:
    """Whether an agent that was asked row by row made one and the same move wherever it had a choice."""
    enough = tallies["rounds"].sum() >= _ROUNDS_TO_TELL
    return bool(enough and int(np.bitwise_or.reduce(tallies["moves_chosen"])).bit_count() == 1)


def play_rounds(agent: BatchAgent, setup: BlackjackSetup, rounds: int, job: Job) -> Tables:
    """A tally for each table. The same seed and rounds give every agent the same shoes at each."""
    rounds = whole_number("rounds", rounds, 2, MAX_ROUNDS)
    count = min(max(rounds // max(_ROUNDS_A_TABLE, setup.max_rounds), _FEWEST_TABLES), _MOST_TABLES, rounds)
    quotas = rounds // count + (np.arange(count) < rounds % count)
    parts = [(first, quotas[first : first + _TABLES_A_PART]) for first in range(0, count, _TABLES_A_PART)]
    work = functools.partial(_play_part, agent, setup, job.seed, job.live_progress)
    tallies = job.run(
        work, parts, [int(quotas.sum()) for _, quotas in parts], compiled=isinstance(agent, ChartAgent)
    )
    return np.concatenate(tallies)


def _play_part(
    agent: BatchAgent, setup: BlackjackSetup, seed: int, progress: Progress, part: tuple[int, IntArray]
) -> Tables:
    first, quotas = part
    tables, tallies = (
        seeded_tables(setup.new_tables(len(quotas)), seed, first),
        np.zeros(len(quotas), tally.TALLY),
    )
    tallies["quota"] = quotas
    seed_agents([agent], seed, first)
    done, memories = 0, Memories(agent._blank_memory)
    while len(which := np.flatnonzero(tallies["rounds"] < quotas)):
        until = (done + _ROUNDS_A_CALL) // len(quotas)
        if isinstance(agent, ChartAgent) and not agent.counts_cards and not setup.betting:
            tally.play_listed(tables, tallies, listed_moves(agent.plays), until)
        elif isinstance(agent, ChartAgent):
            tally.play_chart(
                tables, tallies, setup.bet_sizes, agent.plays, agent.ramp, np.empty_like(agent.edge), until
            )
        else:
            rows, masks = setup.empty_observations(len(which))
            setup.compiled(tally.observe_tables)(tables, tallies, which, setup.bet_sizes, rows, masks)
            decisions = Decisions(setup, rows, masks)
            with memories.lent(decisions, which, tables["episodes"][which], len(tables)):
                tally.act_at_tables(tables, tallies, which, setup.bet_sizes, agent._actions(decisions))
        earlier, done = done, int(tallies["rounds"].sum())
        progress(done - earlier)
    return tallies
