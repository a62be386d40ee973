import numpy as np
import pytest

import skysmith
from skysmith import SkysmithError
from support.files import error, faces, stored, write

RIGHT = 0.012


def write_set(folder, pattern, words, order="RLUDFB", seed=0):
    cells = faces(seed=seed)
    pairs = zip(words.split(), order, strict=True)
    return [write(folder / pattern.format(word), cells[face]) for word, face in pairs]


@pytest.mark.parametrize(
    ("pattern", "words", "order", "convention"),
    [
        ("{}.png", "px nx py ny pz nz", "RLUDFB", "gl"),
        ("{}.png", "+x -x +y -y +z -z", "RLUDFB", "gl"),
        ("Nuit étoilée {} 2k.PNG", "PosX NegX PosY NegY PosZ NegZ", "RLUDFB", "gl"),
        ("sky_{}.tif", "c00 c01 c02 c03 c04 c05", "RLUDFB", "gl"),
        ("{}.png", "right left top bottom front back", "RLUDFB", "gl"),
        ("空-{}.png", "Right Left Up Down Front Back", "LRUDFB", "unity"),
        ("a.{}.png", "right left up down front back", "RLUDFB", "gl"),
        ("desert{}.tga", "RT LF UP DN FT BK", "FBUDRL", "quake"),
        ("upland_{}.png", "rt lf up dn fr bk", "RLUDFB", "ogre"),
        ("panorama_{}.png", "0 1 2 3 4 5", "FRBLUD", "minecraft"),
        ("x{}.png", "01 02 03 04 05 06", "RLUDFB", "gl"),
        ("s_{}.png", "east west up down north south", "RLUDFB", "compass"),
        ("snowsky_{}.jpg", "e w t b n s", "RLUDFB", "compass"),
        ("bay_{}.png", "RT LT TOP BOTTOM FT BK", "FBUDRL", "quake"),
    ],
)
def test_any_face_all_six_or_the_folder(tmp_path, pattern, words, order, convention):
    paths = write_set(tmp_path, pattern, words, order)
    assert skysmith.detect(paths[3]).convention == convention
    for choice in (paths[0], paths[5], paths[::-1], tmp_path):
        assert error(skysmith.load(choice)) < RIGHT


def test_several_skies_share_a_folder(tmp_path):
    names = ("sky_{}.png", "sky2_{}.png", "sky_{}.tga")
    sets = [
        write_set(tmp_path, name, "px nx py ny pz nz", seed=seed) for seed, name in enumerate(names)
    ]
    for seed, paths in enumerate(sets):
        assert error(skysmith.load(paths[2]), seed) < RIGHT
    with pytest.raises(SkysmithError, match="several skies"):
        skysmith.load(tmp_path)
    with pytest.raises(SkysmithError, match="not one sky"):
        skysmith.load([sets[0][0], sets[1][1]])


def test_six_files_with_meaningless_names(tmp_path):
    write_set(tmp_path, "{}.png", "kiwi fig plum lime date pear")
    assert error(skysmith.load(tmp_path), any_heading=True) < RIGHT


def test_the_missing_face_is_named(tmp_path):
    paths = write_set(tmp_path, "Dusk_{}.png", "rt lf up dn ft bk")
    paths[3].unlink()
    with pytest.raises(SkysmithError, match=r"Dusk_rt\.png.*lacks Dusk_dn\.png"):
        skysmith.load(paths[0])


@pytest.mark.parametrize(("projection", "size"), [("latlong", 64), ("mirror_ball", 128)])
def test_six_numbered_skies_are_not_a_set(tmp_path, projection, size):
    for number in range(1, 7):
        (pixels,) = stored(projection, size, number % 3)
        if projection == "mirror_ball":
            pixels = pixels * (np.hypot(*np.indices((size, size)) - 63.5) < 64)[..., None]
        write(tmp_path / f"sky{number}.png", pixels)
    assert skysmith.detect(tmp_path / "sky2.png").layout != "faces"
    assert len(skysmith.convert([tmp_path], tmp_path / "out", size=8)) == 6


def test_half_height_sides_and_a_tiny_floor(tmp_path):
    paths = write_set(tmp_path, "s{}.png", "rt lf up dn ft bk", "FBUDRL")
    for path, face in zip(paths, "FBUDRL", strict=True):
        write(path, faces()[face][: {"U": 64, "D": 1}.get(face, 32), : 1 if face == "D" else 64])
    sky = skysmith.load(paths[0])
    assert np.array_equal(sky.faces[4][:32], faces()["F"][:32])
    assert (sky.faces[4][32:] == faces()["F"][31]).all()
    assert (sky.faces[3] == faces()["D"][0, 0]).all()


def test_faces_of_mixed_size_and_depth(tmp_path):
    paths = write_set(tmp_path, "{}.png", "px nx py ny pz nz")
    write(paths[0], faces(128)["R"])
    write(paths[1], faces()["L"].astype(np.uint16) * 257)
    sky = skysmith.load(paths[2])
    assert sky.size == 128
    assert error(sky) < RIGHT


def test_named_faces_of_any_shape_are_stretched(tmp_path):
    paths = write_set(tmp_path, "{}.png", "px nx py ny pz nz")
    for path, face in zip(paths, faces().values(), strict=True):
        write(path, face.repeat(2, axis=0))
    assert error(skysmith.load(paths[0])) < RIGHT
