"""A sample's weights, strata and sampling units, and the variance that follows from them."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from scipy import sparse

DESIGN_COLUMNS = ("weight", "stratum", "psu")
REPEATS = "_repeats"


def design_columns(frame: pl.DataFrame) -> list[pl.Expr]:
    """Expressions for `weight`, `stratum` and `psu`, with defaults for those that the frame lacks."""
    weight, stratum, psu = (pl.col(name) if name in frame.columns else pl.lit(None) for name in DESIGN_COLUMNS)
    return [
        weight.cast(pl.Float64).fill_null(1.0).alias("weight"),
        stratum.cast(pl.String).fill_null("").alias("stratum"),
        psu.cast(pl.String).alias("psu"),
    ]


def is_survey(frame: pl.DataFrame) -> bool:
    """Whether any row has a weight other than 1, or belongs to a cluster."""
    weight, _, psu = design_columns(frame)
    return bool(frame.select((weight != 1).any() | psu.is_not_null().any()).item())


def merged(frame: pl.DataFrame) -> pl.DataFrame:
    """Equal rows as one, which every estimate here counts as many. It pays before many estimates from one frame."""
    return frame.group_by(pl.all()).len(REPEATS)


def stack(samples: dict[str, pl.DataFrame], group: str = "group") -> pl.DataFrame:
    """Independent samples as one frame to compare by `group`, which keeps their order. Each keeps its own strata."""
    return pl.concat(
        [
            frame.with_columns(design_columns(frame)).with_columns(
                pl.lit(name, pl.Enum(list(samples))).alias(group), stratum=pl.lit(f"{name}/") + pl.col("stratum")
            )
            for name, frame in samples.items()
        ],
        how="diagonal_relaxed",
    )


class Design:
    """Sampling units: the number of each one's stratum, from 0, and how many identical units it stands for."""

    def __init__(self, strata: np.ndarray, copies: np.ndarray) -> None:
        copies, units = copies.astype(float), len(strata)
        drawn = np.bincount(strata, copies)
        # A stratum with one unit has no spread of its own, so it is measured from zero, which errs on the wide side.
        self._scale = copies * np.where(drawn > 1, drawn / np.maximum(drawn - 1, 1), 1)[strata]
        self._centring = np.where(drawn > 1, 1 / np.maximum(drawn - 1, 1), 0)
        self._strata = sparse.csr_array((copies, (strata, np.arange(units))), shape=(len(drawn), units))

    def variance(self, influence: sparse.csr_array | np.ndarray) -> np.ndarray:
        """The variance of each column's sum over units."""
        return np.maximum(self._scale @ influence**2 - self._centring @ (self._strata @ influence) ** 2, 0)

    def covariance(self, influence: np.ndarray) -> np.ndarray:
        by_stratum = self._strata @ influence
        return (influence.T * self._scale) @ influence - (by_stratum.T * self._centring) @ by_stratum


class Cells:
    """Each sampling unit's weighted total in each cell of a table. Every estimate here is a function of these."""

    def __init__(self, frame: pl.DataFrame, keys: Sequence[str], inside: pl.Expr, value: pl.Expr | None = None) -> None:
        weight, stratum, psu = design_columns(frame)
        names = [f"key{n}" for n in range(len(keys))]
        amount = weight if value is None else weight * value.cast(pl.Float64).fill_null(0)
        # Unclustered rows that are alike become one unit with a count, which keeps a census of millions small.
        alike = (
            frame.lazy()
            .with_columns(_inside=inside.fill_null(False))
            .with_columns(stratum, psu, _amount=amount)
            .group_by(
                "stratum",
                "psu",
                "_inside",
                "_amount",
                *(pl.col(key).alias(name) for key, name in zip(keys, names, strict=True)),
            )
            .agg(len=pl.sum(REPEATS) if REPEATS in frame.columns else pl.len())
            .sort(pl.all())
            .with_row_index("row")
            .with_columns(
                unit=pl.struct("stratum", "psu", pl.when(pl.col("psu").is_null()).then("row")).rle_id(),
                layer=pl.col("stratum").rle_id(),
                copies=pl.when(pl.col("psu").is_null()).then("len").otherwise(1),
            )
            .collect()
        )
        units = alike.unique("unit", maintain_order=True)
        self.design = Design(units["layer"].to_numpy(), units["copies"].to_numpy())
        # Clusters, where there are any, are what limits the precision of a variance.
        clustered = units.filter(pl.col("psu").is_not_null())
        limiting = clustered if clustered.height else units
        self.df = max(float(limiting["copies"].sum() - limiting["layer"].n_unique()), 1.0)

        alike = alike.filter("_inside").sort([*names, "row"], nulls_last=True)
        alike = alike.with_columns(cell=pl.struct("_inside", *names).rle_id())
        self.table = alike.group_by("cell", maintain_order=True).agg(
            *(pl.col(name).first().alias(key) for name, key in zip(names, keys, strict=True)),
            rows=pl.col("len").sum().cast(pl.Int64),
            total=(pl.col("_amount") * pl.col("len")).sum(),
            is_plain=((pl.col("_amount") == 1) & pl.col("psu").is_null()).all(),
        )
        amounts = (alike["_amount"] * alike["len"] / alike["copies"]).to_numpy()
        self.of_units = sparse.csr_array(
            (amounts, (alike["unit"].to_numpy(), alike["cell"].to_numpy())), shape=(units.height, self.table.height)
        )
