"""Which code runs on which GPU."""

import pytest

from rolecast.verify.harness.gpu import Gpu, runs_on, targets_in


@pytest.mark.parametrize(
    ("value", "capability", "runs"),
    [
        ("7.5", 90, False),
        ("7.5+PTX", 90, True),
        ("8.0 9.0a", 86, True),
        ("8.6", 80, False),
        ("9.0a+PTX", 100, False),
        ("80", 90, True),
        ("80-real", 90, False),
        ("100f", 103, True),
        ("100f", 120, False),
    ],
)
def test_machine_code_stays_in_its_generation_and_ptx_does_not(value, capability, runs):
    assert runs_on(Gpu("", capability, "", False), targets_in(value)) == runs


@pytest.mark.parametrize("value", ["native", "all-major", "8.0;Hopper", ""])
def test_a_word_leaves_the_choice_to_the_build(value):
    assert targets_in(value) == []
