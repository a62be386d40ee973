"""Skies whose picture is in the alpha, such as white clouds or stars on nothing."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..arrays import Array, as_bits, copy_channels, peak, quantize
from ..formats.color import encode, white_level
from ..formats.image import Image
from ..layouts import LAYOUTS, LayoutSpec
from ..layouts.cells import cells_of
from ..projections import texels
from ..sphere_map import SphereMap

SAMPLES = 192
DAY, NIGHT = (0.11, 0.27, 0.62), (0, 0, 0)
"""The backgrounds, in linear light."""


def show_over_background(images: Sequence[Image]) -> bool:
    """Where ignoring alpha would leave a blank or blotches, composite. Say if that was so."""
    if all(image.alpha is None for image in images):
        return False
    color, alpha = (np.concatenate(parts) for parts in zip(*map(_samples, images), strict=True))
    if not _is_the_picture(color, alpha):
        return False
    is_stars = alpha.mean() < 0.04 and np.average(color.max(axis=1), weights=alpha) > 0.3
    light = np.array([[NIGHT if is_stars else DAY]], np.float32)
    for image in images:
        if image.alpha is not None:
            # Games blend the stored numbers, and the art was made for that.
            background = encode(light, "linear", image.pixels.dtype).astype(np.float32)
            shown = (image.pixels - background) * coverage(image.alpha) + background
            image.under_alpha, image.is_as_stored = image.pixels, False
            image.pixels = quantize(shown, image.pixels.dtype)
    return True


def alpha_images(images: Sequence[Image], spec: LayoutSpec) -> list[Image] | None:
    """Each image's alpha as a grey picture. None if all is opaque, or all clear and so unused."""
    alphas = [image.alpha for image in images if image.alpha is not None]
    if len(alphas) == len(images):
        cells = cells_of(alphas, LAYOUTS[spec.layout], spec.crop, grid=spec.grid)
        alphas = [cells[cell] for cell, _ in spec.arrangement]
    if all(coverage(_lowest(one)) == 1 for one in alphas) or not any(map(peak, alphas)):
        return None
    planes = (
        np.ones((*one.pixels.shape[:2], 1), np.float32) if one.alpha is None else one.alpha
        for one in images
    )
    return [Image(_grey(plane), "linear") for plane in planes]


def _grey(alpha: Array) -> Array:
    """Three like channels, from 0 to white and in the type that the alpha has."""
    if alpha.dtype.kind == "f":
        one, infinity = as_bits(np.array([1, np.inf], alpha.dtype))
        bits = as_bits(alpha)
        alpha = np.where(bits > infinity, 0, bits.clip(0, one)).view(alpha.dtype)
    grey = np.empty((*alpha.shape[:2], 3), alpha.dtype)
    copy_channels(alpha, (0, 0, 0), grey)
    return grey


def _lowest(alpha: Array) -> Array:
    """The lowest value, or if any is negative, one of those."""
    distinct = alpha if any(alpha.strides[:2]) else alpha[:1, :1]
    return as_bits(distinct).min(keepdims=True).view(alpha.dtype)


def own_colors(images: Sequence[Image]) -> list[Image] | None:
    """The images as their files have them, if they are now shown over a background."""
    if all(one.under_alpha is None for one in images):
        return None
    return [
        one if one.under_alpha is None else replace(one, pixels=one.under_alpha) for one in images
    ]


def is_opaque(alpha: SphereMap) -> bool:
    """A disc's corners do not count, nor its soft rim."""
    faces = [face[..., :1] for face in alpha.faces]
    if alpha.projection.is_disc:
        s, t = texels.centres(alpha.shape[1], np.float32), texels.centres(alpha.size, np.float32)
        inside = alpha.projection.covers(s, t[:, None], margin=-0.02)
        faces = [face[inside][None] for face in faces if inside.any()]
    return all(coverage(_lowest(face)) > 0.998 for face in faces)


def coverage(alpha: Array) -> Array:
    return np.nan_to_num(alpha / np.float32(white_level(alpha.dtype))).clip(0, 1)


def _samples(image: Image) -> tuple[Array, Array]:
    rows, columns = (np.arange(SAMPLES) * count // SAMPLES for count in image.pixels.shape[:2])
    color = image.pixels[rows[:, None], columns].reshape(-1, 3)
    color = color / np.float32(white_level(color.dtype))
    if image.alpha is None:
        return color, np.ones(len(color), np.float32)
    return color.clip(0, 1), coverage(image.alpha[rows[:, None], columns]).ravel()


def _is_the_picture(color: Array, alpha: Array) -> bool:
    is_hidden, is_soft = alpha < 0.002, (alpha > 0.02) & (alpha < 0.98)
    if np.percentile(alpha, 2) > 0.1 or alpha.max() < 0.2:
        return False
    mean = np.average(color, axis=0, weights=alpha)
    variety = np.average(abs(color - mean).mean(axis=1), weights=alpha)
    # A cut-out, such as a cross or a ball, has hard edges and its picture in the colour.
    is_layer = is_soft.sum() > 0.3 * (~is_hidden).sum()
    shore = (alpha[1:] + alpha[:-1])[is_hidden[1:] != is_hidden[:-1]]
    fades_out = is_hidden.mean() > 0.05 and np.percentile(shore, 75) < 0.3
    has_nothing_under = fades_out and color[is_hidden].std(axis=0).max() < 0.02
    return bool(variety < (0.04 if is_layer else 0.004) or (is_layer and has_nothing_under))
