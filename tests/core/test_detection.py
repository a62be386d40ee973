import shutil
import subprocess

import numpy as np
import pytest

import skysmith
from skysmith import SkysmithError
from skysmith.core.formats.color import encode
from skysmith.core.orientation import ORIENTATIONS
from skysmith.core.projections import texels
from support.containers import dds_bytes
from support.files import GL, arranged, error, faces, sheet, stored, write
from support.skies import landscape, painted, smooth

RIGHT = 0.012
OCTAHEDRA = ("octahedral", "octahedral_equal_area")
SHEETS = {
    ".U../LFRB/.D..": "cross_horizontal",
    "..U./BLFR/..D.": "cross_horizontal",
    ".U./LFR/.D./.b.": "cross_vertical",
    ".U./LFR/.D./.B.": "cross_vertical",
    "RLUDFB": "strip_horizontal",
    "FRBLUD": "strip_horizontal",
    "RLUDFB..": "strip_horizontal",
    "RLUDFBRLUDFB....": "strip_horizontal",
    "R/L/U/D/F/B": "strip_vertical",
    "RLU/DFB": "grid_3x2",
    "DUB/LFR": "grid_3x2",
    "RLU/DFB/RLU/DFB": "grid_3x2",
    "RL/UD/FB": "grid_2x3",
    "LR/UD/FB": "grid_2x3",
}


@pytest.mark.parametrize(("rows", "layout"), SHEETS.items())
def test_sheets_of_faces(tmp_path, rows, layout):
    path = write(tmp_path / "a.png", sheet(rows))
    found = skysmith.detect(path)
    assert (found.layout, found.projection) == (layout, "cube")
    assert found.confidence > 0.5 and found.reasons
    assert error(skysmith.load(path)) < RIGHT


@pytest.mark.parametrize(
    "name",
    [
        "latlong",
        "mirror_ball",
        "angular",
        "healpix",
        "rhombic_dodecahedron",
        "dual_paraboloid",
        "dual_fisheye",
    ],
)
def test_other_maps(tmp_path, name):
    projection = skysmith.PROJECTIONS[name]
    size = round(64 * projection.relative_size)
    s, t = texels.centres(size * projection.aspect), texels.centres(size)[:, None]
    cells = [face * projection.covers(s, t)[..., None] for face in stored(name, size)]
    path = write(
        tmp_path / "a.png",
        np.vstack([np.hstack(cells[n : n + 4]) for n in range(0, len(cells), 4)]),
    )
    assert skysmith.detect(path).layout == name
    assert error(skysmith.load(path)) < RIGHT


@pytest.mark.parametrize(
    ("kinds", "has_ground"),
    [
        (OCTAHEDRA, True),
        (OCTAHEDRA[::-1], True),
        (OCTAHEDRA[::-1], False),
        pytest.param(
            OCTAHEDRA, False, marks=pytest.mark.xfail(strict=True, reason="clouds alone mislead it")
        ),
    ],
)
def test_an_octahedral_map_is_told_from_its_other_kind(tmp_path, kinds, has_ground):
    def sky(directions):
        return landscape(directions) * (has_ground | (directions[..., 2:] > 0))

    pixels = encode(painted(kinds[0], 160, sky).faces[0], "linear", np.uint8)
    found = skysmith.detect(write(tmp_path / "a.png", pixels))
    assert (found.layout, found.alternatives[0].layout) == kinds


def half_sphere(name, seed):
    s = texels.centres(256)
    return stored(name, 256, seed)[0] * skysmith.PROJECTIONS[name].covers(s, s[:, None])[..., None]


@pytest.mark.parametrize("name", ["fisheye", "dome"])
@pytest.mark.parametrize("seed", range(3))
def test_a_half_sphere_is_among_the_sidebars_choices_and_its_name_decides(tmp_path, name, seed):
    found = skysmith.detect(write(tmp_path / "a.png", half_sphere(name, seed)))
    assert name in [reading.layout for reading in (found, *found.alternatives[:2])]
    assert skysmith.detect(write(tmp_path / f"{name}.png", half_sphere(name, seed))).layout == name


