"""cardpit and its peers in turn, as a Markdown table. Run it on an idle machine: `make benchmark`."""

import argparse
import importlib.metadata
import os
import statistics

import ppo_race
import workloads
from timing import machine, print_header, print_row, rates

TABLES, MACAO_TABLES, ROUNDS = 4096, 1024, 5_000_000
GAMES, PGX_SIZES = 1024, (1024, 4096, 16_384)


def row(work: str, ours: float, peer: str, theirs: float) -> None:
    print_row(work, f"{ours:,.0f}", peer, f"{theirs:,.0f}", f"{ours / theirs:,.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--ppo-seeds", type=int, default=3, help="each takes minutes on the peer; 0 skips the race"
    )
    ppo_seeds = parser.parse_args().ppo_seeds
    packages = ("gymnasium", "envpool", "jax", "open-spiel", "pgx", "rlcard")
    print(f"{machine()}; {', '.join(f'{name} {importlib.metadata.version(name)}' for name in packages)}.")
    print_header("work, on one thread", "a second", "peer", "its steps a second", "ratio")

    single, simulated, v1 = rates(
        workloads.single("SixDeckBlackjack-v0"),
        workloads.simulation(ROUNDS),
        workloads.single("Blackjack-v1"),
    )
    row("`gymnasium.make`, steps", single, "`Blackjack-v1`", v1)
    row("`basic` simulated under `casino`, rounds", simulated, "`Blackjack-v1`", v1)

    threads = [2**power for power in range((os.cpu_count() or 1).bit_length())]
    ours = [workloads.blackjack_batch(TABLES, observation=form) for form in ("tuple", "features")]
    tuples, features, jax, *pools = rates(
        *ours, workloads.jax_batch(TABLES), *(workloads.envpool_batch(TABLES, count) for count in threads)
    )
    best, count = max(zip(pools, threads, strict=True))
    row("`make_vec`, 4,096 tables, tuples", tuples, f"EnvPool, threads={count}", best)
    row("`make_vec`, 4,096 tables, features", features, f"EnvPool, threads={count}", best)
    row("`make_vec`, 4,096 tables, tuples", tuples, "Gymnasium's JAX blackjack", jax)

    aec, batch, games, eights, uno = rates(
        workloads.macao_aec(),
        workloads.macao_batch(MACAO_TABLES),
        workloads.macao_games(MACAO_TABLES),
        workloads.crazy_eights(),
        workloads.uno(),
    )
    row("Macao AEC loop, four players", aec, "OpenSpiel `crazy_eights`", eights)
    row("Macao AEC loop, four players", aec, "RLCard UNO", uno)
    row("`Macao-v0`, 1,024 tables, all seats' moves", batch, "OpenSpiel `crazy_eights`", eights)
    row("`make_games`, 1,024 games", games, "OpenSpiel `crazy_eights`", eights)

    hearts, observed, blind = rates(
        workloads.all_seats("hearts", GAMES),
        *(workloads.open_spiel_hearts(observes=each) for each in (True, False)),
    )
    row("`make_games`, 1,024 games of Hearts", hearts, "OpenSpiel `hearts`", observed)
    row("`make_games`, 1,024 games of Hearts", hearts, "the same, with no tensors", blind)
    leduc, *sizes = rates(workloads.all_seats("leduc", GAMES), *map(workloads.pgx_leduc, PGX_SIZES))
    best, size = max(zip(sizes, PGX_SIZES, strict=True))
    row("`make_games`, 1,024 games of Leduc", leduc, f"Pgx `leduc_holdem`, {size:,} games", best)

    positions = workloads.macao_position(), workloads.crazy_eights_position()
    for work, pair in {
        "`State.clone`": map(workloads.clones, positions),
        "`State`, a rollout's moves from Python": (
            workloads.macao_rollout(),
            workloads.crazy_eights_rollout(),
        ),
    }.items():
        here, there = rates(*pair)
        row(work, here, "OpenSpiel `crazy_eights`", there)

    if ppo_seeds:
        here, there = (
            statistics.median(ppo_race.seconds_to_target(on_peer, seed) for seed in range(ppo_seeds))
            for on_peer in (False, True)
        )
        print(
            f"\nPPO reaches regret 0.001 in {here:.1f} s here and {there:.1f} s on `Blackjack-v1`: "
            f"{there / here:.1f}× sooner."
        )


if __name__ == "__main__":
    main()
