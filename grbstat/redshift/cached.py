"""The model that `estimate` uses by default: trained once, and kept in the user's cache."""

from __future__ import annotations

import hashlib
import logging
import warnings
from pathlib import Path

from grbstat import __version__
from grbstat.datasets import sources
from grbstat.redshift.bridge import package_folder, require
from grbstat.redshift.catalog import DATA_SETS
from grbstat.redshift.model import Model, load, train
from grbstat.storage import atomic

logger = logging.getLogger(__name__)


def swift_model() -> Model:
    """Return the model of Swift's table, training it unless the cache has a whole, current one.

    The file's name holds two hashes: of everything that went into it, and of its own content.
    """
    import pooch

    require()
    folder, recipe = Path(pooch.os_cache("grbstat")) / "models", _recipe()
    for path in folder.glob(f"swift-{recipe}-*.json"):
        if path.stem.endswith(_hash(path.read_bytes())):
            return load(path)
    logger.info("Training the redshift model on Swift's table, once. That takes about 10 s.")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the table's unreadable cells
        model = train("swift")
    text = model._json.encode()
    try:
        with atomic(folder / f"swift-{recipe}-{_hash(text)}.json") as scratch:
            scratch.write_bytes(text)
    except OSError as error:
        warnings.warn(f"The model could not be kept for next time: {error}", stacklevel=2)
    return model


def _recipe() -> str:
    code = sorted([*package_folder().glob("R/*.R"), *package_folder().glob("inst/*.csv")])
    table = sources()[DATA_SETS["swift"]]
    return _hash(f"{__version__} {table}".encode() + b"".join(path.read_bytes() for path in code))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