@pytest.mark.parametrize("seed", range(3))
def test_a_fisheye_lens_in_exif_speaks_for_a_fisheye(tmp_path, seed):
    photo = np.pad(half_sphere("fisheye", seed), ((12, 12), (80, 80), (0, 0)))
    lens = {"Exif:LensModel": "8mm", "Exif:FocalLength": 8.0}
    plain, slr, phone = (
        skysmith.detect(write(tmp_path / "a.jpg", photo, **tags))
        for tags in ({}, lens, lens | {"Exif:FocalLengthIn35mmFilm": 26})
    )
    assert (slr.layout, slr.is_sure) == ("fisheye", True)
    assert phone.confidence == plain.confidence < slr.confidence


@pytest.mark.parametrize("rows", [slice(0, 128), slice(64, 192)], ids=["upper half", "band"])
def test_a_wide_panorama_keeps_its_horizon(tmp_path, rows):
    (whole,) = stored("latlong", 256)
    path = write(tmp_path / "a.png", whole[rows])
    assert np.array_equal(skysmith.load(path).faces[0][rows], whole[rows])
    assert skysmith.load(path, layout="latlong").shape == (128, 512)


def test_a_stretched_lat_long_is_still_whole(tmp_path):
    pixels = stored("latlong", 128)[0][::2].repeat(3, axis=0).repeat(2, axis=1)
    assert error(skysmith.load(write(tmp_path / "a.png", pixels))) < RIGHT


@pytest.mark.parametrize("width", [1, 16, 200])
def test_a_gradient_of_any_shape_that_is_called_a_sky(tmp_path, width):
    column = np.linspace((20, 60, 200), (240, 200, 180), 256).astype(np.uint8)
    pixels = column[:, None].repeat(width, axis=1)
    with pytest.warns(skysmith.SkysmithWarning, match="unsure"):
        sky = skysmith.load(write(tmp_path / "Sky ramp.png", pixels))
    assert np.array_equal(sky.faces[0], pixels)
    assert np.allclose(sky.convert("cube", 9).faces[2][4, 4], (0.007, 0.045, 0.578), atol=0.01)
    with pytest.raises(SkysmithError, match="not look like"):
        skysmith.load(write(tmp_path / "button.png", pixels))


@pytest.mark.parametrize("height", [4, 6])
@pytest.mark.parametrize("seed", range(8))
def test_a_lat_long_of_a_few_pixels_is_no_grid_and_no_atlas(tmp_path, height, seed):
    turn = np.linalg.qr(np.random.default_rng(seed).normal(size=(3, 3)))[0]
    pixels = painted("latlong", height, lambda d: smooth(d @ turn)).faces[0]
    assert np.array_equal(skysmith.load(write(tmp_path / "a.exr", pixels)).faces[0], pixels)


def test_a_tiling_texture_is_refused(tmp_path):
    noise = np.fft.fft2(np.random.default_rng(0).normal(size=(256, 256)))
    waves = np.fft.fftfreq(256)
    tile = np.fft.ifft2(noise * np.exp(-(waves**2 + waves[:, None] ** 2) * 1000)).real
    path = write(tmp_path / "moss.png", (128 + 30 * tile / tile.std()).astype(np.uint8))
    with pytest.raises(SkysmithError, match="not look like"):
        skysmith.load(path)


@pytest.mark.parametrize("seed", range(12))
def test_shuffled_and_turned_faces_are_repaired(tmp_path, seed):
    random = np.random.default_rng(seed)
    cells = [
        np.rot90(faces(seed=seed % 3)[name], random.integers(4))
        for name in random.permutation(list(GL))
    ]
    path = write(tmp_path / "a.png", np.hstack(cells))
    assert error(skysmith.load(path), seed % 3, any_heading=True) < RIGHT


