"""Crashes along roads: a window slides in steps, and the worst stretches that do not overlap are ranked."""

from typing import Self

import numpy as np
import polars as pl
import shapely

from blackspot.ml.screening import significance
from blackspot.ml.screening.options import ScreeningOptions
from blackspot.ml.screening.performance import Floats, Integers, empirical_bayes, fit_function
from blackspot.ml.screening.ranking import Ranking
from blackspot.ml.screening.roads import RoadNetwork, drawn
from blackspot.ml.study import StudyError

STEPS_PER_WINDOW = 5
MOST_STEPS = 30_000_000
# A longer run without a crash is a break in the route or a mistyped post, and would dilute the average.
LONGEST_GAP_KM = 50


class Windows:
    method = "windows"

    def __init__(
        self, corridors: pl.DataFrame, corridor_of: Integers, km: Floats, window_km: float, network: RoadNetwork | None
    ) -> None:
        """`corridors` has route, start_km and length_km. Each crash has a row of it (or -1) and km from its start."""
        self.corridors, self.network, self.located = corridors, network, corridor_of >= 0
        self.nominal_km = window_km / STEPS_PER_WINDOW
        length = corridors["length_km"].to_numpy()
        self.length_km = float(length.sum())
        steps = np.maximum(np.round(length / self.nominal_km), 1).astype(np.int64)
        if steps.sum() > MOST_STEPS:
            raise StudyError(f"{self.length_km:,.0f} km of road is too much for windows so short. Raise --window-km.")
        self.step_km, self.first, self.last = length / steps, steps.cumsum() - steps, steps.cumsum()
        self.corridor = np.repeat(np.arange(len(steps)), steps)
        # The allowance keeps a crash at post 0.3 out of the step that ends at 0.30000000000000004.
        step = np.floor(np.where(self.located, km, 0) / self.step_km[corridor_of] + 1e-6).astype(np.int64)
        self.step_of = np.where(self.located, self.first[corridor_of] + step.clip(0, steps[corridor_of] - 1), -1)
        self.description = (
            f"severity-weighted counts in {window_km:g} km sliding windows along {self.length_km:,.0f} km of "
            + ("the road layer" if network else "routes, each from its first crash to its last")
        )
        self.positions: pl.DataFrame | None = None

    @classmethod
    def on_layer(cls, crashes: pl.DataFrame, network: RoadNetwork, options: ScreeningOptions) -> Self:
        _, corridor, km = network.snap(crashes, options.snap_m)
        return cls(network.corridors, corridor, km, options.window_km, network)

    @classmethod
    def on_posts(cls, crashes: pl.DataFrame, options: ScreeningOptions) -> Self:
        step_km, post = options.window_km / STEPS_PER_WINDOW, pl.col("km_post")
        posts = crashes.select("route", "km_post").with_row_index()
        posts = posts.filter(pl.col("route").is_not_null(), post.is_finite())
        # Routes are sorted by number, since sorting millions of names is several times slower.
        routes = posts["route"].unique().sort()
        breaks = (pl.col("route") != pl.col("route").shift()) | (post.diff() > LONGEST_GAP_KM)
        posts = (
            posts.with_columns(pl.col("route").cast(pl.Enum(routes)).to_physical())
            .sort("route", "km_post")
            .with_columns(corridor=breaks.fill_null(False).cum_sum(), step=(post / step_km + 1e-6).floor())
        )
        corridors = posts.group_by("corridor", maintain_order=True).agg(
            pl.col("route").first(),
            start_km=pl.col("step").min() * step_km,
            length_km=(pl.col("step").max() - pl.col("step").min() + 1) * step_km,
        )
        corridors = corridors.with_columns(route=routes.gather(corridors["route"]))
        corridor = np.full(crashes.height, -1)
        corridor[posts["index"].to_numpy()] = posts["corridor"].to_numpy()
        km = crashes["km_post"].to_numpy() - corridors["start_km"].to_numpy()[corridor]
        windows = cls(corridors, corridor, km, options.window_km, None)
        windows.positions = crashes.select("longitude", "latitude", step=windows.step_of).drop_nulls()
        return windows

    def _worst_stretches(self, score: Floats) -> tuple[Integers, Integers]:
        """The first and past-the-last step of each stretch, in road order."""
        step, last = np.arange(len(score)), self.last[self.corridor]
        start = step[(step + STEPS_PER_WINDOW <= last) | (step == self.first[self.corridor])]
        end = np.minimum(start + STEPS_PER_WINDOW, last[start])
        running = np.append(0, score.cumsum())
        sums = running[end] - running[start]
        start, end, sums = start[sums > 0], end[sums > 0], sums[sums > 0]
        # Of windows with equal sums, the one with its crashes in the middle.
        centred = sum(
            running[np.maximum(end - trim, start)] - running[np.minimum(start + trim, end)] for trim in (1, 2)
        )
        order = np.lexsort((-centred, -sums))
        taken, edges = bytearray(len(score)), [self.first, self.last]
        chosen = []
        for a, b in zip(start[order].tolist(), end[order].tolist(), strict=True):
            if not (taken[a] or taken[b - 1]):
                taken[a:b] = b"\1" * (b - a)
                chosen += [a, b]
        # What is left between two chosen windows is a shorter stretch, so that every crash has a place.
        cuts = np.unique(np.concatenate([*edges, chosen])).astype(np.int64)
        kept = running[cuts[1:]] > running[cuts[:-1]]
        return cuts[:-1][kept], cuts[1:][kept]

    def _by_step(self, scores: Integers) -> tuple[Integers, Floats]:
        steps, size = self.step_of + 1, len(self.corridor) + 1
        return np.bincount(steps[scores > 0], minlength=size)[1:], np.bincount(steps, scores, size)[1:].astype(float)

    def stretches(self, scores: Integers) -> Ranking:
        """The worst stretches in road order, not yet tested."""
        count, score = self._by_step(scores)
        start, end = self._worst_stretches(score)
        corridor = self.corridor[start]
        places = {
            "corridor": corridor,
            "first_step": start,
            "last_step": end - 1,
            "length_km": (end - start) * self.step_km[corridor],
            "observed": np.add.reduceat(count, start),
            "score": np.add.reduceat(score, start),
        }
        step = np.arange(len(count))
        row = np.searchsorted(start, step, "right") - 1
        return Ranking(pl.DataFrame(places), np.append(np.where(step < end[row], row, -1), -1)[self.step_of])

    def rank(self, scores: Integers) -> Ranking:
        (count, score), stretches = self._by_step(scores), self.stretches(scores)
        places = stretches.places
        observed, sums, length = (places[name].to_numpy() for name in ("observed", "score", "length_km"))
        steps = (places["last_step"] - places["first_step"]).to_numpy() + 1
        # Lengths are rounded up to tenths of a step, so that a few exact distributions serve all windows.
        sizes, rate = np.ceil(length / self.nominal_km * 10 - 1e-6) / 10, count.sum() / self.length_km * self.nominal_km
        weights = scores[self.located & (scores > 0)]
        exact = significance.chance_of_score(sums, sizes, rate, weights, zeros_unseen=False)
        p = np.where(observed > 1, significance.hot_spot_p(sums, steps, score, exact), 1)
        # Fixed tiles show how much stretches differ. The chosen windows would overstate it.
        tiles = np.flatnonzero((np.arange(len(count)) - self.first[self.corridor]) % STEPS_PER_WINDOW == 0)
        tile_km = np.add.reduceat(self.step_km[self.corridor], tiles)
        function = fit_function(np.add.reduceat(count, tiles), np.maximum(tile_km.round(2), 0.01))
        places = places.with_columns(
            **empirical_bayes(observed, function.predict(length), function.k),
            gi_star=significance.getis_ord(sums, steps, score),
            p_adjusted=significance.adjust(p, tests=len(count)),
        )
        return Ranking(places, stretches.place_of).sorted("score", "observed", "gi_star")

    def describe(self, places: pl.DataFrame) -> pl.DataFrame:
        corridor = places["corridor"].to_numpy()
        from_km = (places["first_step"].to_numpy() - self.first[corridor]) * self.step_km[corridor]
        to_km = from_km + places["length_km"].to_numpy()
        lines = self.network.stretches(corridor, from_km, to_km) if self.network else self._through_crashes(places)
        start_km = self.corridors["start_km"].to_numpy()[corridor]
        # Two decimals tell stretches apart, unless the steps are very short.
        posts = pl.col("from_km", "to_km").cast(pl.Decimal(38, 2 if self.nominal_km >= 0.02 else 3)).cast(pl.String)
        return (
            places.drop("corridor", "first_step", "last_step")
            .with_columns(
                route=self.corridors["route"].gather(corridor),
                from_km=(start_km + from_km).round(3),
                to_km=(start_km + to_km).round(3),
                **drawn(lines),
            )
            .with_columns(site_id=pl.col("route") + " km " + pl.concat_str(posts, separator="-"))
        )

    def _through_crashes(self, places: pl.DataFrame) -> np.ndarray:
        """With no layer, a line through the middle of each step's crashes, or a point if only one step has any."""
        assert self.positions is not None
        points = (
            places.select(step=pl.int_ranges("first_step", pl.col("last_step") + 1))
            .with_row_index()
            .explode("step")
            .join(self.positions.group_by("step").median(), on="step")
            .sort("index", "step")
        )
        shapes = np.full(places.height, None, dtype=object)
        shapes[points["index"].to_numpy()] = shapely.points(points.select("longitude", "latitude").to_numpy())
        points = points.filter(pl.len().over("index") > 1)
        if points.height:
            corners = points.select("longitude", "latitude").to_numpy()
            shapely.linestrings(corners, indices=points["index"].to_numpy(), out=shapes)
        return shapes
