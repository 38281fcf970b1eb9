"""The errors that grbstat raises on purpose. The command line prints them on one line."""


class GrbstatError(Exception):
    """Base of every error whose message tells the user what to do."""


class InputError(GrbstatError, ValueError):
    """A file, table or option cannot be used as given."""


class MissingDependencyError(GrbstatError, ImportError):
    """An optional program or library is not installed."""


class RunError(GrbstatError, RuntimeError):
    """A computation could not start or did not finish."""
