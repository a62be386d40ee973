import struct
import zlib

import numpy as np
import pytest

import skysmith
from skysmith.core.formats import icc
from skysmith.core.formats.oiio import oiio
from support import tagged
from support.files import write
from support.skies import painted
from support.tagged import SRGB_CURVE, curve, png, profile

ORANGE = (0.8, 0.3, 0.1)
# In linear Rec. 709, by the matrices of BT.2087 and CSS Color 4.
AS_SRGB, AS_P3 = (0.6038, 0.0732, 0.0100), (0.7232, 0.0509, -0.0066)
AS_LINEAR_2020 = (1.1448, 0.2394, 0.0672)
SRGB_POINTS = struct.pack(">8I", 31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)


def overhead(path, **overrides):
    return skysmith.load(path, layout="latlong", **overrides).sample([0, 0, 1])


def flat(value, dtype=np.uint8):
    return np.full((8, 16, len(value)), value, dtype)


def test_a_tga_that_says_gamma_1_is_srgb(tmp_path):
    path = write(tmp_path / "a.tga", flat([188] * 3), **{"oiio:ColorSpace": "Gamma2.2"})
    data = bytearray(path.read_bytes())
    (extension,) = struct.unpack_from("<I", data, len(data) - 26)
    struct.pack_into("<2H", data, extension + 478, 1, 1)
    path.write_bytes(data)
    assert oiio.ImageBuf(str(path)).spec()["oiio:ColorSpace"].lower().startswith("lin")
    assert overhead(path) == pytest.approx([0.5029] * 3, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "colorants", "tone", "light"),
    [
        ("DELL UP3216Q", tagged.SRGB, SRGB_CURVE, AS_SRGB),
        ("Linear Tech monitor", tagged.SRGB, SRGB_CURVE, AS_SRGB),
        ("sRGB", tagged.DISPLAY_P3, SRGB_CURVE, AS_P3),
        ("sRGB", tagged.SRGB, curve(), ORANGE),
        ("Mine", tagged.REC2020, curve(256), AS_LINEAR_2020),
        ("Mine", tagged.SRGB, curve(768), np.power(ORANGE, 3)),
        ("Mine", tagged.SRGB, curve(*range(0, 32768, 1057)), np.divide(ORANGE, 2)),
    ],
)
def test_a_profile_is_judged_by_its_numbers(tmp_path, name, colorants, tone, light):
    data = profile(name, colorants, tone)
    path = png(tmp_path / "a.png", ORANGE, iCCP=b"icc\0\0" + zlib.compress(data))
    assert overhead(path) == pytest.approx(light, abs=0.002)
    path = write(tmp_path / "a.jpg", flat(np.multiply(ORANGE, 255).round()), compression="jpeg:100")
    path.write_bytes(tagged.with_segment(path.read_bytes(), 2, b"ICC_PROFILE\0\1\1" + data))
    assert overhead(path) == pytest.approx(light, abs=0.015)


def test_a_profile_that_matches_a_known_space_keeps_its_pixels(tmp_path):
    data = zlib.compress(profile("Screen", tagged.DISPLAY_P3, SRGB_CURVE))
    sky = skysmith.load(png(tmp_path / "a.png", ORANGE, iCCP=b"i\0\0" + data), layout="latlong")
    assert (sky.colorspace, sky.dtype) == ("display_p3", np.uint16)


def test_a_broken_profile_is_ignored_or_gives_finite_colour():
    random, outcomes = np.random.default_rng(0), set()
    for _ in range(300):
        data = np.frombuffer(profile("a", tagged.SRGB, SRGB_CURVE), np.uint8).copy()
        data[random.integers(128, len(data), size=4)] = random.choice([0, 127, 255], 4)
        space = icc.colorspace(data.tobytes()[: random.choice([len(data), len(data), 200])])
        outcomes.add(space is None)
        assert space is None or np.isfinite(space.decode(np.full((1, 3), 0.5))).all()
    assert outcomes == {True, False}