@pytest.mark.parametrize("turn", ORIENTATIONS[1:])
@pytest.mark.parametrize("face", "FD")
def test_one_bad_face_is_repaired_without_moving_the_rest(tmp_path, face, turn):
    cells = faces() | {face: turn.apply(faces()[face])}
    assert error(skysmith.load(write(tmp_path / "a.png", np.hstack(list(cells.values()))))) < RIGHT


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="the core's own run installs ffmpeg")
@pytest.mark.parametrize(
    ("output", "layout", "mirror"),
    [
        ("c3x2", "grid_3x2", 1),
        ("c1x6", "strip_vertical", 1),
        ("eac", "grid_3x2", 1),
        ("eac:w=640:h=360", "grid_3x2", 1),
        ("c3x2:out_forder=fdlbur:out_frot=102310", "grid_3x2", 1),
        ("ball:w=400:h=400", "mirror_ball", -1),
        ("fisheye:h_fov=360:v_fov=360:w=400:h=400", "angular", 1),
    ],
)
def test_layouts_cut_by_ffmpeg(tmp_path, output, layout, mirror):
    source, path = write(tmp_path / "in.png", stored("latlong", 256)[0]), tmp_path / "x.png"
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", source, "-vf", f"v360=e:{output}", path], check=True
    )
    assert skysmith.detect(path).layout == layout
    # A ball has its own heading, and ffmpeg's is not a reflection as a real one is.
    has_heading = "forder" not in output and mirror == 1
    assert error(skysmith.load(path), any_heading=not has_heading, mirror=mirror) < RIGHT


@pytest.mark.parametrize("shape", [(300, 300), (300, 400), (400, 300), (200, 300), (225, 400)])
def test_a_photograph_is_refused_until_a_layout_is_named(tmp_path, shape):
    right, down = np.meshgrid(*(np.arange(n) / 400 - n / 800 for n in shape[::-1]))
    rays = np.stack([np.ones_like(right), -right, -down], axis=-1)
    light = landscape(rays / np.linalg.norm(rays, axis=-1, keepdims=True)).astype(np.float32)
    path = write(tmp_path / "holiday.jpg", encode(light, "linear", np.uint8))
    with pytest.raises(SkysmithError, match=r"holiday\.jpg.*not look like an environment"):
        skysmith.load(path)
    assert skysmith.load(path, layout="latlong").shape == shape


def test_a_tie_takes_the_convention_and_says_so(tmp_path):
    colours = np.random.default_rng(0).integers(256, size=(1, 6, 3), dtype=np.uint8)
    found = skysmith.detect(write(tmp_path / "a.png", colours.repeat(16, 0).repeat(16, 1)))
    assert (found.convention, found.faces) == ("gl", None)
    assert "conventional" in found.reasons[-1]
    assert found.alternatives


def test_each_alternative_loads_by_its_options(tmp_path):
    path = write(tmp_path / "a.png", sheet("RLUDFB"))
    for other in skysmith.detect(path).alternatives:
        assert skysmith.detect(path, **other.options) == other


def test_text_in_an_unused_cell_and_sizes_that_do_not_divide(tmp_path):
    pixels = sheet(".U../LFRB/.D..")
    pixels[5:20, 140:250] = 255
    rows, columns = np.arange(190) * 192 // 190, np.arange(255) * 256 // 255
    assert error(skysmith.load(write(tmp_path / "a.png", pixels[rows][:, columns]))) < RIGHT


@pytest.mark.parametrize("axis", [0, 1])
def test_stereo_lat_longs_give_one_eye(tmp_path, axis):
    (eye,) = stored("latlong", 128)
    path = write(tmp_path / "a.png", np.concatenate([eye, np.roll(eye, 1, axis=1)], axis))
    assert np.array_equal(skysmith.load(path).faces[0], eye)


def test_a_name_tells_maps_with_equal_seams_apart(tmp_path):
    path = write(tmp_path / "Dusk IsoCube.png", np.hstack(stored("isocube", 64)))
    assert skysmith.detect(path).projection == "isocube"
    assert error(skysmith.load(path)) < RIGHT


def test_overrides(tmp_path):
    path = write(tmp_path / "a.png", sheet("RLUDFB"))
    assert error(skysmith.load(path, mirror=True), mirror=-1) < RIGHT
    swapped = skysmith.load(path, faces="l r u1 d f bm")
    assert np.array_equal(swapped.faces[0], faces()["L"])
    assert np.array_equal(swapped.faces[2], np.rot90(faces()["U"], -1))
    assert np.array_equal(swapped.faces[5], faces()["B"][:, ::-1])
    photo = np.pad(stored("mirror_ball", 200)[0], ((100, 100), (300, 300), (0, 0)), "reflect")
    ball = write(tmp_path / "ball.png", photo)
    assert error(skysmith.load(ball, layout="mirror_ball", crop=(0.375, 0.25, 0.625, 0.75))) < RIGHT


