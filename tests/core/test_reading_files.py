import struct

import numpy as np
import pytest

import skysmith
from skysmith import SkysmithError
from skysmith.core.formats.color import AP1
from support.files import error, sheet, stored, write

(LATLONG,) = stored("latlong", 64)
UP = [0, 0, 1]


def flat(value, dtype):
    return np.full((8, 16, len(value)), value, dtype)


@pytest.mark.parametrize("extension", ["png", "jpg", "tga", "tif", "exr", "hdr", "bmp"])
def test_formats_and_their_truncated_copies(tmp_path, extension):
    cross = sheet(".U../LFRB/.D..")
    if extension in ("exr", "hdr"):
        cross = skysmith.Environment("latlong", [cross]).linear()[0]
    path = write(tmp_path / f"ciel d'été.{extension.upper()}", cross)
    assert error(skysmith.load(path)) < 0.015
    whole = path.read_bytes()
    for length in (0, 10, len(whole) // 2, len(whole) * 9 // 10):
        path.write_bytes(whole[:length])
        with pytest.raises(SkysmithError, match="ciel d'été"):
            skysmith.load(path)


def test_missing_and_foreign_files(tmp_path):
    (tmp_path / "notes.exr").write_text("not pixels")
    for name, words in (("gone.exr", "does not exist"), ("notes.exr", "not an image")):
        with pytest.raises(SkysmithError, match=f"{name}.*{words}"):
            skysmith.load(tmp_path / name)


def test_a_wrong_extension_does_not_matter(tmp_path):
    path = write(tmp_path / "a.png", LATLONG).rename(tmp_path / "a.jpg")
    assert np.array_equal(skysmith.load(path).faces[0], LATLONG)


def test_a_header_past_the_limit_is_refused(tmp_path):
    path = tmp_path / "vast.tga"
    path.write_bytes(struct.pack("<3B5x4H2B", 0, 0, 2, 0, 0, 65000, 32500, 24, 0) + bytes(99))
    with pytest.raises(SkysmithError, match=r"vast\.tga"):
        skysmith.load(path)


@pytest.mark.parametrize(
    ("pixels", "light"),
    [
        (flat([188, 188, 188], np.uint8), 0.5029),
        (flat([188], np.uint8), 0.5029),
        (flat([188, 0], np.uint8), 0.5029),
        (flat([188, 188, 188, 0], np.uint8), 0.5029),
        (flat([188 * 257] * 3 + [9], np.uint16), 0.5029),
    ],
)
@pytest.mark.parametrize("extension", ["png", "tif"])
def test_integers_are_srgb_and_alpha_never_darkens(tmp_path, extension, pixels, light):
    sky = skysmith.load(write(tmp_path / f"a.{extension}", pixels))
    assert sky.sample(UP) == pytest.approx([light] * 3, abs=1e-4)


def test_tags_and_overrides_of_colour(tmp_path):
    path = write(
        tmp_path / "a.exr", flat([1, 0, 0, 0], np.float32), chromaticities=("float[8]", AP1)
    )
    assert skysmith.load(path).sample(UP) == pytest.approx([1.705, -0.130, -0.024], abs=1e-3)
    assert skysmith.load(path, colorspace="linear").sample(UP) == pytest.approx([1, 0, 0])
    rgbm = write(tmp_path / "m.png", flat([255, 51, 0, 51], np.uint8))
    assert skysmith.load(rgbm, colorspace="RGBM").sample(UP) == pytest.approx([3.2, 0.64, 0])
    linear = write(tmp_path / "l.png", flat([51] * 3, np.uint8), **{"oiio:ColorSpace": "Linear"})
    assert skysmith.load(linear).sample(UP) == pytest.approx([0.2] * 3)


@pytest.mark.parametrize(("dtype", "brightest"), [(np.float16, 65504), (np.float32, 7)])
def test_nan_and_infinity_are_repaired(tmp_path, dtype, brightest):
    pixels = flat([2, 2, 2], dtype)
    pixels[0, 0], pixels[1, 3], pixels[2, 5], pixels[3, 7] = 7, np.nan, np.inf, -np.inf
    (face,) = skysmith.load(write(tmp_path / "a.exr", pixels)).faces
    assert [face[1, 3, 0], face[2, 5, 0], face[3, 7, 0]] == [2, brightest, 2]


@pytest.mark.parametrize(
    ("orientation", "as_stored"),
    {
        2: LATLONG[:, ::-1],
        3: LATLONG[::-1, ::-1],
        4: LATLONG[::-1],
        5: LATLONG.swapaxes(0, 1),
        6: LATLONG.swapaxes(0, 1)[::-1],
        7: LATLONG.swapaxes(0, 1)[::-1, ::-1],
        8: LATLONG.swapaxes(0, 1)[:, ::-1],
    }.items(),
)
def test_exif_orientation(tmp_path, orientation, as_stored):
    path = write(tmp_path / "a.tif", as_stored, Orientation=orientation)
    assert np.array_equal(skysmith.load(path).faces[0], LATLONG)


def test_a_bottom_up_radiance_file(tmp_path):
    light = skysmith.Environment("latlong", [LATLONG]).linear()[0]
    path = write(tmp_path / "a.hdr", light[::-1])
    path.write_bytes(path.read_bytes().replace(b"-Y 64 +X", b"+Y 64 +X"))
    assert error(skysmith.load(path)) < 0.015


@pytest.mark.parametrize(
    "form", ['GPano:{0}Pixels="{1}"', "<GPano:{0}Pixels>{1}</GPano:{0}Pixels>"]
)
def test_a_partial_panorama_is_put_in_its_place(tmp_path, form):
    figures = {
        "FullPanoWidth": 1280,
        "FullPanoHeight": 640,
        "CroppedAreaLeft": 320,
        "CroppedAreaTop": 160,
    }
    figures |= {"CroppedAreaImageWidth": 800, "CroppedAreaImageHeight": 240}
    xmp = (
        b"http://ns.adobe.com/xap/1.0/\0"
        + " ".join(form.format(*pair) for pair in figures.items()).encode()
    )
    path = write(tmp_path / "a.jpg", LATLONG[16:40, 32:112], compression="jpeg:100")
    jpeg = path.read_bytes()
    path.write_bytes(jpeg[:2] + b"\xff\xe1" + struct.pack(">H", len(xmp) + 2) + xmp + jpeg[2:])
    (face,) = skysmith.load(path).faces
    assert face.shape == LATLONG.shape
    assert abs(face[16:40, 32:112].astype(int) - LATLONG[16:40, 32:112]).mean() < 3


def test_primaries_that_have_no_name(tmp_path):
    red_and_green_swapped = (0.30, 0.60, 0.64, 0.33, 0.15, 0.06, 0.3127, 0.3290)
    path = write(
        tmp_path / "a.exr",
        flat([1, 0, 0], np.float32),
        chromaticities=("float[8]", red_and_green_swapped),
    )
    assert skysmith.load(path).sample(UP) == pytest.approx([0, 1, 0], abs=1e-4)


def test_a_credit_that_is_not_utf_8(tmp_path):
    path = write(tmp_path / "a.jpg", stored("latlong", 64)[0], Artist="Andre_ Lune")
    path.write_bytes(path.read_bytes().replace(b"Andre_", "Andrée".encode("latin-1")))
    assert skysmith.detect(path).layout == "latlong"
