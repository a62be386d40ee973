"""Cubes as engines and their tools keep them."""

import json
import struct

import numpy as np
import pytest

import skysmith
from skysmith import SkysmithError
from support.containers import dds_bytes, ktx1_bytes, ktx2_bytes
from support.files import error, stored, write

RIGHT = 0.012
FACES = np.array(stored("cube", 64))
RGBA = np.pad(FACES, [(0, 0)] * 3 + [(0, 1)], constant_values=255)


def array_of(kind, layers):
    if kind == "ktx2":
        return ktx2_bytes(layers.tobytes(), 64, 64, 43, layers=len(layers))
    data = bytearray(dds_bytes(layers.tobytes(), 64, 64, dxgi=29))
    struct.pack_into("<I", data, 140, len(layers))
    return data


@pytest.mark.parametrize("kind", ["dds", "ktx2"])
def test_an_array_of_six_is_a_cube_if_its_layers_join(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    path.write_bytes(array_of(kind, RGBA))
    assert np.array_equal(skysmith.load(path).faces, FACES)
    path.write_bytes(array_of(kind, np.array([np.roll(RGBA[3], n, axis=0) for n in range(6)])))
    with pytest.raises(SkysmithError, match="not look like"):
        skysmith.load(path)


def test_cmgen_mirrors_its_cubes(tmp_path):
    path, stored_as = tmp_path / "a.ktx", (0x1401, 1, 0x1908, 0x8058)
    path.write_bytes(ktx1_bytes(RGBA.tobytes(), 64, 64, stored_as, faces=6, keys={"sh": b"0 0 0"}))
    assert error(skysmith.load(path), mirror=-1) < RIGHT
    assert error(skysmith.load(path, mirror=False)) < RIGHT
    path.write_bytes(ktx1_bytes(RGBA.tobytes(), 64, 64, stored_as, faces=6))
    assert error(skysmith.load(path)) < RIGHT


@pytest.mark.parametrize("channels", [0x1907, 0x8C3A])
def test_cmgen_gives_the_internal_format_in_other_fields(tmp_path, channels):
    path, stored_as = tmp_path / "a.ktx", (0x8C3A, 1, channels, 0x8C3A)
    red_one_green_two = np.full((6, 8, 8), 15 << 6 | 16 << 17, "<u4")
    path.write_bytes(ktx1_bytes(red_one_green_two.tobytes(), 8, 8, stored_as, faces=6))
    assert (np.array(skysmith.load(path).linear()) == (1, 2, 0)).all()


def test_a_babylon_environment(tmp_path):
    rgbd = RGBA.copy()
    rgbd[..., 3] = 51
    images = [write(tmp_path / "face.png", face[::-1]).read_bytes() for face in rgbd]
    ends = np.cumsum([len(image) for image in images]).tolist()
    mips = [
        {"length": len(one), "position": end - len(one)}
        for one, end in zip(images, ends, strict=True)
    ]
    manifest = json.dumps({"version": 1, "width": 64, "specular": {"mipmaps": mips}})
    whole = b"\x86\x16\x87\x96\xf6\xd6\x96\x36" + manifest.encode() + b"\0" + b"".join(images)
    (path := tmp_path / "a.env").write_bytes(whole)
    assert np.allclose(skysmith.load(path).linear(), 5 * (FACES / 255) ** 2.2, rtol=1e-4)
    for length in (6, 40, len(whole) - 9):
        path.write_bytes(whole[:length])
        with pytest.raises(SkysmithError, match=r"a\.env is (damaged|truncated)"):
            skysmith.load(path)