@pytest.mark.parametrize(
    "overrides",
    [
        {"layout": "crosss"},
        {"faces": "R L U D F F"},
        {"faces": "R L U"},
        {"crop": (0.5, 0, 0.2, 1)},
        {"layout": "strip_horizontal", "projection": "healpix"},
        {"colorspace": "rgbm"},
    ],
)
def test_bad_overrides_are_refused(tmp_path, overrides):
    with pytest.raises(SkysmithError):
        skysmith.load(write(tmp_path / "a.png", sheet("RLUDFB")), **overrides)


@pytest.mark.parametrize("seed", range(25))
def test_any_small_picture_loads_in_a_layout_that_it_has_room_for(tmp_path, seed):
    random = np.random.default_rng(seed)
    shape = np.multiply(
        [(1, 1), (1, 2), (3, 4), (6, 1), (2, 3), (1, 8)][seed % 6], random.integers(1, 4)
    )
    pixels = random.uniform(size=(*shape, 3)) * random.choice([0, 1, 1e30, -1])
    path = write(tmp_path / "a.exr", pixels.astype(np.float32))
    # The fewest rows and columns that give each cell a pixel. Only detection may refuse otherwise.
    least = {"latlong": (1, 1), "cross_vertical": (4, 3), "mirror_ball": (1, 1), "grid_3x2": (2, 3)}
    least |= {"healpix": (3, 4), "dual_fisheye": (1, 2), "cylindrical": (1, 1), "vr180": (1, 2)}
    for layout, fewest in least.items():
        if (shape < fewest).any():
            with pytest.raises(SkysmithError, match="too small"):
                skysmith.load(path, layout=layout)
        else:
            assert np.isfinite(skysmith.load(path, layout=layout).convert("cube", 4).linear()).all()
    try:
        assert np.isfinite(skysmith.load(path).convert("cube", 4).linear()).all()
    except SkysmithError as refusal:
        assert "not look like" in str(refusal)


@pytest.mark.parametrize("up", range(4))
@pytest.mark.parametrize("down", range(4))
def test_a_cross_with_its_poles_in_any_column(tmp_path, up, down):
    pixels = sheet("..../LFRB/....")
    pixels[:64, 64 * up :][:, :64] = np.rot90(faces()["U"], 1 - up)
    pixels[128:, 64 * down :][:, :64] = np.rot90(faces()["D"], down - 1)
    assert error(skysmith.load(write(tmp_path / "a.png", pixels)), any_heading=True) < RIGHT


@pytest.mark.parametrize("seed", range(8))
def test_a_cross_with_margins_and_uneven_cells(tmp_path, seed):
    random, color = np.random.default_rng(seed), [(255, 255, 255), (255, 0, 255)][seed % 2]
    rows = ".U../LFRB/.D.." if seed < 6 else ".U./LFR/.D./.b."
    pixels = arranged(stored("cube", 128), rows, color)
    if seed % 3:  # The arms are thicker than the rest.
        axis = int(seed >= 6)
        lines = np.r_[:128, np.linspace(128, 255, 140).round(), 256 : pixels.shape[axis]]
        pixels = pixels.take(lines.astype(int), axis)
    top, left, bottom, right = random.integers(0, 50, 4)
    framed = np.full(np.add(pixels.shape, (top + bottom, left + right, 0)), color, np.uint8)
    framed[top:, left:][: len(pixels), : pixels.shape[1]] = pixels
    sky = skysmith.load(write(tmp_path / "a.png", framed))
    assert error(sky) < RIGHT and not (np.array(sky.faces) == color).all(axis=-1).any()


@pytest.mark.parametrize("padding", [5, 9, 16])
def test_padding_round_a_cross_is_not_taken_for_uneven_cells(tmp_path, padding):
    clean = sheet(".U../LFRB/.D..", 128)
    padded = clean
    for _ in range(padding):
        for shift in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            beside = np.pad(padded, ((1, 1), (1, 1), (0, 0)))
            beside = np.roll(beside, shift, axis=(0, 1))[1:-1, 1:-1]
            padded = np.where(padded.any(axis=2, keepdims=True), padded, beside)
    sky = skysmith.load(write(tmp_path / "a.png", padded))
    assert np.array_equal(sky.faces, stored("cube", 128))


