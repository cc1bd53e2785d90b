"""Distributions of duration, one per incident, held as the chance of clearance in each period if still open."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from blackspot.ml.evaluation import Calibration

BAND_ENDS_MIN = np.array([15, 30, 45, 60, 75, 90])
BANDS = ["0-15", "15-30", "30-45", "45-60", "60-75", "75-90", "over 90"]

# Logs keep whole minutes, so "15" stands for 14.5 to 15.5. With edges on the half minute, an interval's ends leave out
# the share that they should, and are not thrown by the pile of incidents on each whole minute.
ROUNDING_MIN = 0.5
_WITHIN_A_DAY_MIN = [2, 4, 6, 8, 11, 15, 20, 25, 30, 37, 45, 60, 75, 90, 120, 180, 270, 400, 600, 900]
PERIOD_ENDS_MIN = np.r_[_WITHIN_A_DAY_MIN, np.geomspace(1, 128, 15) * 24 * 60]
PERIODS = len(PERIOD_ENDS_MIN)
_EDGES = np.log1p(np.r_[0, PERIOD_ENDS_MIN + ROUNDING_MIN])


def band_of(minutes: np.ndarray) -> np.ndarray:
    """Band numbers; a band includes its upper end."""
    return np.searchsorted(BAND_ENDS_MIN + ROUNDING_MIN, minutes)


@dataclass(frozen=True)
class Durations:
    minutes: np.ndarray
    """To clearance, or for an open incident the minutes that it is known to have lasted."""
    is_open: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(self.minutes[rows], self.is_open[rows])

    def periods(self) -> tuple[np.ndarray, np.ndarray]:
        """How many periods each incident outlasted, and whether it cleared in the next one.

        An open incident outlasted the period that it is in if it has passed the middle.
        """
        scaled = np.log1p(self.minutes)
        outlasted = np.where(
            self.is_open, np.searchsorted((_EDGES[1:] + _EDGES[:-1]) / 2, scaled), np.searchsorted(_EDGES[1:], scaled)
        )
        return outlasted, ~self.is_open & (outlasted < PERIODS)

    def life_table(self) -> np.ndarray:
        """Each period's hazard over all incidents. Half an incident is added, so that no duration is impossible."""
        outlasted, cleared = self.periods()
        clearances = np.bincount(outlasted[cleared], minlength=PERIODS)
        survivors = len(outlasted) - np.bincount(outlasted, minlength=PERIODS + 1).cumsum()[:PERIODS]
        return (clearances + 0.5) / (clearances + survivors + 1)

    def median(self) -> float:
        """Kaplan and Meier's median: the plain one when no incident is open."""
        order = np.lexsort((self.is_open, self.minutes))
        still_open = np.cumprod(1 - ~self.is_open[order] / np.arange(len(order), 0, -1))
        return float(self.minutes[order][min((still_open > 0.5 + 1e-9).sum(), len(order) - 1)])


class Curves:
    """Between period ends, and past the last, the cumulative hazard is straight in log time: a power-law tail."""

    def __init__(self, hazards: np.ndarray, elapsed_min: np.ndarray | float = 0.0) -> None:
        self.hazards = np.clip(hazards, 1e-6, 1 - 1e-6)
        # The last period sets the tail's slope, and hardly any incident reaches it.
        self.hazards[:, -1] = np.maximum(self.hazards[:, -1], 0.5)
        self._rows = np.arange(len(hazards))
        self._rises = -np.log1p(-self.hazards)
        self._starts = self._rises.cumsum(axis=1) - self._rises
        self._spent = self._cumulative(np.where(np.asarray(elapsed_min) > 0, elapsed_min + ROUNDING_MIN, 0))

    @classmethod
    def alike(cls, hazards: np.ndarray, incidents: int) -> Self:
        return cls(np.tile(hazards, (incidents, 1)))

    @classmethod
    def from_bands(cls, chances: np.ndarray, life_table: np.ndarray) -> Self:
        """Curves with the given chance of each band, spread within a band as the life table spreads it."""
        outlasting = np.r_[1, np.cumprod(1 - life_table)]
        mass = np.r_[-np.diff(outlasting), outlasting[-1]]
        band = np.r_[band_of(PERIOD_ENDS_MIN), len(BANDS) - 1]
        spread = np.maximum(chances, 1e-6)[:, band] * mass / np.bincount(band, mass)[band]
        return cls((spread / spread[:, ::-1].cumsum(axis=1)[:, ::-1])[:, :PERIODS])

    def after(self, elapsed_min: np.ndarray | float) -> Self:
        """The same incidents, given that they are still open after these minutes."""
        return type(self)(self.hazards, elapsed_min)

    def chance_over(self, minutes: float) -> np.ndarray:
        return np.exp(np.minimum(self._spent - self._cumulative(minutes + ROUNDING_MIN), 0))

    def band_chances(self) -> np.ndarray:
        return -np.diff(np.column_stack([self.chance_over(end) for end in BAND_ENDS_MIN]), prepend=1, append=0) + 0.0

    def quantile(self, share: np.ndarray | float) -> np.ndarray:
        target = self._spent - np.log1p(-share)
        period = np.maximum((self._starts < target[:, None]).sum(axis=1) - 1, 0)
        along = (target - self._starts[self._rows, period]) / self._rises[self._rows, period]
        return np.expm1(_EDGES[period] + along * np.diff(_EDGES)[period])

    def median(self) -> np.ndarray:
        """In whole minutes, as logs keep them."""
        return self.quantile(0.5).round()

    def calibration(self, durations: Durations) -> Calibration:
        """The Platt scaling of the hazards that fits these incidents, which the model must not have trained on."""
        outlasted, cleared = durations.periods()
        period = np.arange(PERIODS)
        at_risk = period < (outlasted + cleared)[:, None]
        return Calibration.fit((period == outlasted[:, None])[at_risk], _two_classes(self.hazards[at_risk]))

    def calibrated(self, calibration: Calibration) -> Self:
        if calibration == Calibration():
            return self
        return type(self)(calibration.apply(_two_classes(self.hazards.ravel()))[:, 1].reshape(-1, PERIODS))

    def _cumulative(self, minutes: np.ndarray | float) -> np.ndarray:
        scaled = np.log1p(minutes)
        period = np.clip(np.searchsorted(_EDGES, scaled) - 1, 0, PERIODS - 1)
        along = (scaled - _EDGES[period]) / np.diff(_EDGES)[period]
        return self._starts[self._rows, period] + along * self._rises[self._rows, period]


def _two_classes(hazards: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - hazards, hazards])
