"""Training a redshift model, predicting with it, and saving it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grbstat.errors import InputError
from grbstat.redshift.bridge import Packed, call
from grbstat.redshift.catalog import Source, as_table, by_burst
from grbstat.storage import StrPath, as_path, refuse_existing, write_text

#: Named formulas. Each is a list of terms, and a term lists the features that it multiplies.
Formulas = Mapping[str, Sequence[Sequence[str]]]

_LARGEST_FILE = 500_000_000  # bytes; above what the largest training set gives


@dataclass(frozen=True, repr=False)
class Model:
    """A trained redshift model. Get one from `train` or `load`.

    Examples
    --------
    >>> from grbstat import redshift
    >>> model = redshift.train(redshift.simulate(40), features=["log10_Fa"], imputations=1)
    >>> new = redshift.simulate(3, seed=2)
    >>> model.predict(new)[["z_pred", "z_lower68", "z_upper68"]].shape
    (3, 3)
    >>> model.density(new, z=[1, 2]).shape
    (3, 2)
    >>> model.importance().to_dict()
    {'log10_Fa': 1.0}
    """

    _value: Packed

    @cached_property
    def _json(self) -> str:
        return call("model_to_json", model=self._value)

    @cached_property
    def _content(self) -> dict[str, Any]:
        return json.loads(self._json)

    @property
    def features(self) -> tuple[str, ...]:
        """The columns that the model uses."""
        return tuple(self._content["features"])

    @property
    def bursts(self) -> tuple[str, ...]:
        """The names of the bursts that it was trained on."""
        return tuple(self._content["grb"])

    @property
    def redshifts(self) -> pd.Series:
        """The measured redshifts of the bursts that it was trained on."""
        return pd.Series(self._content["z"], pd.Index(self.bursts, name="grb"), name="z")

    @property
    def weights(self) -> pd.DataFrame:
        """Each learner's weight in the ensemble, and its cross-validated RMSE in log10(1+z)."""
        table = pd.DataFrame(self._content["learners"], columns=["name", "weight", "rmse_log"])
        return table.rename(columns={"name": "learner"}).set_index("learner")

    def importance(self, *, seed: int = 1) -> pd.Series:
        """Return each feature's mean share of the model's local slopes.

        Parameters
        ----------
        seed
            Of the noisy copies of each burst, through which the slopes are fitted.
        """
        table = call("relative_importance", model=self._value, seed=seed)
        return table.set_index("feature")["importance"]

    def predict(self, catalog: Source) -> pd.DataFrame:
        """Predict redshifts. A burst gets the same answer alone or in a batch.

        A column ``z_photometry_draws`` adds the evidence of a burst's colours. Where
        ``uvot_in_photometry`` is true, ``uvot_band`` is left out, so that it does not count twice.

        Parameters
        ----------
        catalog
            Anything that `read` takes. Its redshifts are not looked at.

        Returns
        -------
        DataFrame
            The catalogue's columns, then ``z_pred``; the central intervals ``z_lower68``,
            ``z_upper68``, ``z_lower95`` and ``z_upper95``; ``p_z_above_4``, ``_5`` and ``_6``;
            ``no_better_than_mean``, true if the features say next to nothing; ``reason``, why a
            row is blank, as a short burst's is; ``z_out_of_fold``, the cross-validated estimate of
            a training burst; ``n_imputed``, how many features the burst lacks;
            ``outside_training`` and ``outside_features``, whether and where it leaves the training
            range; and ``z_draw_001`` to ``z_draw_100``, equally probable redshifts.
        """
        table = call("predict_redshift", model=self._value, catalog=as_table(catalog))
        return by_burst(table, like=catalog)

    def density(self, catalog: Source, z: ArrayLike) -> pd.DataFrame:
        """Return each burst's predictive density, per unit z, from its features alone.

        Parameters
        ----------
        catalog
            Anything that `read` takes.
        z
            The redshifts at which to give it.

        Returns
        -------
        DataFrame
            A row for each burst, missing for a short one, and a column for each of `z`.
        """
        z = np.ravel(z)
        found = call("plain_density", model=self._value, catalog=as_table(catalog), z=z.tolist())
        bursts = by_burst(found["bursts"], like=catalog).index
        return pd.DataFrame(found["density"].reshape(-1, len(z)), bursts, pd.Index(z, name="z"))

    def training_density(self, z: ArrayLike) -> pd.Series:
        """Return the density, per unit z, of the training bursts' redshifts: the model's prior.

        `density` divided by this is the likelihood of a burst's features.

        Parameters
        ----------
        z
            The redshifts at which to give it.
        """
        z = np.ravel(z)
        density = call("training_density", model=self._value, z=z.tolist())
        return pd.Series(density, pd.Index(z, name="z"), name="density")

    def save(self, path: StrPath, *, overwrite: bool = False) -> None:
        """Write the model as one JSON file, which `load` and R's ``load_model`` read.

        Parameters
        ----------
        path
            The file.
        overwrite
            Replace it if it exists.
        """
        refuse_existing(path, overwrite=overwrite)
        write_text(path, self._json + "\n")

    def __repr__(self) -> str:
        return "\n".join(call("describe_model", model=self._value))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def train(
    catalog: Source,
    *,
    features: Sequence[str] | None = None,
    include: Sequence[str] | None = None,
    protocol: str = "nested",
    formulas: Formulas | None = None,
    imputations: int | None = None,
    seed: int = 1,
) -> Model:
    """Train a model on the long bursts that have a redshift.

    Parameters
    ----------
    catalog
        Anything that `read` takes.
    features
        The columns to learn from. The default is every known feature but ``log10_NH``, which Swift
        fits at the burst's redshift when that is known.
    include
        Columns to use as well, such as ``["log10_NH"]`` or your own.
    protocol
        ``"paper"`` gives the cuts, formulas and global bias correction of Dainotti et al. (2024).
    formulas
        With ``"paper"``, formulas in place of their Eqs. A1-A3.
    imputations
        How many times the gaps are filled: 10 by default, and 20 with ``"paper"``.
    seed
        The same seed gives the same model.

    Returns
    -------
    Model

    Examples
    --------
    >>> from grbstat import redshift
    >>> catalog = redshift.simulate(40)  # or "xray", or a file
    >>> model = redshift.train(catalog, features=["log10_Fa", "log10_Ta"], imputations=1)
    >>> len(model.bursts), model.features
    (40, ('log10_Fa', 'log10_Ta'))
    """
    value = call(
        "train_redshift",
        packed=True,
        catalog=as_table(catalog),
        features=features,
        include=include,
        protocol=protocol,
        formulas=formulas,
        imputations=imputations,
        seed=seed,
    )
    return Model(value)


def load(path: StrPath) -> Model:
    """Open a model saved from Python or R. The file is plain data, and runs no code.

    Parameters
    ----------
    path
        The JSON file.

    Returns
    -------
    Model

    Examples
    --------
    >>> from grbstat import redshift
    >>> model = redshift.train(redshift.simulate(40), features=["log10_Fa"], imputations=1)
    >>> model.save("model.json")
    >>> redshift.load("model.json").features
    ('log10_Fa',)
    """
    path = as_path(path)
    if path.is_file() and path.stat().st_size > _LARGEST_FILE:
        raise InputError(f"{path} is too large to be a redshift model.")
    return Model(call("load_model", packed=True, path=str(path)))
