import numpy as np
import pytest

from skysmith import PROJECTIONS
from skysmith.core.shader import trace
from skysmith.core.shader.textures import TEXTURES
from support.skies import awkward_directions, random_directions

FUNCTIONS = {name: function for function, name in trace.OPERATIONS.items()}
FUNCTIONS |= {
    "MIX": lambda factor, a, b: a * (1 - factor) + b * factor,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
}


def as_a_node_would(operation, *operands):
    """In float32, with no booleans, and with both arms of a selection mixed in."""
    return FUNCTIONS[operation](*(np.asarray(one, np.float32) for one in operands)).astype(
        np.float32
    )


@pytest.mark.parametrize("name", [name for name in TEXTURES if name in PROJECTIONS])
def test_the_steps_find_the_same_points(name):
    directions = np.concatenate([random_directions(5000), awkward_directions()])
    face, s, t = trace.evaluate(PROJECTIONS[name].to_face, list(directions.T), as_a_node_would)
    back = PROJECTIONS[name].direction(np.asarray(face, int), s, t)
    assert abs(np.stack(back, axis=-1) - directions).max() < 1e-5


def test_a_branch_is_refused():
    with pytest.raises(TypeError, match=r"np\.where"):
        trace.evaluate(lambda x: [x if x > 0 else -x], [1], as_a_node_would)
