import struct

import numpy as np
import pytest

from skysmith.core.errors import SkysmithError
from skysmith.core.formats import dds
from skysmith.core.formats.oiio import oiio
from support import samples
from support.containers import (
    as_mips,
    bc1_block,
    check_mutations,
    dds_bytes,
    random_mips,
    read_bytes,
    stacked,
)

CUBE = 0xFE00


def read_with_oiio(path, level=0):
    reader = oiio.ImageInput.open(str(path))
    assert reader.seek_subimage(0, level)
    return reader.read_image(0, level, 0, 4, reader.spec().format)


@pytest.mark.parametrize("dtype", [np.uint8, np.float16, np.float32])
@pytest.mark.parametrize("size", [1, 8, 12])
def test_round_trip(tmp_path, dtype, size):
    levels, note = random_mips(dtype, size), "projection=isocube " * 5
    dds.write(tmp_path / "sky.dds", as_mips(levels), note)
    picture = dds.read(tmp_path / "sky.dds")
    assert picture.is_cube and picture.pixels.dtype == dtype
    assert picture.metadata == {"skysmith": note}
    np.testing.assert_array_equal(picture.pixels[..., :3], stacked(levels[0]))


def test_openimageio_reads_the_cube_that_we_write(tmp_path):
    levels = random_mips(np.uint8)
    dds.write(tmp_path / "sky.dds", as_mips(levels), "a note")
    pixels = read_with_oiio(tmp_path / "sky.dds")
    np.testing.assert_array_equal(pixels[..., :3], stacked(levels[0]))
    assert (pixels[..., 3] == 255).all()


@pytest.mark.parametrize("face", range(6))
def test_openimageio_reads_every_mip_that_we_write(tmp_path, face):
    """It misreads the smaller mips of anyone's cube, so it gets each face as a flat texture."""
    levels, path = random_mips(np.uint8), tmp_path / "sky.dds"
    dds.write(path, as_mips(levels), "")
    data = path.read_bytes()
    chains = np.frombuffer(data, np.uint8, offset=128).reshape(6, -1)
    path.write_bytes(data[:112] + bytes(16) + chains[face].tobytes())
    for index, level in enumerate(levels):
        np.testing.assert_array_equal(read_with_oiio(path, index)[..., :3], level[face])


@samples.needs_samples
@pytest.mark.parametrize("name", [s["path"] for s in samples.INDEX if s["path"].endswith(".dds")])
def test_real_files_read_as_in_openimageio(name):
    picture = dds.read(samples.FOLDER / name)
    assert picture.is_cube == name.startswith("dds/")
    np.testing.assert_array_equal(picture.pixels, read_with_oiio(samples.FOLDER / name))


def test_block_cube_flagged_only_in_the_extension(tmp_path):
    colours = [0xF800, 0x07E0, 0x001F, 0xFFFF, 0xFFE0, 0x07FF]
    # Faces of 6 pixels are 2 x 2 blocks, and their two mips one block each.
    data = b"".join(bc1_block(colour) * 4 + bc1_block(0) * 2 for colour in colours)
    picture = read_bytes(dds, tmp_path, dds_bytes(data, 6, 6, dxgi=72, mips=3, misc=4))
    assert picture.is_cube and picture.colorspace == "srgb"
    expected = 255 * np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 1], [1, 1, 0], [0, 1, 1]])
    assert (picture.pixels[..., :3].reshape(6, 36, 3) == expected[:, None]).all()


@pytest.mark.parametrize(
    ("data", "options", "expected"),
    [
        (struct.pack("<I", 0x3C0 | 0x420 << 11 | 0x1C0 << 22), {"dxgi": 26}, [1, 3, 0.5]),
        (
            struct.pack("<I", 256 | 128 << 9 | 511 << 18 | 31 << 27),
            {"dxgi": 67},
            [32768, 16384, 65408],
        ),
        (struct.pack("<I", 1 | 2 << 9 | 3 << 18), {"dxgi": 67}, np.array([1, 2, 3]) / 2**24),
        (struct.pack("<I", 1023 | 341 << 20), {"dxgi": 24}, [65535, 0, 21845, 0]),
        (struct.pack("<3f", 1e6, 2, 3), {"dxgi": 6}, [1e6, 2, 3]),
        (b"\1\2\3\4", {"dxgi": 88}, [3, 2, 1]),
        (b"\1\2\3", {"bits": 24, "masks": (0xFF0000, 0xFF00, 0xFF)}, [3, 2, 1]),
        (b"\x1f\x80", {"bits": 16, "masks": (0xF800, 0x7E0, 0x1F)}, [132, 0, 255]),
        (b"\7", {"bits": 8, "masks": (0xFF,)}, [7]),
    ],
)
def test_pixel_formats(tmp_path, data, options, expected):
    picture = read_bytes(dds, tmp_path, dds_bytes(data * 6, 3, 2, **options))
    assert not picture.is_cube and picture.colorspace is None
    np.testing.assert_array_equal(picture.pixels, np.tile(expected, (2, 3, 1)))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "truncated"),
        (bytes(200), "does not begin"),
        (dds_bytes(bytes(383), 4, 4, dxgi=28, caps2=CUBE), "truncated"),
        (dds_bytes(bytes(256), 4, 4, dxgi=28, caps2=CUBE & ~0x2400), r"lacks \+X, -Y\."),
        (dds_bytes(bytes(768), 8, 4, dxgi=28, caps2=CUBE), "not square"),
        (dds_bytes(bytes(64), 4, 4, dxgi=134), "ASTC"),
        (dds_bytes(bytes(64), 4, 4, four_cc=b"ETC2"), "ETC2"),
        (dds_bytes(bytes(64), 30000, 30000, dxgi=2), "truncated"),
        (dds_bytes(bytes(64), 2**20, 2**20, dxgi=2), "past the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tmp_path, data, message):
    with pytest.raises(SkysmithError, match=f"sky.dds.*{message}"):
        read_bytes(dds, tmp_path, data)


@pytest.mark.parametrize(
    "options", [{"dxgi": 95}, {"four_cc": b"DXT5"}, {"bits": 16, "masks": (0xF800, 0x7E0, 0x1F)}]
)
def test_mutations(tmp_path, options):
    data = np.random.default_rng(1).bytes(6 * 40)
    check_mutations(dds, tmp_path, dds_bytes(data, 4, 4, mips=2, caps2=CUBE, **options))