def test_a_ball_that_is_called_a_probe_too_is_judged_by_its_pixels(tmp_path):
    path = write(tmp_path / "ball_probe.png", stored("mirror_ball", 192)[0])
    assert skysmith.detect(path).spec.layout == "mirror_ball"


def test_a_ball_with_a_margin_and_a_matcap(tmp_path):
    path = write(
        tmp_path / "a.png", np.pad(half_sphere("mirror_ball", 0), ((9, 30), (50, 70), (0, 0)))
    )
    assert error(skysmith.load(path)) < 0.02
    right, down = np.meshgrid(*[2 * texels.centres(256) - 1] * 2)
    ahead = np.sqrt(np.maximum(1 - right**2 - down**2, 0))
    lit = np.maximum(0.7 * ahead - 0.5 * right - 0.5 * down, 0)[..., None]
    clay = np.where(ahead[..., None] > 0, (0.1 + 0.7 * lit) * (0.8, 0.5, 0.4) + 0.3 * lit**40, 1)
    path = write(tmp_path / "b.png", encode(clay.astype(np.float32), "linear", np.uint8))
    assert skysmith.detect(path).layout == "mirror_ball"


@pytest.mark.parametrize(
    ("rows", "layout"), [("", "latlong"), (".U../LFRB/.D..", "cross_horizontal")]
)
def test_sparse_stars(tmp_path, rows, layout):
    stars = np.zeros((6, 512, 512, 3), np.uint8)
    stars[tuple(np.random.default_rng(0).integers((6, 512, 512), size=(3000, 3)).T)] = 230
    pixels = (
        arranged(stars, rows)
        if rows
        else skysmith.Environment("cube", stars).convert("latlong").faces[0]
    )
    found = skysmith.detect(write(tmp_path / "a.png", pixels))
    assert (found.layout, found.faces, found.span) == (layout, None, (0, 0, 1, 1))


@pytest.mark.parametrize("order", [1, -1])
def test_the_top_level_of_a_mip_atlas(tmp_path, order):
    levels = [np.tile(stored("latlong", 128 >> n)[0], (1, 2**n, 1)) for n in range(6)]
    pixels = np.vstack([*levels, np.zeros((4, 256, 3), np.uint8)][::order])
    assert np.array_equal(skysmith.load(write(tmp_path / "a.png", pixels)).faces[0], levels[0])


def test_a_shape_of_two_to_one_proves_nothing(tmp_path):
    right, down = np.meshgrid(np.linspace(-0.7, 0.7, 512), np.linspace(-0.35, 0.35, 256))
    rays = np.stack([np.ones_like(right), -right, -down], axis=-1)
    light = landscape(rays / np.linalg.norm(rays, axis=-1, keepdims=True)).astype(np.float32)
    with pytest.raises(SkysmithError, match="not look like"):
        skysmith.load(write(tmp_path / "holiday.jpg", encode(light, "linear", np.uint8)))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("width", [512, 576])
def test_two_eyes_squeezed_into_a_video_frame(tmp_path, axis, width):
    (eye,) = stored("latlong", 256)
    pair = np.concatenate([eye, np.roll(eye, 2, axis=1)], axis)
    rows, columns = (
        texels.centres(new) * old for new, old in zip((288, width), pair.shape[:2], strict=True)
    )
    path = write(tmp_path / "a.png", pair[rows.astype(int)][:, columns.astype(int)])
    assert error(skysmith.load(path)) < 0.02


@pytest.mark.parametrize("above", [0, 32, 64])
def test_a_cross_on_a_square_canvas(tmp_path, above):
    pixels = np.pad(sheet(".U../LFRB/.D.."), ((above, 64 - above), (0, 0), (0, 0)))
    assert error(skysmith.load(write(tmp_path / "a.png", pixels))) < RIGHT


@pytest.mark.parametrize("is_stretched", [False, True])
def test_a_cross_on_a_square_whose_ground_is_as_black_as_its_filler(tmp_path, is_stretched):
    pixels = sheet(".U../LFRB/....")
    pixels[96:] = 0
    rows = np.arange(256) * 3 // 4
    square = pixels[rows] if is_stretched else np.pad(pixels, ((0, 64), (0, 0), (0, 0)))
    sky = skysmith.load(write(tmp_path / "a.png", square))
    upward = np.array([[1, 0.3, 0.5], [-0.4, 1, 0.6], [0.1, 0.2, 1], [-1, -0.5, 0.4]])
    truth = landscape(upward / np.linalg.norm(upward, axis=1, keepdims=True))
    assert abs(sky.sample(upward) - truth).max() < 0.05


