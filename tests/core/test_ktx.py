import struct
import sys
import zlib

import numpy as np
import pytest
import zstandard

from skysmith.core.errors import SkysmithError
from skysmith.core.formats import ktx
from support import samples
from support.containers import (
    as_mips,
    bc1_block,
    check_mutations,
    ktx1_bytes,
    ktx2_bytes,
    random_mips,
    read_bytes,
    stacked,
)

DTYPES = [np.uint8, np.float16, np.float32]
GL_RGB8, GL_RGB16F = (0x1401, 1, 0x1907, 0x8051), (0x140B, 2, 0x1907, 0x881B)
FACES = random_mips(np.uint8, 5)[0]
PACKERS = {0: bytes, 2: zstandard.compress, 3: zlib.compress}


def packed_cube(scheme, layers=0):
    data = FACES.tobytes() + bytes(FACES.nbytes * max(layers - 1, 0))
    options = {"faces": 6, "layers": layers, "scheme": scheme, "length": len(data)}
    return ktx2_bytes(PACKERS[scheme](data), 5, 5, 29, **options)


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("size", [1, 8, 12])
def test_round_trip(tmp_path, dtype, size):
    levels = random_mips(dtype, size)
    ktx.write(tmp_path / "sky.ktx2", as_mips(levels), "projection=isocube")
    picture = ktx.read(tmp_path / "sky.ktx2")
    assert picture.is_cube and picture.pixels.dtype == dtype
    assert picture.colorspace == ("srgb" if dtype == np.uint8 else None)
    assert picture.metadata["skysmith"] == "projection=isocube"
    np.testing.assert_array_equal(picture.pixels[..., :3], stacked(levels[0]))


@pytest.mark.parametrize("dtype", DTYPES)
def test_written_levels_are_aligned_and_run_smallest_first(tmp_path, dtype):
    levels = random_mips(dtype)
    ktx.write(tmp_path / "sky.ktx2", as_mips(levels), "odd")
    data = (tmp_path / "sky.ktx2").read_bytes()
    end = len(data)
    for index, level in enumerate(levels):
        offset, length, full_length = struct.unpack_from("<3Q", data, 80 + 24 * index)
        assert offset % (4 * level.itemsize) == 0 and offset + length == offset + full_length == end
        texels = np.frombuffer(data[offset:end], dtype).reshape(*level.shape[:3], 4)
        np.testing.assert_array_equal(texels[..., :3], level)
        end = offset


@samples.needs_samples
def test_format_descriptor_equals_another_writers(tmp_path):
    def descriptor(path):
        data = path.read_bytes()
        offset, length = struct.unpack_from("<2I", data, 48)
        return data[offset : offset + length]

    ktx.write(tmp_path / "sky.ktx2", as_mips(random_mips(np.uint8)), "")
    theirs = samples.FOLDER / "ktx2/wgpu_rgba8/rgba8.ktx2"
    assert descriptor(tmp_path / "sky.ktx2") == descriptor(theirs)


@pytest.mark.parametrize("scheme", PACKERS)
@pytest.mark.parametrize("layers", [0, 3])
def test_supercompression_and_arrays(tmp_path, scheme, layers):
    picture = read_bytes(ktx, tmp_path, packed_cube(scheme, layers))
    np.testing.assert_array_equal(picture.pixels, stacked(FACES))


@pytest.mark.parametrize("padding", [0, 1])
def test_version_1_rows_padded_or_not(tmp_path, padding):
    rows = np.pad(FACES.reshape(30, 15), ((0, 0), (0, padding)))
    picture = read_bytes(ktx, tmp_path, ktx1_bytes(rows.tobytes(), 5, 5, GL_RGB8, faces=6))
    assert picture.is_cube
    np.testing.assert_array_equal(picture.pixels, stacked(FACES))


@pytest.mark.parametrize("order", "<>")
def test_version_1_byte_orders_and_orientation(tmp_path, order):
    pixels = np.arange(24).reshape(2, 4, 3).astype(f"{order}f2")
    keys = {"KTXorientation": b"S=r,T=u\0"}
    data = ktx1_bytes(pixels.tobytes(), 4, 2, GL_RGB16F, order=order, keys=keys)
    picture = read_bytes(ktx, tmp_path, data)
    assert not picture.is_cube
    np.testing.assert_array_equal(picture.pixels, pixels[::-1])


