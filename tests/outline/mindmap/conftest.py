import pytest

from tests.support.captions import write_vtt
from tests.support.course import SECONDS_EACH, SENTENCES
from vidcite import Library


@pytest.fixture
def course(home, tmp_path):
    path = write_vtt(tmp_path / "course.vtt", *SENTENCES, seconds=SECONDS_EACH)
    return Library(home=home).add(path)[0]
