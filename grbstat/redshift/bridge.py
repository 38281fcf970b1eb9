"""Calls into the R package, through rpy2. Only plain Python values come back.

This uses rpy2's low-level interface alone, which has no converter to lose between threads and
does not touch the conversions that a user's own rpy2 code has set.
"""

from __future__ import annotations

import importlib.util
import os
import re
import shutil
import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grbstat.errors import InputError, MissingDependencyError, RunError

_LOCK = threading.RLock()  # R has one thread
_INTEGER_NA = -(2**31)
_FOR_R_USERS = ("digest", "optparse", "readr", "stringi")  # Python reads files and options itself
_PART_OF_R = ("graphics", "parallel", "stats", "tools", "utils")


class Packed(bytes):
    """An R value in transit between calls, perhaps to another process. It is never saved."""


def package_folder() -> Path:
    """Return the R package's sources: inside an installed wheel, or at the top of a checkout."""
    here = Path(__file__).resolve().parent
    return here / "r" if (here / "r").is_dir() else here.parents[1] / "r"


def missing() -> list[str]:
    """Return a sentence, with its remedy, for each of rpy2, R and the R packages that is absent."""
    with _LOCK:
        return list(_missing())


def require() -> None:
    """Raise `MissingDependencyError` unless R is there, before work that is wasted without it."""
    if absent := missing():
        raise MissingDependencyError("Redshifts need R. " + "; ".join(absent))


def call(function: str, /, *, packed: bool = False, **arguments: Any) -> Any:
    """Call a function of the R package. R's warnings become Python's.

    Arguments that are None keep R's defaults. With `packed`, the result stays an R value.
    """
    value, messages = call_quietly(function, packed=packed, **arguments)
    for message in messages:
        warnings.warn(message, stacklevel=3)
    return value


def call_quietly(
    function: str, /, *, packed: bool = False, **arguments: Any
) -> tuple[Any, list[str]]:
    """As `call`, but return the warnings beside the result."""
    with _LOCK:
        package = _package()
        given = _to_r({name: value for name, value in arguments.items() if value is not None})
        answer = package["guarded_call"](package[function], given)
        outcome = dict(zip(answer.names, answer, strict=True))
        if "error" in outcome:
            message = " ".join(outcome["error"][0].split())
            if outcome["is_input"][0]:
                raise InputError(message)
            raise RunError(f"R could not finish {function}: {message}")
        if packed:
            raw = _r().baseenv["serialize"](outcome["value"], _r().NULL)
            return Packed(np.asarray(raw).tobytes()), list(outcome["warnings"])
        return _from_r(outcome["value"]), list(outcome["warnings"])


@contextmanager
def uncompiled() -> Iterator[None]:
    """Keep R from compiling its functions, which for one burst takes longer than running them."""
    with _LOCK:
        _package()
        set_level = _r().baseenv["getExportedValue"]("compiler", "enableJIT")
        level = set_level(0)
        try:
            yield
        finally:
            set_level(level)


def _r_home() -> str | None:
    """Return R's home, or "" to let rpy2 ask the R on PATH, or None if there is no R."""
    # An environment that is not activated has its R beside Python, and not on PATH.
    for home in (os.environ.get("R_HOME"), Path(sys.prefix, "lib", "R")):
        if home and Path(home, "bin").is_dir():
            return str(home)
    return "" if shutil.which("R") else None


@cache
def _missing() -> tuple[str, ...]:
    description = (package_folder() / "DESCRIPTION").read_text(encoding="utf-8")
    imports = re.findall(r"\w+", re.findall(r"^Imports:((?:\n .*)+)", description, re.M)[0])
    needed = [name for name in imports if name not in (*_FOR_R_USERS, *_PART_OF_R)]
    if _r_home() is None:
        in_conda = " ".join(f"r-{name.lower()}" for name in needed)
        return (
            f"R is not installed. With conda: conda install -c conda-forge rpy2 {in_conda}",
            f"Without conda: install R, and in it run install.packages(c{tuple(needed)})",
            "Unless conda brought rpy2, which it lacks for the newest Pythons: pip install rpy2",
        )
    if importlib.util.find_spec("rpy2") is None:
        return ("rpy2 is not installed. Get it: pip install rpy2",)
    try:
        find = _r().baseenv["system.file"]
    except (ImportError, OSError, RuntimeError, ValueError) as error:
        return (
            f"rpy2 cannot start R ({error}). Reinstall both: conda install -c conda-forge rpy2",
        )
    return tuple(
        f"The R package {name} is not installed. Get it: conda install -c conda-forge "
        f'r-{name.lower()}, or in R: install.packages("{name}")'
        for name in needed
        if not find(package=name)[0]
    )


