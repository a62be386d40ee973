import pytest

from support import export_window, window


@pytest.mark.skipif(not window.IS_POSSIBLE, reason="needs a window")
@pytest.mark.parametrize("story", ["level", "sky"])
def test_an_artist_exports(tmp_path, story):
    window.launch(export_window.__file__, tmp_path, story)
