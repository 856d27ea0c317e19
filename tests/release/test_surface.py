import pytest

from tests.release.surface import SURFACES, pinned


@pytest.mark.parametrize("name", SURFACES)
def test_nothing_that_was_released_has_gone_or_changed(name):
    assert pinned(name) - set(SURFACES[name]()) == set()


@pytest.mark.parametrize("name", SURFACES)
def test_nothing_becomes_public_unnoticed(name):
    assert set(SURFACES[name]()) - pinned(name) == set(), "If it is meant, run `python -m tests.release.surface`."
