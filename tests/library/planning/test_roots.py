import pytest

from gsib.planning.roots import find_root


@pytest.mark.parametrize("initial_guess", [1e-6, 3, 1e9])
@pytest.mark.parametrize("function", [lambda x: x**2, lambda x: 50.0 * (x >= 7)])
def test_find_root_returns_upper_end_within_precision(function, initial_guess):
    root = find_root(function, 49, initial_guess, precision=1e-3)
    assert function(root) >= 49
    assert root == pytest.approx(7, rel=1.1e-3)


def test_find_root_with_unreachable_target_raises():
    with pytest.raises(ValueError, match="target=2 "):
        find_root(lambda x: x / (1 + x), 2, 1)
