"""Cuts skies into every layout, in about the shares that public repositories have them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from math import pi

import damage
import numpy as np
from camera import Camera
from numpy.random import Generator

from skysmith import PROJECTIONS, Environment
from skysmith.core import projections
from skysmith.core.arrays import Array
from skysmith.core.detection import arrangements
from skysmith.core.layouts import LAYOUTS, WHOLE, Arrangement, Layout, LayoutSpec, Placement
from skysmith.core.orientation import Orientation, rotation_matrix
from skysmith.core.projections import cylinder, texels
from skysmith.core.resample import fit


@dataclass
class Example:
    row: str
    """Its line in the table."""
    pictures: list[Array]
    truth: LayoutSpec | None
    expected: str = "gl"
    """For six files: the convention that their names suggest."""
    is_named: bool = False
    missing: int | None = None


def _latlong_spec(**fields: tuple) -> LayoutSpec:
    return LayoutSpec("latlong", projection="latlong", **fields)


def latlong(camera: Camera) -> Example:
    random = camera.random
    aspect = random.choice(
        [2, 1, 16 / 9, 1.5, 2.05, 3, 4], p=(0.91, 0.015, 0.02, 0.005, 0.02, 0.027, 0.003)
    )
    pixels = camera.latlong(
        random.choice([32, 64, 128, 256, 384], p=(0.04, 0.06, 0.15, 0.35, 0.4)), aspect
    )
    if camera.chance(0.06):
        pixels = damage.blurred(pixels, random.choice([4, 8]))
    if camera.chance(0.07):  # Stitched, painted or generated without regard for the seam.
        pixels = damage.stretched(
            pixels[:, : -random.integers(1, len(pixels) // 12)], *pixels.shape[:2]
        )
    if camera.chance(0.08):
        pixels = (pixels * np.linspace(random.uniform(0.8, 1), 1, pixels.shape[1])[:, None]).astype(
            "u1"
        )
    if camera.chance(0.05):
        pixels[:, -1] = pixels[-1] = damage.filler(random)
    if camera.chance(0.07):
        damage.sign(random, pixels[-len(pixels) // 5 :])
    return Example("Lat-long", [pixels], _latlong_spec())


def upper_part(camera: Camera) -> Example:
    aspect = camera.random.choice([4, 2, 3, 3.5, 2.6], p=(0.45, 0.3, 0.09, 0.08, 0.08))
    span = (0, 0, 1, 0.5 if aspect == 2 else 2 / aspect)
    # A little haze is often left below the horizon, to hide behind the terrain.
    below = camera.random.uniform(0, 0.06) * (span[3] == 0.5 and camera.chance(0.5))
    pixels = camera.latlong(round(640 / aspect), aspect, (0, 0, 1, span[3] + below))
    return Example("Upper part", [pixels], _latlong_spec(span=span))


def band(camera: Camera, aspect: float = 0) -> Example:
    aspect = aspect or camera.random.choice([3, 4, 4, 6, 8, camera.random.uniform(2.4, 10)])
    span = (0, 0.5 - 1 / aspect, 1, 0.5 + 1 / aspect)
    return Example(
        "Band", [camera.latlong(round(720 / aspect), aspect, span)], _latlong_spec(span=span)
    )


def cylindrical(camera: Camera) -> Example:
    aspect = camera.random.choice([pi, *camera.random.uniform(2.3, 5.4, 3)])
    heights = cylinder.height(np.array(cylinder.span(aspect)[1])) * (
        1 - 2 * texels.centres(round(720 / aspect))
    )
    pixels = camera.panorama(0.5 - np.arctan(heights) / pi, 720)
    return Example("Cylindrical", [pixels], LayoutSpec("cylindrical", projection="latlong"))


def _other_eye(random: Generator, eye: Array) -> Array:
    shift = random.uniform(0, 0.015) * eye.shape[1] * texels.centres(len(eye)) + random.integers(3)
    columns = (np.arange(eye.shape[1]) + shift[:, None]).astype(int) % eye.shape[1]
    return np.take_along_axis(eye, columns[..., None], axis=1)


def stereo(camera: Camera) -> Example:
    eye, is_wide = camera.latlong(224), camera.chance(0.3)
    pixels = np.concatenate([eye, _other_eye(camera.random, eye)], axis=int(is_wide))
    if camera.chance(0.4):  # Squeezed into a video's frame.
        pixels = damage.stretched(pixels, 288, camera.random.choice([512, 576]))
    crop = (0, 0, 0.5, 1) if is_wide else (0, 0, 1, 0.5)
    return Example("Stereo pair, VR180, mip atlas", [pixels], _latlong_spec(crop=crop))


def vr180(camera: Camera) -> Example:
    camera.is_hall = False  # Each half of one would wrap round, as real eyes do not.
    truth, eye = (
        LayoutSpec("vr180", projection="latlong"),
        camera.latlong(320, 1, (0.25, 0, 0.75, 1)),
    )
    if camera.chance(0.25):
        s = texels.centres(320)
        eye = (
            camera.faces(PROJECTIONS["fisheye"], 320)[0]
            * PROJECTIONS["fisheye"].covers(s, s[:, None])[..., None]
        )
        truth = LayoutSpec("fisheye", projection="fisheye", crop=(0, 0, 0.5, 1))
    pixels = np.hstack([eye, _other_eye(camera.random, eye)])
    if truth.layout == "vr180" and camera.chance(0.2):
        pixels = damage.stretched(pixels, 288, 512)
    return Example("Stereo pair, VR180, mip atlas", [pixels], truth)


def mip_atlas(camera: Camera) -> Example:
    top, style = camera.latlong(192), camera.random.integers(4)
    rest = np.zeros((96, 384, 3) if style == 0 else (192, 384, 3), np.uint8)
    row = 0
    for level in range(1, 2 if style == 0 else 6):
        mip = fit(damage.blurred(top, camera.random.choice([1, 4])), (192 >> level, 384 >> level))
        rest[row : row + len(mip), : None if style == 2 else mip.shape[1]] = np.tile(
            mip, (1, 2**level if style == 2 else 1, 1)
        )
        row += len(mip)
    share = 192 / (192 + len(rest))
    if camera.chance(0.3):
        bands = [rest[:96], rest[96:][::-1]][::-1]
        pixels, crop = np.vstack([*bands, top]), (0, 1 - share, 1, 1)
    else:
        pixels, crop = np.vstack([top, rest]), (0, 0, 1, share)
    return Example("Stereo pair, VR180, mip atlas", [pixels], _latlong_spec(crop=crop))


def _through_a_lens(camera: Camera, name: str, size: int) -> Array:
    """Hand-held, squeezed towards the rim as real lenses are, and darker there."""
    random, s = camera.random, texels.centres(size) - 0.5
    radius = np.minimum(2 * np.hypot(s, s[:, None]), 1) + 1e-6
    pull = 1 + random.uniform(0, 0.7) * (np.arcsin(0.8 * radius) / np.arcsin(0.8) / radius - 1)
    lens = projections.find(name, random.uniform(165, 215))
    rays = lens.direction(0, 0.5 + s * pull, 0.5 + s[:, None] * pull)
    shade = 1 - random.uniform(0, 0.6) * radius**4
    shade *= np.clip((1.005 - radius) * random.uniform(25, 200), 0, 1)
    tilt = random.choice([2, 6, 12]) if name == "fisheye" else 2
    return (camera.see(*rays, tilt) * shade[..., None]).astype(np.uint8)


def disc(name: str, camera: Camera, fov: float | None = None) -> Example:
    random, size = camera.random, camera.random.choice([128, 256, 400, 400])
    projection, crop = projections.find(name, fov or random.choice([180, 180, 190, 170])), WHOLE
    is_lens = name in projections.LENSES and not fov and camera.chance(0.55)
    if is_lens:
        pixels = _through_a_lens(camera, name, size)
    else:
        (pixels,) = camera.faces(projection, size, random.choice([0, 0, 4]))
    if name == "mirror_ball" and camera.chance(0.15):
        pixels = damage.blurred(pixels, random.choice([4, 12]))
    s, color = texels.centres(size), damage.filler(random) * (not is_lens and name != "fisheye")
    outside = ~projection.covers(s, s[:, None])
    if name == "mirror_ball" and camera.chance(0.2):  # A photograph, with the room behind the ball.
        pixels[outside] = camera.see(s - 0.5, np.ones(1) * 1.5, 0.5 - s[:, None])[outside]
    elif name == "angular" and camera.chance(0.15):  # ffmpeg's formula goes on past the rim.
        x, y = np.meshgrid(2 * s - 1, 2 * s - 1)
        angle = np.hypot(x, y) * pi
        pixels = camera.see(
            np.cos(angle), -x * np.sinc(angle / pi) * pi, -y * np.sinc(angle / pi) * pi
        )
    elif projection.is_disc and camera.chance(0.95):
        pixels[outside] = color
        if camera.chance(0.1):
            damage.sign(random, pixels[-size // 8 :, : size // 4])
        if camera.chance(0.6 if is_lens else 0.12):
            pixels, crop = damage.framed(random, pixels, color, random.choice([0.04, 0.2]))
    row = "Octahedral" if name.startswith("oct") else projection.label
    return Example(row, [pixels], LayoutSpec(name, projection=name, fov=fov, crop=crop))


def dual_fisheye(camera: Camera) -> Example:
    random, size = camera.random, 320
    is_camera = camera.chance(0.75 if camera.has_horizon else 0.1)
    fov = random.uniform(186, 210) if is_camera else random.choice([180, 180, 190])
    is_globe = not is_camera and camera.chance(0.35)
    fov = 180 if is_globe else fov
    turn = random.choice([0, 90, 270, 180], p=(0.55, 0.2, 0.2, 0.05)) * is_camera
    slop, halves = is_camera * random.uniform(0.3, 1), []
    radius = random.uniform(0.92, 1.04) if is_camera else 1
    tilt = rotation_matrix(0, *random.normal(0, 5 * slop, 2))
    for side in (1, -1):
        x, y = np.meshgrid(*(2 * texels.centres(size) - 1 + random.normal(0, 0.015 * slop, (2, 1))))
        reach = np.hypot(x, y) / radius
        angle, bearing = reach * np.radians(fov / 2), np.arctan2(y, x) - np.radians(side * turn)
        angle = np.arcsin(np.minimum(reach, 1)) if is_globe else angle
        rays = np.stack(
            [
                side * np.cos(angle),
                -side * np.sin(angle) * np.cos(bearing),
                -np.sin(angle) * np.sin(bearing),
            ]
        )
        # The lenses are neither quite opposite nor in one place.
        rays = np.tensordot(tilt @ rotation_matrix(*random.normal(0, 0.5 * slop, 3)), rays, 1)
        fade = np.clip((1 - reach) * (random.uniform(25, 90) if is_camera else 1e4), 0, 1)
        seen = camera.see(*rays) * fade[..., None] * (1 - 0.15 * slop * random.uniform())
        halves.append(np.minimum(seen + slop * random.uniform(0, 10), 255).astype(np.uint8))
    pixels = np.concatenate(halves, axis=int(camera.chance(0.95)))
    if len(pixels) == size and camera.chance(0.3):
        pixels = np.pad(
            pixels, (random.permutation([(0, 40), (0, 40), (20, 20)])[0], (0, 0), (0, 0))
        )
    truth = LayoutSpec(
        "dual_fisheye", projection="dual_fisheye", fov=fov, lenses=(0, 0, 0, turn, is_globe)
    )
    return Example("Dual fisheye", [pixels], truth)


def other_map(name: str, camera: Camera) -> Example:
    projection = PROJECTIONS[name]
    faces = camera.faces(projection, camera.random.choice([128, 256]) if projection.is_disc else 80)
    s = texels.centres(len(faces[0]))
    faces *= projection.covers(s, s[:, None])[..., None]
    pixels = np.vstack([np.hstack(faces[n : n + 4]) for n in range(0, len(faces), 4)])
    row = projection.label if projection.is_disc else "HEALPix, dodecahedron"
    return Example(row, [pixels], LayoutSpec(name, projection=name))


def _arrangement(
    camera: Camera, layout: Layout, expected: str, is_named: bool
) -> tuple[Arrangement, bool]:
    """How somebody stored the faces, and whether no convention does so."""
    random, usual = camera.random, layout.arrangement(expected)
    known = arrangements.known(layout, expected)
    shares = np.array([62 + 40 * is_named, 14, 4.5, 6, 2, 3, 1.5, 3, 1.5], float)
    if layout.name == "cubemap":  # The format fixes the order, and tools write it.
        shares[1:] *= (0.1, 1, 0.1, 0.5, 0.3, 0.1, 0.1, 0.1)
    if camera.is_blurred:  # Nobody cuts these by hand.
        shares[1:] *= 0.3
    if not camera.has_horizon:
        shares[1:] *= (0.15 if is_named else 0.4, 0, 0.15, 0, 0.5, 0, 0, 0)
    if layout.cells:
        shares[2:] *= (0, 0.5, 0, 0, 0.5, 0, 0)
    style, places = random.choice(len(shares), p=shares / shares.sum()), list(usual)
    if style == 0:
        return usual, False
    if style == 1:
        others = [*list(known)[1:] * 6, *arrangements.nets(layout)]
        at_home = [
            one for one in others if known.get(one) in ("optifine", "py360convert", "upright_back")
        ]
        # Sheets seldom take an order that is known only from separate files.
        others += at_home * (1 if layout.name == "faces" else 6)
        return others[random.integers(len(others))], False
    if style == 2:
        return layout.arrangement("unreal"), False
    if style == 3:
        for face in (2, 3):
            places[face] = Placement(usual[face].cell, Orientation(random.integers(4)))
    elif style == 4:
        places[2:4] = places[3], places[2]
    elif style == 5:
        flip = Orientation(2, bool(random.integers(3)))
        places = [Placement(cell, turn.then(flip)) for cell, turn in usual]
        if not flip.mirrored and camera.chance(0.7):  # RenderMan's rule turns only the sides.
            places[2:4] = usual[2:4]
    elif style == 6:
        face = random.integers(6)
        places[face] = Placement(
            usual[face].cell, Orientation(random.integers(4), camera.chance(0.4))
        )
    else:
        cells = random.permutation([cell for cell, _ in usual]).tolist()
        places = [
            Placement(cell, Orientation(int(random.integers(4)) * (style == 8))) for cell in cells
        ]
    return tuple(
        Placement(cell, Orientation(int(turn[0]), bool(turn[1]))) for cell, turn in places
    ), True


def cube(name: str, camera: Camera) -> Example:
    random, layout = camera.random, LAYOUTS[name]
    is_video = name == "grid_3x2" and camera.has_horizon and camera.chance(0.25)
    is_named = name == "cubemap" or (name == "faces" and camera.chance(0.7))
    expected = (
        random.choice(["gl", "gl", "quake", "unity"]) if name == "faces" and is_named else "gl"
    )
    expected = "youtube" if is_video else str(expected)
    size = random.choice([16, 64, 128, 160], p=(0.04, 0.2, 0.5, 0.26))
    if name == "cubemap" and camera.chance(0.25):
        camera.blur()
    faces = camera.faces(PROJECTIONS["eac" if is_video else "cube"], size)
    if camera.chance(0.1):  # Each face was exposed or painted by itself.
        faces = (faces * random.uniform(0.85, 1, (6, 1, 1, 1))).astype(np.uint8)
    if camera.chance(0.1):
        faces[3] = damage.filler(random) // 2
        damage.sign(random, faces[3, : size // random.choice([1, size])])
    if camera.has_horizon and name == "faces" and camera.chance(0.08):
        # Poles that were retouched, or taken from another sky.
        for pole in (2, 3)[: random.integers(1, 3)]:
            faces[pole] = faces[pole, ::-1] * random.uniform(0.6, 1, 3)
    if camera.chance(0.06) and size > 16:
        faces = np.array([damage.stretched(face[2:-2, 2:-2], size, size) for face in faces])
    places, is_odd = _arrangement(camera, layout, expected, is_named)
    cells = np.empty((layout.columns * layout.rows, size, size, 3), np.uint8)
    cells[:] = color = damage.filler(random)
    is_painted = camera.chance(0.14)
    if is_painted:
        cells[:] = [damage.blurred(faces[2 + (n >= len(cells) / 2)], 8) for n in range(len(cells))]
    if camera.chance(0.2):
        damage.sign(random, cells[random.integers(len(cells))])
    for face, (cell, orientation) in zip(faces, places, strict=True):
        cells[cell] = orientation.apply(face)
    truth = LayoutSpec(name, faces=layout.describe(places))
    row = "Faces swapped or turned" if is_odd else "Cross" if layout.cells else "Row, column, grid"
    if name in ("faces", "cubemap"):
        missing = places[3].cell if name == "faces" and camera.chance(0.08) else None
        pictures = list(cells) if name == "faces" else [np.vstack(cells)]
        return Example(
            row if is_odd else "Six files, cubemap", pictures, truth, expected, is_named, missing
        )
    pixels = np.vstack([np.hstack(one) for one in np.split(cells, layout.rows)])
    if is_painted and places == layout.arrangement("gl") and name == "cross_horizontal":
        # Padded outwards from the sides, so that mips do not bleed.
        smear = np.pad(pixels[size:-size], ((size, size), (0, 0), (0, 0)), "edge")
        smear[:, size : 2 * size] = pixels[:, size : 2 * size]
        pixels = smear if camera.chance(0.6) else pixels
    if is_video and camera.chance(0.7):
        pixels = damage.stretched(
            pixels, len(pixels), round(len(pixels) * random.choice([16 / 9, 2]))
        )
    elif layout.cells and not is_painted and size > 16 and camera.chance(0.25):
        if camera.chance(0.3):
            pixels = damage.stretched(pixels, 4 * size, 4 * size)
        elif camera.chance(0.3):
            bars = color if camera.chance(0.6) else damage.filler(random)
            pixels, crop = damage.squared(random, pixels, bars)
            truth = replace(truth, crop=crop)
        else:
            pixels, crop = damage.framed(random, pixels, color, random.choice([0.05, 0.17]))
            truth = replace(truth, crop=crop)
    elif name == "strip_horizontal" and camera.chance(0.25):
        pixels, truth = (
            np.pad(pixels, ((0, 0), (0, 2 * size), (0, 0))),
            replace(truth, crop=(0, 0, 0.75, 1)),
        )
    elif name == "grid_3x2" and camera.chance(0.06):
        pixels, truth = np.vstack([pixels, pixels]), replace(truth, crop=(0, 0, 1, 0.5))
    elif name == "grid_3x2" and camera.chance(0.06):
        pixels, crop = damage.squared(random, pixels, color)
        truth = replace(truth, crop=crop)
    return Example(row, [pixels], truth)


def photograph(camera: Camera) -> Example:
    """An ordinary view of the same scene, which is no map."""
    aspect = camera.random.choice([1, 1, 4 / 3, 1.5, 16 / 9, 2, 2, 3, 0.75])
    reach = camera.random.uniform(0.4, 1.1)
    x, y = np.meshgrid(np.linspace(-1, 1, round(300 * aspect)), np.linspace(-1, 1, 300) / aspect)
    return Example("", [camera.see(np.ones(1), -reach * x, -reach * y, tilt=10)], None)


Cutter = Callable[[Camera], Example]
ANY_SPHERE: dict[Cutter, float] = {
    latlong: 20,
    partial(cube, "cross_horizontal"): 9,
    partial(cube, "cross_vertical"): 3.5,
    partial(cube, "strip_horizontal"): 3.5,
    partial(cube, "strip_vertical"): 2.5,
    partial(cube, "grid_3x2"): 4,
    partial(cube, "grid_2x3"): 1.5,
    partial(cube, "faces"): 11,
    partial(cube, "cubemap"): 4,
}
CHARTS = ANY_SPHERE | {
    dual_fisheye: 5,
    partial(disc, "mirror_ball"): 2,
    partial(disc, "angular"): 2,
}
SCENES = CHARTS | {
    upper_part: 4,
    band: 2.2,
    cylindrical: 2.2,
    stereo: 2.2,
    vr180: 1.5,
    mip_atlas: 1.5,
    partial(disc, "mirror_ball"): 5,
    partial(disc, "angular"): 3,
    partial(disc, "fisheye"): 3,
    partial(disc, "dome"): 2,
    partial(disc, "dome", fov=360): 1,
    partial(disc, "octahedral"): 2.5,
    partial(disc, "octahedral_equal_area"): 2,
    partial(other_map, "dual_paraboloid"): 1.3,
    partial(other_map, "healpix"): 0.6,
    partial(other_map, "rhombic_dodecahedron"): 0.6,
    photograph: 6,
}


CLOUDS = {
    latlong: 3,
    upper_part: 6,
    partial(disc, "dome"): 3,
    partial(disc, "dome", fov=360): 0.5,
    photograph: 1,
}


def _by_one_of(cutters: dict[Cutter, float], camera: Camera) -> Example:
    shares = np.array(list(cutters.values()))
    return list(cutters)[camera.random.choice(len(shares), p=shares / shares.sum())](camera)


def of_sphere(random: Generator, sky: Environment, kind: str) -> Example:
    cutters = {"sky": SCENES, "globe": ANY_SPHERE, "chart": CHARTS}[kind]
    return _by_one_of(cutters, Camera(random, sky, kind))


def of_clouds(random: Generator, sky: Environment) -> Example:
    camera = Camera(random, sky, "sky")
    camera.is_hall = False
    return _by_one_of(CLOUDS, camera)


def of_band(random: Generator, sky: Environment) -> Example:
    """Bands of every shape that a cylinder has, or the shape alone would tell the two apart."""
    return band(Camera(random, sky, "sky"), random.choice([pi, *random.uniform(2.3, 5.4, 5)]))


def of_square(random: Generator, sky: Environment) -> Example:
    """More of the maps that are hardest to tell apart, often with no ground."""
    camera = Camera(random, sky, "sky")
    camera.floor = 0 if camera.chance(0.2) else camera.floor
    names = ("mirror_ball", "angular", "octahedral", "octahedral_equal_area", "fisheye", "dome")
    return disc(str(random.choice(names, p=(0.3, 0.2, 0.22, 0.16, 0.06, 0.06))), camera)


def of_matcap(random: Generator, pixels: Array) -> Example:
    s, crop = texels.centres(len(pixels)), WHOLE
    pixels = damage.stretched(pixels, len(s), len(s))
    if random.integers(2):
        color = damage.filler(random)
        pixels[~PROJECTIONS["mirror_ball"].covers(s, s[:, None])] = color
        if random.integers(3) == 0:
            pixels, crop = damage.framed(random, pixels, color, 0.04)
    return Example(
        "Matcap", [pixels], LayoutSpec("mirror_ball", projection="mirror_ball", crop=crop)
    )
