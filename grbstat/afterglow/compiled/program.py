"""A chain of functions over fixed arrays, run in one call of compiled code.

Calling a numba function from Python costs as much as a hundred points of a model. So each part of
a likelihood is a `Step`, and a `Program` calls them one after another through their addresses.
Models then combine freely, and nothing is compiled for the combination.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from itertools import groupby
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import is_jitted
from numpy.typing import NDArray

from grbstat.afterglow.compiled.fastmath import compiled
from grbstat.afterglow.compiled.lanes import intrinsic
from grbstat.arrays import Floats

Integers = NDArray[np.int64]
_NOTHING = np.empty(0)


class Step:
    """A function, and the C-contiguous arrays that it reads and writes at every run.

    It returns nothing, or a term of ln L; −inf ends the run. A compiled function must not raise,
    since nothing could catch it. Any other Python function may be a step too.
    """

    def __init__(self, function: Callable[..., float | None], *arrays: NDArray[Any]) -> None:
        self.function, self.arrays = function, arrays

    def __call__(self) -> float:
        return self.function(*self.arrays) or 0.0


def gather(
    source: Floats, places: Iterable[int], target: Floats | None = None
) -> tuple[Step, Floats]:
    """Return a step that copies these places of `source`, and the array that it fills."""
    indices = np.fromiter(places, np.int64)
    target = np.empty(len(indices)) if target is None else target
    return Step(_gather, source, indices, target), target


@compiled
def _gather(source: Floats, indices: Integers, target: Floats) -> None:
    for i in range(len(indices)):
        target[i] = source[indices[i]]


class Program:
    """Steps that follow from the array `given`. One thread may use it at a time.

    Compiled steps run without the interpreter's lock, so threads that each have a program of
    their own share the cores.
    """

    def __init__(self, given: Floats, steps: Iterable[Step]) -> None:
        self.given, self.steps = given, list(steps)
        self.is_compiled = all(is_jitted(step.function) for step in self.steps)

    @cached_property
    def code(self) -> Integers:
        """What `run` takes: the compiled steps' addresses. It is valid while this object lives."""
        return _link(self.steps)

    @cached_property
    def _runs(self) -> list[Step]:
        runs: list[Step] = []
        for is_compiled, group in groupby(self.steps, lambda step: is_jitted(step.function)):
            steps = list(group)
            runs += [Step(run, _link(steps))] if is_compiled else steps
        return runs

    def __call__(self, values: Floats) -> float:
        """Run on these contiguous `values`, and return the sum of the steps' terms."""
        if self.is_compiled:
            return run_on(self.code, values, self.given)
        if values.shape != self.given.shape:
            raise ValueError(_WRONG_LENGTH)
        self.given[:] = values
        total = 0.0
        for step in self._runs:
            total += step()
            if not -math.inf < total < math.inf:
                return -math.inf
        return total

    def map(self, rows: Floats, wanted: Floats = _NOTHING) -> tuple[Floats, Floats]:
        """Run on each row. Return the sums, and what `wanted` held after each run."""
        rows = np.ascontiguousarray(rows, dtype=float)
        totals, kept = np.empty(len(rows)), np.empty((len(rows), len(wanted)))
        if self.is_compiled:
            _run_rows(self.code, rows, self.given, totals, wanted, kept)
        else:
            for i, row in enumerate(rows):
                totals[i], kept[i] = self(row), wanted
        return totals, kept


_WRONG_LENGTH = "Expected one number for each of the parameters' names"


def _link(steps: Iterable[Step]) -> Integers:
    """Lay out each step: its length, its function's address, and each array's address and shape."""
    code: list[int] = []
    for step in steps:
        if not all(array.flags.c_contiguous for array in step.arrays):
            raise ValueError(f"{step.function.__name__} was given an array that is not contiguous.")
        kinds = tuple((array.dtype.name, array.ndim) for array in step.arrays)
        layout = [n for array in step.arrays for n in (array.ctypes.data, *array.shape)]
        code += [2 + len(layout), _entry(step.function, kinds).address, *layout]
    return np.array(code, dtype=np.int64)


@cache
def _entry(function: Any, kinds: tuple[tuple[str, int], ...]) -> Any:
    """Return a C function that calls `function` on the arrays which its one argument describes."""
    arguments, start = [], 0
    for dtype, ndim in kinds:
        shape = "".join(f"layout[{start + 1 + axis}], " for axis in range(ndim))
        arguments.append(f"carray(pointer(layout[{start}]), ({shape}), np.{dtype})")
        start += 1 + ndim
    name = "_".join([function.__name__, *(f"{np.dtype(kind).char}{n}" for kind, n in kinds)])
    source = f"def {name}(layout): return term(function({', '.join(arguments)}))"
    scope = {"__name__": function.__module__, "function": function, "np": np}
    scope |= {"carray": numba.carray, "pointer": _pointer, "term": _term}
    # Under the name of the function's own file, numba's cache renews the two together.
    exec(compile(source, function.py_func.__code__.co_filename, "exec"), scope)
    return numba.cfunc(types.float64(types.CPointer(types.int64)), cache=True)(scope[name])


@intrinsic
def _pointer(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))

    return types.voidptr(types.int64), generate


@intrinsic
def _term(typing_context: Any, result: Any) -> Any:
    """Return what a step returned, or 0 for nothing."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return ir.DoubleType()(0.0) if result == types.none else arguments[0]

    return types.float64(result), generate


@intrinsic
def _call(typing_context: Any, address: Any, layout: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.IntType(64).as_pointer()])
        function = builder.inttoptr(arguments[0], kind.as_pointer())
        return builder.call(function, [builder.inttoptr(arguments[1], kind.args[0])])

    return types.float64(types.int64, types.int64), generate


@numba.njit(cache=True)
def run(code: Integers) -> float:
    """Run linked steps. NaN, as from a covariance that rounding left singular, counts as −inf."""
    total, start = 0.0, 0
    while start < len(code):
        total += _call(code[start + 1], np.int64(code.ctypes.data) + 8 * (start + 2))
        if not -math.inf < total < math.inf:
            return -math.inf
        start += code[start]
    return total


@numba.njit(cache=True)
def run_on(code: Integers, values: Floats, given: Floats) -> float:
    """Copy `values` to the array that the steps follow from, and run them."""
    if len(values) != len(given):
        raise ValueError(_WRONG_LENGTH)
    for i in range(len(given)):
        given[i] = values[i]
    return run(code)


@numba.njit(cache=True, nogil=True)
def _run_rows(
    code: Integers, rows: Floats, given: Floats, totals: Floats, wanted: Floats, kept: Floats
) -> None:
    for i in range(len(rows)):
        totals[i] = run_on(code, rows[i], given)
        for j in range(len(wanted)):
            kept[i, j] = wanted[j]
