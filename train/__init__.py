"""Training: recipes and runs, and the bridges to Stable-Baselines3. The only layer that imports torch."""

from typing import TYPE_CHECKING

from cardpit.support.lazy import lazy_names

if TYPE_CHECKING:
    from cardpit.train.best_response import exploit
    from cardpit.train.macao_learners.scorer_policy import scorer_policy
    from cardpit.train.run_folders.run import plot_curve, train
    from cardpit.train.run_folders.seeds import train_seeds
    from cardpit.train.sb3.export import export_model
    from cardpit.train.sb3.vec_env import SB3VecEnv

__all__ = ["SB3VecEnv", "exploit", "export_model", "plot_curve", "scorer_policy", "train", "train_seeds"]

__getattr__, __dir__ = lazy_names(
    __name__,
    SB3VecEnv="cardpit.train.sb3.vec_env",
    exploit="cardpit.train.best_response",
    export_model="cardpit.train.sb3.export",
    plot_curve="cardpit.train.run_folders.run",
    scorer_policy="cardpit.train.macao_learners.scorer_policy",
    train="cardpit.train.run_folders.run",
    train_seeds="cardpit.train.run_folders.seeds",
)