@pytest.mark.parametrize(
    ("color", "chunks", "light"),
    [
        (0.751827, {"cICP": bytes([9, 16, 0, 1])}, [1000 / 203] * 3),
        (0.75, {"cICP": bytes([9, 18, 0, 1])}, [1] * 3),
        (1, {"cICP": bytes([9, 18, 0, 1])}, [3.774] * 3),
        (ORANGE, {"cICP": bytes([12, 13, 0, 1]), "gAMA": struct.pack(">I", 100000)}, AS_P3),
        (ORANGE, {"cICP": bytes([9, 8, 0, 1])}, AS_LINEAR_2020),
        (ORANGE, {"gAMA": struct.pack(">I", 41667)}, np.power(ORANGE, 2.4)),
        (ORANGE, {"gAMA": struct.pack(">I", 45455)}, np.power(ORANGE, 2.2)),
        (ORANGE, {"gAMA": struct.pack(">I", 45455), "cHRM": SRGB_POINTS}, AS_SRGB),
        (ORANGE, {"gAMA": struct.pack(">I", 22727)}, AS_SRGB),
        (ORANGE, {"sRGB": b"\0", "gAMA": struct.pack(">I", 100000)}, AS_SRGB),
        (
            ORANGE,
            {"cHRM": struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)},
            AS_P3,
        ),
    ],
)
def test_png_chunks(tmp_path, color, chunks, light):
    assert overhead(png(tmp_path / "a.png", color, **chunks)) == pytest.approx(light, abs=0.002)


def test_pq_can_be_named(tmp_path):
    assert overhead(png(tmp_path / "a.png", 1), colorspace="pq") == pytest.approx([49.26] * 3, 1e-3)


@pytest.mark.parametrize(
    ("header", "light"),
    [
        ("FORMAT=32-bit_rle_rgbe\nEXPOSURE=4\nEXPOSURE= 5e-1", [0.5] * 3),
        ("FORMAT=32-bit_rle_rgbe\nEXPOSURE=0\nGAMMA=2.2\nPRIMARIES=0 0 0 0 0 0 0 0", [1] * 3),
        ("COLORCORR=2 1 0.5", [0.5, 1, 2]),
        ("FORMAT=32-bit_rle_xyze", [1.205, 0.948, 0.909]),
    ],
)
def test_radiance_headers(tmp_path, header, light):
    path = tmp_path / "a.hdr"
    path.write_bytes(f"#?RADIANCE\n{header}\n\n-Y 3 +X 6\n".encode() + b"\x80\x80\x80\x81" * 18)
    assert overhead(path) == pytest.approx(light, rel=0.006)


@pytest.mark.parametrize(
    ("tags", "light"),
    [
        ({"colorInteropID": "lin_rec2020_scene"}, AS_LINEAR_2020),
        ({"colorInteropID": "lin_adobergb_scene"}, (0.9992, 0.3, 0.0914)),
        ({"colorInteropID": "lin_ciexyzd65_scene"}, (2.0817, -0.2084, 0.0890)),
        (
            {"chromaticities": ("float[8]", (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3))},
            (2.0817, -0.2084, 0.089),
        ),
        ({"chromaticities": ("float[8]", (0,) * 8)}, ORANGE),
    ],
)
def test_openexr_tags(tmp_path, tags, light):
    path = write(tmp_path / "a.exr", flat(ORANGE, np.float32), **tags)
    assert overhead(path) == pytest.approx(light, abs=0.002)


def write_parts(path, *parts):
    """Each part is its name, and the value of each of its channels."""
    specs = []
    for name, channels in parts:
        specs.append(oiio.ImageSpec(16, 8, len(channels), "float"))
        specs[-1].channelnames, specs[-1]["name"] = tuple(channels), name
    output = oiio.ImageOutput.create(str(path))
    assert output.open(str(path), tuple(specs))
    for number, (_, channels) in enumerate(parts):
        assert not number or output.open(str(path), specs[number], "AppendSubimage")
        assert output.write_image(flat(list(channels.values()), np.float32))
    output.close()
    return path


def layer(prefix, values):
    return dict(zip((prefix + letter for letter in "RGB"), values, strict=True))


@pytest.mark.parametrize(
    "parts",
    [
        [("a", {"Depth.Z": 90} | layer("sky.", ORANGE))],
        [("a", layer("Layer.Albedo.", (1, 1, 1)) | layer("Layer.Combined.", ORANGE))],
        [("depth", {"Z": 90}), ("rgba", layer("", ORANGE))],
        [("normal", layer("", (0, 0, 1))), ("sky", layer("", ORANGE) | {"A": 1, "Z": 9})],
    ],
)
def test_the_picture_is_found_among_openexr_passes(tmp_path, parts):
    assert overhead(write_parts(tmp_path / "a.exr", *parts)) == pytest.approx(ORANGE)