@cache
def _r() -> Any:
    """Start R, once, and return rpy2's low-level interface."""
    if home := _r_home():
        os.environ["R_HOME"] = home
    handler = signal.getsignal(signal.SIGINT)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about the handler, when this is not the main thread
            from rpy2 import rinterface

            rinterface.initr(interactive=False)
    finally:
        if handler is not None:
            with suppress(ValueError):  # off the main thread, rpy2 could not replace it either
                signal.signal(signal.SIGINT, handler)
    return rinterface


@cache
def _package() -> Any:
    """Return the private environment that holds the R package's functions."""
    require()
    scripts = package_folder() / "inst" / "scripts"
    return _r().baseenv["source"](str(scripts / "load.R"), local=_r().baseenv["new.env"]())[0](
        str(scripts)
    )


def _to_r(value: Any) -> Any:
    r = _r()
    if isinstance(value, Packed):
        return r.baseenv["unserialize"](r.ByteSexpVector.from_memoryview(memoryview(value)))
    if isinstance(value, pd.DataFrame):
        columns = r.ListSexpVector([_column_to_r(column) for _, column in value.items()])
        columns.names = r.StrSexpVector([str(name) for name in value.columns])
        frame = r.baseenv["list2DF"](columns, len(value))
        frame.do_slot_assign("row.names", r.StrSexpVector([str(row) for row in value.index]))
        frame.do_slot_assign("notes", r.StrSexpVector(list(value.attrs.get("notes", ()))))
        return frame
    if isinstance(value, Mapping):
        items = r.ListSexpVector([_to_r(item) for item in value.values()])
        items.names = r.StrSexpVector([str(name) for name in value])
        return items
    if isinstance(value, str | Real):
        value = [value]
    if not np.iterable(value):
        raise InputError(f"Expected numbers, names or a table, not {value!r}.")
    value = list(value)
    if all(isinstance(item, str | Real) for item in value):
        return _column_to_r(pd.Series(value, dtype=None if value else float))
    return r.ListSexpVector([_to_r(item) for item in value])


def _column_to_r(column: pd.Series) -> Any:
    r = _r()
    # Long integers are labels, which a double would round.
    if column.dtype.kind == "f" or (column.dtype.kind in "iu" and not (column.abs() > 2**53).any()):
        numbers = np.array(column.to_numpy(dtype=float, na_value=np.nan))
        return r.FloatSexpVector.from_memoryview(numbers.data)
    return r.StrSexpVector(column.astype(object).where(column.notna(), "").map(str).tolist())


def _from_r(value: Any) -> Any:
    """Data frames, lists and vectors. A vector of one is a scalar, unless R marks it with I()."""
    r = _r()
    if value is r.NULL:
        return None
    classes = tuple(value.rclass)
    if not isinstance(value, r.ListSexpVector):
        vector = _vector_from_r(value)
        return vector.tolist()[0] if len(vector) == 1 and "AsIs" not in classes else vector
    if value.names is r.NULL:
        return [_from_r(item) for item in value]
    items = zip(value.names, value, strict=True)
    if "data.frame" not in classes:
        return {name: _from_r(item) for name, item in items}
    frame = pd.DataFrame({name: _vector_from_r(column) for name, column in items})
    attributes = set(value.list_attrs())
    if "notes" in attributes:
        frame.attrs["notes"] = tuple(value.do_slot("notes"))
    if "rejected" in attributes:
        frame.attrs["rejected"] = _from_r(value.do_slot("rejected")).to_dict("records")
    return frame


def _vector_from_r(vector: Any) -> np.ndarray:
    r = _r()
    if isinstance(vector, r.StrSexpVector):
        return np.array([None if text is r.NA_Character else text for text in vector], dtype=object)
    # Not vector.memoryview(): in rpy2 3.6 each call loses a reference to None, until Python aborts.
    numbers = np.array(np.asarray(vector)).ravel()
    if isinstance(vector, r.FloatSexpVector):
        numbers[np.isnan(numbers)] = np.nan  # R's NA is a NaN that makes arithmetic warn
        return numbers
    if (absent := numbers == _INTEGER_NA).any():
        return np.where(absent, np.nan, numbers)
    return numbers.astype(bool if isinstance(vector, r.BoolSexpVector) else int)
