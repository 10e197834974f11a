import sys
from types import SimpleNamespace

import jobs
import pytest
from namespace import python_on_loopback

from cardpit import InputError
from cardpit.evaluate import evaluate_macao


def test_local_workers_give_the_same_results_though_one_is_killed(tmp_path):
    assert jobs.results(tmp_path / "two", workers=2) == jobs.results(tmp_path / "one")
    assert (tmp_path / "two/killed").exists()


def test_an_error_in_a_worker_comes_back_as_it_is():
    with pytest.raises(InputError, match="must return an action from 0 to 63"):
        evaluate_macao(lambda _: 99, games=10, workers=2)


@pytest.mark.ray
def test_ray_gives_the_same_results_though_a_worker_is_killed(tmp_path):
    assert "same on Ray" in python_on_loopback(jobs.__file__, tmp_path)


def test_a_ray_client_address_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", SimpleNamespace(is_initialized=lambda: False))
    monkeypatch.setitem(sys.modules, "grpc", None)
    with pytest.raises(InputError, match=r"ray:// address needs grpc.*`ray` extra"):
        evaluate_macao("greedy", games=2, ray="ray://localhost:10001")
