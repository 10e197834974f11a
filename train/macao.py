"""`python train/macao.py`: `cardpit train` with the recipe macao-ppo as its default."""

IS_CARDPIT_COMMAND = True  # so that Ctrl-C stops it as it stops `cardpit`

if __name__ == "__main__":
    from cardpit.cli.commands.train import run_script

    run_script("macao-ppo")