@pytest.mark.parametrize("seed", range(6))
def test_a_blurred_cubemap_is_surely_what_its_container_says(tmp_path, seed):
    slopes = np.random.default_rng(seed).normal(0, 0.15, (3, 3))
    sky = painted("cube", 32, lambda directions: 0.5 + directions @ slopes)
    data = np.pad(sky.linear(), ((0, 0), (0, 0), (0, 0), (0, 1)), constant_values=1).tobytes()
    (tmp_path / "a.dds").write_bytes(dds_bytes(data, 32, 32, dxgi=2, misc=4))
    found = skysmith.detect(tmp_path / "a.dds")
    assert (found.convention, found.faces, found.is_sure) == ("gl", None, True)


def test_readings_that_give_one_picture_do_not_share_out_its_confidence(tmp_path):
    def haze(directions):
        height = directions[..., 2:]
        clear = (0.2, 0.4, 0.8) + 0.5 * np.exp(-5 * abs(height)) + 0.02 * directions[..., :1]
        return np.where(height > 0, clear, 0.1)

    cells = encode(painted("cube", 64, haze).linear(), "linear", np.uint8)
    found = skysmith.detect(write(tmp_path / "sky.png", arranged(cells, "RL/UD/FB")))
    assert (found.layout, found.faces, found.is_sure) == ("grid_2x3", None, True)


@pytest.mark.parametrize("seed", range(4))
def test_a_floor_that_joins_nothing_does_not_stop_a_repair(tmp_path, seed):
    cells = faces(seed=seed % 3) | {"D": np.full((64, 64, 3), 255, np.uint8)}
    order = np.random.default_rng(seed).permutation(list(GL))
    sky = skysmith.load(write(tmp_path / "sky.png", np.hstack([cells[name] for name in order])))
    assert any(np.array_equal(np.rot90(sky.faces[2], turn), cells["U"]) for turn in range(4))


@pytest.mark.parametrize("suffix", ["hdr", "jpg"])
@pytest.mark.parametrize("seed", range(3))
def test_a_place_that_looks_the_same_both_ways_is_no_stereo_pair(tmp_path, suffix, seed):
    def street(directions):
        ahead, aside, up = np.moveaxis(directions, -1, 0)
        return landscape(np.stack([abs(ahead + 0.03), abs(aside - 0.02), up], axis=-1), seed)

    light = painted("latlong", 256, street).faces[0]
    pixels = light if suffix == "hdr" else encode(light, "linear", np.uint8)
    found = skysmith.detect(write(tmp_path / f"a.{suffix}", pixels))
    assert (found.layout, found.crop, found.span) == ("latlong", (0, 0, 1, 1), (0, 0, 1, 1))


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_sphere_seen_looking_up(tmp_path, seed):
    across, down = np.meshgrid(*[2 * texels.centres(320) - 1] * 2)
    radius, bearing = np.hypot(across, down), np.arctan2(-across, down)
    flat = np.sin(np.pi * radius)
    rays = np.stack([flat * np.cos(bearing), flat * np.sin(bearing), np.cos(np.pi * radius)], -1)
    light = np.where(radius[..., None] < 1, landscape(rays, seed), 1).astype(np.float32)
    path = write(tmp_path / "a.png", encode(light, "linear", np.uint8))
    assert skysmith.detect(path).label == "Dome, 360°"
    assert error(skysmith.load(path), seed) < RIGHT


@pytest.mark.parametrize("share", [0, 0.5, 1])
@pytest.mark.parametrize("rows", [".U../LFRB/.D..", ".U./LFR/.D./.b.", "RLU/DFB"])
def test_a_sheet_between_white_bars_on_a_square(tmp_path, rows, share):
    pixels = sheet(rows)
    spare = max(pixels.shape) - np.array(pixels.shape[:2])
    bars = [(round(one * share), round(one * (1 - share))) for one in spare]
    path = write(tmp_path / "a.png", np.pad(pixels, [*bars, (0, 0)], constant_values=255))
    assert error(skysmith.load(path)) < RIGHT
