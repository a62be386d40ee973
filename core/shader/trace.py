"""Runs NumPy code on symbols, which gives the steps for shader nodes to take.

Each step's operation is named as Blender's Math node names it, except INPUT and MIX.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

OPERATIONS = {
    np.add: "ADD",
    np.subtract: "SUBTRACT",
    np.multiply: "MULTIPLY",
    np.true_divide: "DIVIDE",
    np.absolute: "ABSOLUTE",
    np.sqrt: "SQRT",
    np.exp: "EXPONENT",
    np.power: "POWER",
    np.minimum: "MINIMUM",
    np.maximum: "MAXIMUM",
    np.less: "LESS_THAN",
    np.greater: "GREATER_THAN",
    np.floor: "FLOOR",
    np.remainder: "FLOORED_MODULO",
    np.sin: "SINE",
    np.cos: "COSINE",
    np.tan: "TANGENT",
    np.arctan2: "ARCTAN2",
}


class Symbol(np.lib.mixins.NDArrayOperatorsMixin):
    """The result of one step. Asking for a step twice gives the same symbol."""

    def __init__(
        self, operation: str, operands: tuple[Any, ...], known: dict[Any, "Symbol"]
    ) -> None:
        self.operation, self.operands, self._known = operation, operands, known

    def __array_ufunc__(self, function: np.ufunc, _method: str, *operands: Any) -> "Symbol":
        if function is np.negative:
            return self._step("MULTIPLY", self, -1)
        if function is np.add:
            for product, other in (operands, operands[::-1]):
                if isinstance(product, Symbol) and product.operation == "MULTIPLY":
                    return self._step("MULTIPLY_ADD", *product.operands, other)
        return self._step(OPERATIONS[function], *operands)

    def __array_function__(self, function: Any, _types: Any, operands: Any, _keywords: Any) -> Any:
        if function is not np.where:
            return NotImplemented
        condition, if_true, if_false = operands
        return self._step("MIX", condition, if_false, if_true)

    def __bool__(self) -> bool:
        raise TypeError("Shader nodes cannot branch: use np.where.")

    def _step(self, operation: str, *operands: Any) -> "Symbol":
        key = operation, *((id(one),) if isinstance(one, Symbol) else one for one in operands)
        return self._known.setdefault(key, Symbol(operation, operands, self._known))


def evaluate(
    function: Callable[..., Sequence[Any]],
    inputs: Sequence[Any],
    perform: Callable[..., Any],
) -> list[Any]:
    """`function` of `inputs`, with `perform(operation, *operands)` taking each step once."""
    known: dict[Any, Symbol] = {}
    symbols = [Symbol("INPUT", (), known) for _ in inputs]
    values = {id(symbol): value for symbol, value in zip(symbols, inputs, strict=True)}

    def value_of(result: Any) -> Any:
        if not isinstance(result, Symbol):
            return result
        if id(result) not in values:
            values[id(result)] = perform(result.operation, *map(value_of, result.operands))
        return values[id(result)]

    return [value_of(result) for result in function(*symbols)]
