"""How well forecasts matched what happened, by our measures and by the paper's."""

from collections.abc import Iterator, Mapping

import numpy as np
import polars as pl

from blackspot.ml import evaluation as ev
from blackspot.ml.duration.curves import BAND_ENDS_MIN, BANDS, ROUNDING_MIN, Curves, band_of
from blackspot.ml.duration.facts import Log

ALL = "all"
LENGTHS = ("short", "medium", "long")
ELAPSED_MIN = (15, 30, 60)
CALIBRATED_MIN = (30, 60, 90)


def ranked_probability_scores(curves: Curves, minutes: np.ndarray) -> np.ndarray:
    """The mean squared gap between forecast and fact over the six band ends: 0 is perfect."""
    gaps = [curves.chance_over(end) - (minutes > end + ROUNDING_MIN) for end in BAND_ENDS_MIN]
    return np.square(gaps).mean(axis=0)


def holdout_scores(
    board: ev.Scoreboard, forecasts: Mapping[str, Curves], train: Log, test: Log, stage: str, is_last: bool, seed: int
) -> None:
    """Scores on all test incidents, on each class, and on those still open after some minutes."""
    minutes = test.durations.minutes
    subsets = [(ALL, np.ones(len(test), dtype=bool), 0), *((name, rows, 0) for name, rows in _classes(test))]
    subsets += [(f"open after {gone} min", minutes > gone + ROUNDING_MIN, gone) for gone in ELAPSED_MIN]
    for subset, rows, gone in subsets:
        comparable = train.durations[train.durations.minutes > (gone and gone + ROUNDING_MIN)]
        if not rows.any() or not len(comparable.minutes):
            continue
        actual = minutes[rows]
        baseline_errors = np.abs(comparable.median() - actual)
        statistics: dict[tuple[str, str], ev.Statistic] = {}
        for model, all_curves in forecasts.items():
            curves = Curves(all_curves.hazards[rows], gone)
            errors = baseline_errors if model == ev.BASELINE else np.abs(curves.median() - actual)
            metrics = {
                "mae_min": ev.mean_of(errors),
                "mae_reduction": ev.improvement(errors, baseline_errors),
                "within_15_min": ev.mean_of(errors <= 15),
                "ranked_probability_score": ev.mean_of(ranked_probability_scores(curves, actual)),
                "coverage_80": ev.mean_of((curves.quantile(0.1) <= actual) & (actual <= curves.quantile(0.9))),
            }
            statistics |= {(model, metric): statistic for metric, statistic in metrics.items()}
        estimates = ev.Bootstrap(len(actual), seed=seed).estimates(statistics)
        for model in forecasts:
            board.add(
                model,
                {metric: estimates[model, metric] for metric in metrics},
                is_headline=is_last and subset == ALL,
                stage=stage,
                subset=subset,
                length=ALL,
                incidents=len(actual),
            )


def paper_scores(board: ev.Scoreboard, network: Curves, train: Log, test: Log, stage: str, seed: int) -> None:
    """The share whose likeliest band is within one of the true band, beside the best answer that never changes."""
    band = band_of(test.durations.minutes)
    length = np.searchsorted([2, 4], band, side="right")
    answers = {"network": network.band_chances().argmax(axis=1), ev.BASELINE: best_constant_band(train)}
    for subset, of_class in [(ALL, np.ones(len(test), dtype=bool)), *_classes(test)]:
        for name, rows in [(ALL, of_class), *((name, of_class & (length == i)) for i, name in enumerate(LENGTHS))]:
            if rows.any():
                hits = {model: ev.mean_of((abs(answer - band) <= 1)[rows]) for model, answer in answers.items()}
                for model, score in ev.Bootstrap(rows.sum(), seed=seed).estimates(hits).items():
                    labels: dict[str, str | float] = {"subset": subset, "length": name, "incidents": int(rows.sum())}
                    board.add(
                        model, {"within_one_band": score}, protocol="paper", is_headline=False, stage=stage, **labels
                    )


def best_constant_band(train: Log) -> int:
    counts = np.bincount(band_of(train.durations.minutes[~train.durations.is_open]), minlength=len(BANDS))
    return int(np.convolve(counts, np.ones(3), "same").argmax())


def calibration(curves: Curves, minutes: np.ndarray) -> pl.DataFrame:
    """Forecast against observed shares of incidents that pass 30, 60 and 90 minutes."""
    bins = int(np.clip(len(minutes) // 40, 2, 10))
    # Networks give many incidents one chance. Unrounded, the last bits of arithmetic would part them between bins.
    chances = {end: curves.chance_over(end).round(9) for end in CALIBRATED_MIN}
    return pl.concat(
        ev.calibration_table(minutes > end + ROUNDING_MIN, chance, bins=bins).with_columns(over_min=end)
        for end, chance in chances.items()
    )


def _classes(log: Log) -> Iterator[tuple[str, np.ndarray]]:
    for name in log.classes.drop_nulls().unique().sort():
        yield name, log.classes.eq_missing(name).to_numpy()
