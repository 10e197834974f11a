"""Long lists of cases, of which every run takes the first few and `make test-slow` the rest."""

import pytest


def first_quick(count, cases):
    return [
        pytest.param(case, marks=[pytest.mark.slow] * (index >= count)) for index, case in enumerate(cases)
    ]