def test_version_1_blocks(tmp_path):
    data = ktx1_bytes(bc1_block(0xF800) + bc1_block(0x1F), 8, 4, (0, 1, 0, 0x8C4C))
    picture = read_bytes(ktx, tmp_path, data)
    assert picture.colorspace == "srgb"
    assert picture.pixels[0, 3:5, :3].tolist() == [[255, 0, 0], [0, 0, 255]]


@samples.needs_samples
@pytest.mark.parametrize(
    "name",
    [
        "ktx/toji_ibl/ibl.ktx",
        "ktx2/wgpu_rgba8/rgba8.ktx2",
        "ktx2/bevy_ryfjallet_bc7/Ryfjallet_cubemap_bc7.ktx2",
        "ktx2/bevy_pisa_rgb9e5_zstd/pisa_diffuse_rgb9e5_zstd.ktx2",
    ],
)
def test_real_cubes_join_at_their_seams(name):
    pixels = ktx.read(samples.FOLDER / name).pixels
    right, left, _, _, front, _ = pixels.reshape(6, -1, *pixels.shape[1:])[..., :3]
    edge = front[:, -1].astype(float)
    assert np.abs(edge - right[:, 0]).mean() < 0.5 * np.abs(edge - left[:, 0]).mean()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "truncated"),
        (bytes(200), "does not begin"),
        (packed_cube(2)[:-1], "truncated"),
        (ktx1_bytes(FACES.tobytes(), 5, 5, GL_RGB8, faces=6)[:-1], "truncated"),
        (ktx2_bytes(bytes(16), 4, 4, 158), "ASTC.*ktx extract"),
        (ktx2_bytes(bytes(16), 4, 4, 0, scheme=1), "Basis.*ktx extract"),
        (ktx2_bytes(bytes(16), 4, 4, 147), "ETC2"),
        (ktx1_bytes(bytes(16), 4, 4, (0, 1, 0, 0x93B0)), "ASTC"),
        (ktx1_bytes(bytes(16), 4, 4, (0, 1, 0, 0x8D64)), "ETC1"),
        (ktx2_bytes(bytes(20), 1, 1, 37, keys={"KTXcubemapIncomplete": b"\x1f"}), "lacks -Z"),
        (ktx2_bytes(bytes(16), 2**16, 2**16, 37), "past the limit"),
        (ktx2_bytes(zstandard.compress(b"1"), 2**15, 2**15, 109, scheme=2, length=2**34), "early"),
        (ktx2_bytes(zlib.compress(b"1"), 2**15, 2**15, 109, scheme=3, length=2**34), "early"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tmp_path, data, message):
    with pytest.raises(SkysmithError, match=f"sky.ktx.*{message}"):
        read_bytes(ktx, tmp_path, data)


@samples.needs_samples
@pytest.mark.parametrize(
    ("name", "message"), [("wgpu_astc/astc.ktx2", "ASTC"), ("toji_basis/cube-basis.ktx2", "Basis")]
)
def test_real_files_are_refused_by_name(name, message):
    with pytest.raises(SkysmithError, match=f"holds {message}"):
        ktx.read(samples.FOLDER / "ktx2" / name)


def test_missing_zstandard_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "zstandard", None)
    with pytest.raises(SkysmithError, match="module zstandard"):
        read_bytes(ktx, tmp_path, packed_cube(2))


@pytest.mark.parametrize("scheme", PACKERS)
def test_mutations_of_version_2(tmp_path, scheme):
    check_mutations(ktx, tmp_path, packed_cube(scheme))


@pytest.mark.parametrize("order", "<>")
def test_mutations_of_version_1(tmp_path, order):
    data = ktx1_bytes(bytes(576), 4, 4, GL_RGB16F, faces=6, order=order, keys={"key": b"value"})
    check_mutations(ktx, tmp_path, data)
