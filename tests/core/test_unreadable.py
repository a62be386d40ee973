import pytest

import skysmith
from skysmith import SkysmithError
from skysmith.core.formats import diagnosis


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("a.hdr", b"version https://git-lfs.github.com/spec/v1\noid sha256:0a\n", "git lfs pull"),
        ("a.tga", b"\n<!DOCTYPE html><html></html>", "web page"),
        ("a.basis", b"sB\x13\0" + bytes(80), "Basis"),
        ("a.cubemap", b"%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:", "Unity asset"),
        ("a.mine", b"MINE" + bytes(80), "any format that Skysmith reads"),
    ],
)
def test_a_healthy_file_is_not_called_damaged(tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(SkysmithError, match=f"{name}.*{words}") as caught:
        skysmith.load(tmp_path / name)
    assert "damaged" not in str(caught.value)


@pytest.mark.parametrize(
    ("head", "name"),
    [(b"\0\0\0\x1cftypavif", "AVIF"), (b"\xff\x0a\xfa", "JPEG XL"), (b"GIF89a", "GIF")],
)
def test_a_format_that_this_build_lacks_is_named(tmp_path, monkeypatch, head, name):
    monkeypatch.setattr(diagnosis.oiio, "get_string_attribute", lambda _name: "png,jpeg")
    message = str(diagnosis.unreadable(tmp_path / "sky.img", head, ""))
    assert name in message and "no reader" in message and "damaged" not in message
