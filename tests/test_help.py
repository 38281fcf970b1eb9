"""Every public name's help() gives its parameters, what it returns, and an example that runs.

pytest runs the examples themselves, as doctests.
"""

import inspect
import re
import sys
from functools import cached_property

import click
import msgspec
import pytest

import grbstat
from grbstat.afterglow.data.options import ReadOptions
from grbstat.cli.main import main

JARGON = re.compile(r"\bthe\s+(paper|process)\b|\bclimbs\b|\bweighty\b", re.I)


def exported(module):
    """Yield the classes and functions of a namespace, and of those inside it."""
    functions = inspect.getmembers(module, inspect.isfunction)
    own = [n for n, each in functions if each.__module__ == module.__name__ and n[0] != "_"]
    for name in getattr(module, "__all__", own):
        value = getattr(module, name)
        yield from exported(value) if inspect.ismodule(value) else [value]


def members(cls):
    """Yield each public method and property, as the first class to define it describes it."""
    for name in dir(cls):
        owners = [base for base in cls.__mro__ if name in vars(base)]
        if not name.startswith("_") and owners[-1].__module__.startswith("grbstat"):
            member = vars(owners[-1])[name]
            member = getattr(member, "__func__", member)
            is_code = inspect.isfunction(member) or isinstance(member, property | cached_property)
            if is_code and ":meta private:" not in (member.__doc__ or ""):
                yield name, member


def returned(function):
    """Yield the classes of grbstat that a function, method or property returns."""
    function = getattr(function, "fget", None) or getattr(function, "func", function)
    names = vars(sys.modules[function.__module__])
    for word in re.findall(r"\w+", str(function.__annotations__.get("return"))):
        if inspect.isclass(found := names.get(word)) and found.__module__.startswith("grbstat"):
            yield found


def results_of(public):
    """Return the classes that users meet only as results. A component's are for contributors."""
    found, waiting = [], list(public)
    for value in waiting:
        is_class = inspect.isclass(value)
        functions = [member for _, member in members(value)] if is_class else [value]
        for function in functions:
            is_inner = getattr(function, "__qualname__", "").startswith("Component.")
            if not is_inner and not isinstance(function, property | cached_property):
                new = [cls for cls in returned(function) if cls not in waiting]
                found += new
                waiting += new
    return found


def section(doc, title):
    found = re.search(rf"^{title}\n-+\n(.*?)(?=^[A-Z][\w ]+\n---|\Z)", doc, re.M | re.S)
    return found[1] if found else ""


def described(doc):
    """Return the names that have an entry, with a description, under Parameters or Attributes."""
    entries = re.findall(
        r"^(\S[^:\n]*).*\n    \S", section(doc, "Parameters") + section(doc, "Attributes"), re.M
    )
    return {name.strip(" *") for entry in entries for name in entry.split(",")}


def arguments(value):
    if inspect.isclass(value) and issubclass(value, Exception):
        return []
    return [name for name in inspect.signature(value).parameters if name != "self"]


def faults(value, *, needs_example):
    doc = inspect.getdoc(value) or ""
    if inspect.isclass(value):  # a dataclass makes one up, and inspect would take a parent's
        doc = inspect.cleandoc(vars(value).get("__doc__") or "")
    found = [] if doc else ["has no docstring"]
    if inspect.isfunction(value) or inspect.isclass(value):
        lacking = [n for n in arguments(value) if n not in described(doc) and n[0] != "_"]
        found += [f"does not describe {name}" for name in lacking]
    if inspect.isfunction(value) and value.__annotations__.get("return") not in ("None", None):
        is_said = section(doc, "Returns") or (not needs_example and doc.startswith("Return"))
        found += ["does not say what it returns"] * (not is_said)
    found += ["has no example"] * (needs_example and ">>>" not in section(doc, "Examples"))
    found += ["skips its example"] * ("+SKIP" in doc)
    return found + [f"says {match[0]!r}" for match in JARGON.finditer(doc)]


PUBLIC = list(dict.fromkeys(exported(grbstat)))
RESULTS = results_of(PUBLIC)


@pytest.mark.parametrize(
    "value", PUBLIC + RESULTS, ids=lambda value: f"{value.__module__}.{value.__name__}"
)
def test_help_is_whole(value):
    """A result's methods share the example of its class, or of the function that makes it."""
    found = faults(value, needs_example=value in PUBLIC)
    for name, member in members(value) if inspect.isclass(value) else ():
        if member.__doc__ or name not in described(inspect.getdoc(value)):
            found += [f"{name} {fault}" for fault in faults(member, needs_example=False)]
    assert found == []


def test_the_check_finds_the_names_and_each_fault():
    assert {"Jet", "Flare", "cones", "scan", "InputError"} <= {each.__name__ for each in PUBLIC}
    assert {"Comparison", "Exploration", "Estimate"} <= {each.__name__ for each in RESULTS}

    def careless(t, nu) -> float:
        """Do as the paper does.

        Parameters
        ----------
        t
            Seconds.
        """

    assert faults(careless, needs_example=True) == [
        "does not describe nu",
        "does not say what it returns",
        "has no example",
        "says 'the paper'",
    ]


def test_read_lists_its_options():
    options = {field.name for field in msgspec.structs.fields(ReadOptions)}
    listed = described(inspect.getdoc(grbstat.afterglow.read))
    assert listed - {"sources", "options"} == options


def test_the_commands_help_has_an_example_and_no_jargon():
    waiting = [main]
    for command in waiting:
        context = click.Context(command)
        if isinstance(command, click.Group):
            waiting += [command.get_command(context, n) for n in command.list_commands(context)]
        assert "Example" in command.get_help(context), command.name
        assert not JARGON.search(command.get_help(context)), command.name
    assert len(waiting) > 15
