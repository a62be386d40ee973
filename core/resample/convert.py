"""From one map to another, a tile at a time, with each tile's plan shared by its mirror images."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from math import ceil

import numpy as np

from .. import parallel
from ..arrays import Array, copy_channels
from ..formats.color import to_linear
from ..orientation import Orientation
from ..projections import Projection, texels
from ..projections.edge_centred import edge_centred
from . import highlights
from .lookup import Mirror
from .plan import COARSE, Tile, block_sums, plan_for
from .resize import resize
from .source import Grid, Source

SHRINKING = 1.2
"""With this many source texels across a target texel, one sample a texel would alias."""


class Conversion:
    """A source made ready for one target. `render` then makes any of the target's faces."""

    def __init__(
        self, source: Source, colorspace: str, target: Projection, size: int, rotation: Array
    ) -> None:
        """`rotation` is a matrix that takes the source's directions to the target's."""
        self.shape = texels.shape_of(target, size)
        detail = source.shape[0] / source.projection.relative_size
        ratio = detail / (size / target.relative_size)
        # Nearest texels keep pixel art's own colours, so nothing is averaged or spread.
        ratio = min(ratio, 1) if source.is_nearest else ratio
        # Texels that two faces both hold have no solid angle of their own to move light by.
        is_plain = source.is_nearest or source.projection.is_edge_centred or target.is_edge_centred
        bright = None if is_plain else highlights.find(source, colorspace, ratio)
        self.extra = bright and highlights.splat(bright, source, rotation, target, self.shape)

        # At the same detail, texels are blended as they are stored, as graphics cards blend them.
        self.colorspace, samples = colorspace, 1
        if bright or ratio > SHRINKING:
            self.colorspace, ceiling = "linear", bright.ceiling if bright else None
            source = replace(source, decode=partial(_light, colorspace=colorspace, ceiling=ceiling))
        if ratio > SHRINKING:
            factor = max(min(round(ratio / 2), int(detail // COARSE)), 1)
            source = _reduced(source, factor) if factor > 1 else source
            samples = max(ceil(ratio / factor - 0.05), 2)
        self.source, self.dtype = source, source.dtype
        self.plan = plan_for(source.grid, Grid(target, self.shape), rotation, samples)
        self.mirrors = {
            index: Mirror(matrix, [turn.apply(source.views[view]) for view, turn in moves])
            for (index, matrix), moves in zip(
                self.plan.matrices.items(), self.plan.source_moves.values(), strict=True
            )
        }

    def folds_into(self, target: Projection) -> bool:
        """Whether a further conversion may start from this one's source, which blurs only once.

        It may where either only moves texels off or onto the edges, and no light is averaged.
        """
        if self.source.decode or self.plan.samples > 1:
            return False
        if target.is_edge_centred:
            return True
        is_recentring = self.source.projection == edge_centred(*self.plan.target)
        return is_recentring and not highlights.find(self.source, self.colorspace, 1)

    def render(self, faces: Mapping[int, Orientation], rows: slice) -> dict[int, Array]:
        """Rows of some faces, once each is turned. `rows` is one of `plan.bands`."""
        shape = rows.stop - rows.start, self.shape[1], 3
        bands = {face: np.empty(shape, self.dtype) for face in faces}
        blocks: dict[Tile, Array] = {}
        for face, turn in faces.items():
            blocks |= self._blocks(face, turn, rows, bands[face])
        tiles = [tile for tile, images in self.plan.images.items() if images.keys() & blocks.keys()]
        parallel.parallel_map("Resampling", partial(self._render_images, blocks), tiles)
        for face, turn in faces.items():
            self._add_highlights(face, turn, rows, bands[face])
        return bands

    def _blocks(self, face: int, turn: Orientation, rows: slice, band: Array) -> dict[Tile, Array]:
        """An upright view of the band for each tile in it. The cuts are the same in any turn."""
        down, across = self.plan.row_cuts, self.plan.column_cuts
        tiles = turn.apply(np.moveaxis(np.indices((len(down), len(across))), 0, -1))
        return {
            Tile(face, *tile): turn.undo(band[cut.start - rows.start : cut.stop - rows.start, part])
            for cut, line in zip(down, tiles, strict=True)
            if rows.start <= cut.start < rows.stop
            for part, tile in zip(across, line.tolist(), strict=True)
        }

    def _render_images(self, blocks: Mapping[Tile, Array], tile: Tile) -> None:
        """Fill the blocks of those of a tile's mirror images that are wanted."""
        plan, n = self.plan, self.plan.samples
        images = {image: move for image, move in plan.images[tile].items() if image in blocks}
        lookup = plan.lookup(tile, is_last=len(images) == len(plan.images[tile]))
        found = lookup.read(self.source, [self.mirrors[index] for index, _ in images.values()])
        weights = plan.weights(tile) if n > 1 else 1
        for (image, (_, orientation)), colors in zip(images.items(), found, strict=True):
            block = orientation.apply(blocks[image])
            samples = colors.reshape(len(block) * n, -1, 4)
            if n > 1:
                samples *= weights
            copy_channels(block_sums(samples, n), (0, 1, 2), block)

    def _add_highlights(self, face: int, turn: Orientation, rows: slice, band: Array) -> None:
        if not self.extra:
            return
        *upright, radiance = (part[self.extra[0] == face] for part in self.extra[1:])
        down, across = (
            turn.undo(np.broadcast_to(indices, self.shape))[tuple(upright)]
            for indices in np.indices(self.shape, sparse=True)
        )
        here = (down >= rows.start) & (down < rows.stop)
        band[down[here] - rows.start, across[here]] += radiance[here]


def _light(pixels: Array, colorspace: str, ceiling: float | None) -> Array:
    if ceiling is not None:
        pixels = np.minimum(pixels.astype(np.float32, copy=False), np.float32(ceiling))
    return to_linear(pixels, colorspace)


def _reduced(source: Source, factor: int) -> Source:
    """The source in linear light with fewer texels, so that a few samples cover a target texel."""
    height, width = source.shape
    sectors = source.projection.sectors
    shape = ceil(height / factor), ceil(width / factor / sectors) * sectors
    shrink = partial(resize, shape=shape, decode=source.decoded)
    return Source(source.projection, parallel.parallel_map("Shrinking", shrink, source.faces))