@pytest.mark.parametrize(("x", "y"), [(-3, -2), (5, 1), (-3, 30)])
def test_openexr_shows_its_display_window(tmp_path, x, y):
    pixels = np.random.default_rng(0).uniform(size=(12, 22, 3)).astype(np.float32)
    image = oiio.ImageBuf(pixels)
    image.set_origin(x, y)
    image.set_full(0, 16, 0, 8, 0, 1)
    assert image.write(str(tmp_path / "a.exr"))
    shown = image.get_pixels("float", image.roi_full)
    assert np.array_equal(skysmith.load(tmp_path / "a.exr", layout="latlong").faces[0], shown)


def iso_gain(*numbers):
    fractions = b"".join(struct.pack(">iI", round(64 * number), 64) for number in numbers)
    return b"urn:iso:std:iso:ts:21496:-1\0" + bytes(4) + b"\x40" + fractions


@pytest.mark.parametrize(
    "tag",
    [
        lambda jpeg: tagged.with_xmp(jpeg, 'hdrgm:GainMapMin="-1" hdrgm:GainMapMax="10"'),
        lambda jpeg: tagged.with_xmp(
            jpeg,
            "<hdrgm:GainMapMin>-1</hdrgm:GainMapMin><hdrgm:GainMapMax><rdf:Seq>"
            f"{'<rdf:li>10</rdf:li>' * 3}</rdf:Seq></hdrgm:GainMapMax>",
        ),
        lambda jpeg: tagged.with_segment(jpeg, 2, iso_gain(0, 10, -1, 10, 1, 1 / 64, 1 / 64)),
    ],
)
def test_a_gain_map_gives_its_full_range(tmp_path, tag):
    gains = np.zeros((16, 32, 1), np.uint8)
    gains[:8] = 255
    second = tag(write(tmp_path / "gains.jpg", gains, compression="jpeg:100").read_bytes())
    path = write(tmp_path / "a.jpg", np.full((64, 128, 3), 188, np.uint8))
    first = tagged.with_xmp(
        path.read_bytes(), 'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/"'
    )
    path.write_bytes(first + second)
    light = skysmith.load(path, layout="latlong").sample([(0, 0, 1), (0, 0, -1)])[:, 0]
    assert light == pytest.approx((0.5029 + 1 / 64) * np.array([1024, 0.5]) - 1 / 64, rel=1e-3)
    path.write_bytes(first)  # An editor has kept the tags and dropped the map.
    assert overhead(path) == pytest.approx([0.5029] * 3, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "red"),
    [
        ("falls-RGBM.png", 1.2),
        ("falls_rgbm8.png", 1.6),
        ("pisaRGBM16/a.png", 3.2),
        ("falls.rgbd.png", 5),
        ("rgbmix.png", 1),
    ],
)
def test_a_packed_range_is_taken_from_the_name(tmp_path, name, red):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    path = write(tmp_path / name, flat([255, 0, 0, 51]))
    assert overhead(path) == pytest.approx([red, 0, 0])
    assert overhead(path, colorspace="srgb") == pytest.approx([1, 0, 0])


@pytest.mark.parametrize("gain", [0.01, 1, 300])
def test_rgbe_in_a_png_is_known_by_its_pixels(tmp_path, gain):
    light = gain * painted("latlong", 64).faces[0] ** 3
    exponent = np.frexp(light.max(axis=-1, keepdims=True))[1]
    stored = np.dstack([light / 2.0**exponent * 256, exponent + 128]).astype(np.uint8)
    (face,) = skysmith.load(write(tmp_path / "a.png", stored), layout="latlong").faces
    assert (abs(face - light) < 0.01 * light.max(axis=-1, keepdims=True)).all()


@pytest.mark.parametrize("spread", [0, 20])
def test_a_bright_half_clear_picture_is_not_rgbe(tmp_path, spread):
    (light,) = painted("latlong", 64).faces
    stored = np.dstack([140 + 110 * light, 128 + spread * light[..., 0]]).astype(np.uint8)
    assert skysmith.load(write(tmp_path / "a.png", stored), layout="latlong").colorspace == "srgb"
