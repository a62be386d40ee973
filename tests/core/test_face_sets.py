from pathlib import Path

import numpy as np
import pytest

import skysmith
from skysmith import SkysmithError, SkysmithWarning
from skysmith.core.importing import discovery
from support.containers import vtf_bytes
from support.files import error, faces, sheet, stored, write
from support.skies import painted

RIGHT = 0.012


def write_set(folder, pattern, words, order="RLUDFB", seed=0):
    cells = faces(seed=seed)
    pairs = zip(words.split(), order, strict=True)
    return [write(folder / pattern.format(word), cells[face]) for word, face in pairs]


@pytest.mark.parametrize(
    ("pattern", "words", "order", "convention"),
    [
        ("{}.png", "px nx py ny pz nz", "RLUDFB", "gl"),
        ("tycho_{}.png", "px mx py my pz mz", "RLUDFB", "gl"),
        ("{}.png", "r l u d f b", "RLUDFB", "gl"),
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
        ("{}.png", "pos-x neg-x pos-y neg-y pos-z neg-z", "RLUDFB", "gl"),
        ("sb_{}.png", "right left top base front back", "RLUDFB", "gl"),
        ("lake{}.png", "1 3 up dn 0 2", "RLUDFB", "gl"),
        ("lake_{}.png", "2 4 top bottom 1 3", "RLUDFB", "gl"),
        ("bay_{}.png", "RT LT TOP BOTTOM FT BK", "FBUDRL", "quake"),
        ("space_{}.png", "right1 left2 top3 bottom4 front5 back6", "RLUDFB", "gl"),
        ("{} fog.png", "+X_east -X_west +Y_top -Y_bottom +Z_north -Z_south", "RLUDFB", "gl"),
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


@pytest.mark.parametrize(
    "words",
    ["est ovest sopra sotto nord sud", "右 左 上 下 前 后", "a b c d e f", "11 12 13 14 15 16"],
)
def test_faces_named_in_any_language_are_found_from_one(tmp_path, words):
    names = ("quay_{}.png", "zoo_{}.png")
    sets = [write_set(tmp_path, name, words, seed=seed) for seed, name in enumerate(names)]
    write(tmp_path / "quay_preview.png", faces(32)["F"])
    for seed, paths in enumerate(sets):
        assert error(skysmith.load(paths[3]), seed, any_heading=True) < RIGHT
    outcomes = skysmith.convert([tmp_path], tmp_path / "out", layout="latlong")
    assert sum(bool(one.written) for one in outcomes) >= 2 and len(outcomes) == 3


def test_namesakes_may_have_smaller_poles(tmp_path):
    paths = write_set(tmp_path, "cielo_{}.png", "est ovest sopra sotto nord sud")
    write(paths[2], faces(32)["U"])
    assert error(skysmith.load(paths[0]), any_heading=True) < RIGHT


@pytest.mark.parametrize("is_damaged", [False, True])
def test_six_balls_named_alike_stay_six_skies(tmp_path, is_damaged):
    for number, word in enumerate(["clay", "gold", "jade", "lead", "rust", "zinc"]):
        (pixels,) = stored("mirror_ball", 128, number % 3)
        is_disc = np.hypot(*np.indices((128, 128)) - 63.5) < 64
        last = write(tmp_path / f"ball_{word}.png", pixels * is_disc[..., None])
    if is_damaged:
        last.write_bytes(last.read_bytes()[:900])
    assert skysmith.detect(tmp_path / "ball_gold.png").layout == "mirror_ball"
    assert len(skysmith.convert([tmp_path], tmp_path / "out", size=8)) == 6


def test_two_missing_faces_are_named(tmp_path):
    paths = write_set(tmp_path, "Dusk_{}.png", "rt lf up dn ft bk")
    paths[2].unlink()
    paths[3].unlink()
    with pytest.raises(SkysmithError, match=r"Dusk_rt\.png.*lacks Dusk_up\.png, Dusk_dn\.png"):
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


@pytest.mark.parametrize("absent", range(6))
def test_a_missing_face_is_filled_from_its_neighbours(tmp_path, absent):
    paths = write_set(tmp_path, "Dusk_{}.png", "px nx py ny pz nz")
    paths[absent].unlink()
    with pytest.warns(SkysmithWarning, match=rf"{paths[absent].name} is missing"):
        sky = skysmith.load(paths[absent - 1])
    made, true = sky.faces[absent].astype(int), list(faces().values())
    assert all(np.array_equal(sky.faces[n], true[n]) for n in range(6) if n != absent)
    for rim in (np.s_[[0, -1]], np.s_[:, [0, -1]]):
        assert abs(made[rim] - true[absent][rim]).mean() < 5
    assert abs(np.diff(made[16:48, 16:48], axis=1)).max() < 10


def test_faces_with_any_extension(tmp_path):
    paths = write_set(tmp_path, "sky512_{}.png", "rt lf up dn ft bk", "FBUDRL")
    for suffix in (".tex", ".bin"):
        paths = [path.rename(path.with_suffix(suffix)) for path in paths]
        assert error(skysmith.load(paths[4])) < RIGHT


@pytest.mark.parametrize("pattern", ["{}/0.png", "Sky.{0}/{0}.png"])
def test_a_folder_for_each_face(tmp_path, pattern):
    words = "right left top bottom front back"
    for word in words.split():
        (tmp_path / pattern.format(word)).parent.mkdir()
    paths = write_set(tmp_path, pattern, words)
    for choice in (paths[2], paths, tmp_path):
        assert error(skysmith.load(choice)) < RIGHT
    for number, inputs in enumerate((paths, [tmp_path])):
        (outcome,) = skysmith.convert(inputs, tmp_path / f"out{number}", layout="latlong")
        assert error(skysmith.load(outcome.written)) < RIGHT


def test_a_material_leads_to_its_textures(tmp_path):
    (folder := tmp_path / "materials" / "skybox").mkdir(parents=True)
    (other := tmp_path / "materials" / "Art").mkdir()
    for word, face in zip(("rt", "lf", "up", "dn", "ft", "bk"), "FBUDRL", strict=True):
        (other / f"Tex{ord(face)}.vtf").write_bytes(vtf_bytes(faces()[face].tobytes(), 64, 64, 2))
        (folder / f"dusk{word}.vmt").write_text(
            f'"sky" {{\n// "$basetexture" "old"\n$BaseTextureTransform "scale 1 1"\n'
            f'"$baseTexture" "art\\tex{ord(face)}"\n}}'
        )
    assert error(skysmith.load(folder / "duskup.vmt")) == error(skysmith.load(folder)) < RIGHT
    (other / "Tex85.vtf").unlink()
    with pytest.raises(SkysmithError, match=r"duskup\.vmt needs art.tex85\.vtf"):
        skysmith.load(folder / "duskrt.vmt")


@pytest.mark.parametrize("seed", range(10))
def test_weak_seams_never_overrule_names(tmp_path, seed):
    random = np.random.default_rng(seed)
    cells = random.choice([0, 255], (6, 1, 1, 3)).astype(np.uint8).repeat(32, 1).repeat(32, 2)
    cells[:, 12:20, 8:24] = 128
    for word, cell in zip(("px", "nx", "py", "ny", "pz", "nz"), cells, strict=True):
        path = write(tmp_path / f"{word}.png", cell)
    assert np.array_equal(skysmith.load(path).faces, cells)


@pytest.mark.parametrize("words", ["1 2 3 4 5 6", "px nx py ny pz nz"])
def test_a_cube_with_z_up_is_stood_upright(tmp_path, words):
    for word, face, turn in zip(words.split(), "FBRLUD", (1, 3, 2, 0, 1, 1), strict=True):
        path = write(tmp_path / f"sky_{word}.png", np.rot90(faces()[face], turn))
    assert error(skysmith.load(path), any_heading=True) < RIGHT


def test_poles_swapped_against_their_names_are_repaired_but_not_surely(tmp_path):
    path = write_set(tmp_path, "{}.png", "px nx py ny pz nz", "RLDUFB")[0]
    with pytest.warns(SkysmithWarning, match="unsure"):
        assert error(skysmith.load(path)) < RIGHT


@pytest.mark.parametrize("count", [4, 6])
@pytest.mark.parametrize(
    ("suffix", "layout"),
    [("dds", None), ("ktx2", None), ("env", None), ("png", "mirror_ball"), ("hdr", "octahedral")],
)
def test_files_that_say_they_are_skies_are_no_faces(tmp_path, count, suffix, layout):
    for word in ["north", "south", "east", "west", "top", "bottom"][:count]:
        (path,) = painted("cube", 16).save(tmp_path / f"hall_{word}.{suffix}", layout)
    assert skysmith.detect(path).spec.layout == (layout or "cubemap")
    outcomes = skysmith.convert(tmp_path, tmp_path / "out/{name}.exr", layout="latlong")
    assert [len(one.written) for one in outcomes] == [1] * count


def test_six_crosses_named_by_direction_are_six_skies(tmp_path):
    for seed, word in enumerate(["north", "south", "east", "west", "top", "bottom"]):
        path = write(tmp_path / f"hall_{word}.png", sheet(".U../LFRB/.D..", seed=seed))
    assert error(skysmith.load(path), seed) < 0.012
    assert len(skysmith.convert(tmp_path, tmp_path / "out")) == 6


@pytest.mark.parametrize("odd", ["sky_a_preview", "sky_thumb"])
@pytest.mark.parametrize("absent", range(6))
def test_a_sixth_file_under_another_name_is_a_face_only_if_it_joins(tmp_path, absent, odd):
    words, six = ["px", "nx", "py", "ny", "pz", "nz"], list(faces().values())
    for place in set(range(6)) - {absent}:
        write(tmp_path / f"sky_{words[place]}.png", six[place])
    write(tmp_path / f"{odd}.png", stored("latlong", 64)[0][:, ::2])
    with pytest.warns(SkysmithWarning, match=f"sky_{words[absent]}.png is missing"):
        filled = skysmith.load(tmp_path / f"sky_{words[absent - 1]}.png")
        for given in (tmp_path, sorted(tmp_path.iterdir())):
            assert np.array_equal(skysmith.load(given).faces, filled.faces)
    write(tmp_path / f"{odd}.png", six[absent])
    assert np.array_equal(skysmith.load(tmp_path).faces, six)


def test_folders_of_skies_list_their_parent_once(tmp_path, monkeypatch):
    for number in range(20):
        painted("latlong", 4).save(tmp_path / f"lib/place {number}/sky {number}.exr")
    folders, listed, iterdir = list((tmp_path / "lib").iterdir()), [], Path.iterdir
    monkeypatch.setattr(Path, "iterdir", lambda path: listed.append(path) or iterdir(path))
    assert len(discovery.skies_among(folders)) == 20
    assert listed.count(tmp_path / "lib") == 1
