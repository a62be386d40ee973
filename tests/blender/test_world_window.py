import pytest

from support import window, world_window


@pytest.mark.skipif(not window.IS_POSSIBLE, reason="needs a window")
@pytest.mark.parametrize("story", world_window.STORIES)
def test_an_artist_at_work(tmp_path, story):
    window.launch(world_window.__file__, tmp_path, story)
