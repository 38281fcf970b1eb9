"""The errors that grbstat raises on purpose. The command line prints them on one line."""


class GrbstatError(Exception):
    """Base of every error whose message tells the user what to do.

    Examples
    --------
    >>> from grbstat import GrbstatError, afterglow
    >>> try:
    ...     afterglow.Uniform(3, 2)
    ... except GrbstatError as error:
    ...     print(error)
    A prior needs low < high, but got Uniform(low=3.0, high=2.0).
    """


class InputError(GrbstatError, ValueError):
    """A file, table or option cannot be used as given. It is a ``ValueError`` too.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> afterglow.Jet(z=1.0, medium="bubble")
    Traceback (most recent call last):
    grbstat.errors.InputError: medium must be ism or wind, not 'bubble'.
    """


class MissingDependencyError(GrbstatError, ImportError):
    """R, MultiNest or an optional library is not installed. The message says how to get it.

    Examples
    --------
    >>> from grbstat import MissingDependencyError, redshift
    >>> try:
    ...     catalog = redshift.simulate(20)
    ... except MissingDependencyError as error:  # only where R is missing
    ...     print(error)
    """


class RunError(GrbstatError, RuntimeError):
    """A computation could not start or did not finish. It is a ``RuntimeError`` too.

    Examples
    --------
    >>> from grbstat import afterglow
    >>> model = afterglow.Model(lambda t, nu, level: -level, {"level": 1.0})
    >>> model.flux(1e4, 5e14, level=1.0)
    Traceback (most recent call last):
    grbstat.errors.RunError: The model gave a NaN, infinite or negative flux at {'level': 1.0}.
    """
