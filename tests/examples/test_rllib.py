from pathlib import Path

import pytest
from namespace import python_on_loopback


@pytest.mark.rllib
def test_the_rllib_example_trains_with_masks():
    """The table raises on any illegal action, so getting through shows that the masks are obeyed."""
    printed = python_on_loopback(Path(__file__).parents[2] / "examples/rllib_macao.py", "--iterations", 2)
    assert "iteration 2: " in printed
