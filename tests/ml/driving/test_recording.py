import pickle
import runpy

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from blackspot.ml.driving.features import PAPER_FEATURES
from blackspot.ml.driving.options import DrivingOptions
from blackspot.ml.driving.points import FramePoints
from blackspot.ml.driving.recording import measure_dataset, measure_recording
from blackspot.ml.driving.road import Road, find_road, place_on_road
from blackspot.ml.driving.score import RiskScale, fit_thresholds
from blackspot.ml.driving.simulation import RAMP_START_M, simulate_merge
from blackspot.ml.study import StudyError

OPTIONS = DrivingOptions()


def scores(points):
    drivers = measure_recording(points, OPTIONS).drivers.sort("vehicle_id")
    return RiskScale.fit(drivers, fit_thresholds(drivers), OPTIONS).score(drivers)


@pytest.fixture(scope="module")
def plain_scores(merge):
    return scores(merge)


@settings(max_examples=6)
@given(angle=st.floats(0.1, 6.2), east=st.floats(-1e6, 1e6), north=st.floats(0, 6e6), mirror=st.sampled_from([-1, 1]))
def test_rotating_shifting_or_mirroring_changes_no_score(merge, plain_scores, angle, east, north, mirror):
    x, y = pl.col("x_m"), pl.col("y_m") * mirror
    moved = merge.with_columns(
        pl.col("time_s") + 1.7e9,
        x_m=east + x * np.cos(angle) - y * np.sin(angle),
        y_m=north + x * np.sin(angle) + y * np.cos(angle),
    )
    assert plain_scores["is_risky"].any()
    assert_frame_equal(scores(moved), plain_scores, abs_tol=1e-4)


def test_row_order_and_repeated_frames_change_no_score(merge, plain_scores):
    assert_frame_equal(scores(pl.concat([merge, merge[::7]]).sample(fraction=1, shuffle=True, seed=0)), plain_scores)


def test_windows_give_the_tables_of_the_uncut_recording(merge):
    class Elsewhere(FramePoints):
        def map_windows(self, jobs):
            assert len(jobs) > 4
            return super().map_windows(pickle.loads(pickle.dumps(jobs)))

    whole, cut = measure_dataset(merge, OPTIONS)[0], measure_dataset(Elsewhere(merge), OPTIONS, window_points=4000)[0]
    assert whole.conflicts.height > 5
    for table in ("drivers", "conflicts", "lane_changes"):
        assert_frame_equal(getattr(cut, table), getattr(whole, table), abs_tol=1e-6)


def test_vehicles_of_different_recordings_never_meet(merge):
    both = pl.concat(merge.with_columns(pl.col("x_m") + 6 * n, recording=pl.lit(str(n))) for n in range(2))
    assert measure_dataset(both, OPTIONS)[0].conflicts.height == 2 * measure_recording(merge, OPTIONS).conflicts.height


@pytest.mark.parametrize("radius_m", [150, 800])
def test_a_bend_is_not_steering_and_hides_no_merge(merge, radius_m):
    straight = measure_recording(merge, OPTIONS)
    bent = measure_recording(simulate_merge(150, seed=1, step_s=0.2, radius_m=radius_m), OPTIONS)
    from_ramp = merge.group_by("vehicle_id").agg(pl.col("x_m").min()).filter(pl.col("x_m") >= RAMP_START_M)
    assert set(bent.lane_changes.filter("is_merge")["vehicle_id"]) == set(from_ramp["vehicle_id"])
    assert bent.lane_changes.height == straight.lane_changes.height
    # At 20 m/s, the bend itself turns a car at 1146 / radius degrees a second.
    extra = bent.drivers["mean_yaw_rate_dps"].median() - straight.drivers["mean_yaw_rate_dps"].median()
    assert abs(extra) < 0.02 * 1146 / radius_m


def test_oncoming_traffic_is_a_carriageway_of_its_own(merge):
    oncoming = merge.with_columns(pl.col("vehicle_id") + " west", x_m=600 - pl.col("x_m"), y_m=25 - pl.col("y_m"))
    one, both = (measure_recording(points, OPTIONS) for points in (merge, pl.concat([merge, oncoming])))
    assert both.drivers["carriageway"].value_counts()["count"].to_list() == [one.drivers.height] * 2
    assert (both.conflicts.height, both.lane_changes.height) == (2 * one.conflicts.height, 2 * one.lane_changes.height)


def test_a_stored_road_places_points_as_the_fitted_one_does(merge):
    road = find_road(merge)
    stored = Road.from_json(road.to_json())
    assert_frame_equal(*(place_on_road(merge, r).select("station_m", "lane") for r in (road, stored)), abs_tol=0.01)


def test_gaps_jumps_and_clocks_out_of_step_invent_no_motion(car):
    time_s = pl.col("time_s")
    cars = [
        car("short gap", lambda t: 20 * t).filter(~time_s.is_between(5, 5.55)),
        car("long gap", lambda t: 200 + 20 * t).filter(~time_s.is_between(5, 9)),
        car("jump", lambda t: 400 + 20 * t + 50 * (t > 10)),
        car("own clock", lambda t: 700 + 20 * t, start_s=0.037),
        car("glimpse", lambda t: 900 + 20 * t, end_s=0.2),
    ]
    drivers = measure_recording(pl.concat(cars), OPTIONS).drivers
    assert drivers["max_speed_mps"].to_list() == pytest.approx([20] * 5)
    assert drivers["max_jerk_mps3"].max() < 1e-6


@pytest.mark.parametrize("start_s", [0.0, 0.037])
def test_a_stray_point_is_no_standing_car(car, start_s):
    cars = [
        car("a", lambda t: 20 * t + 60 * np.isclose(t, 10 + start_s), start_s=start_s),
        car("b", lambda t: 30 + 20 * t),
        car("glimpse", 150, start_s=5 + start_s, end_s=5 + start_s),
    ]
    measured = measure_recording(pl.concat(cars), OPTIONS)
    assert measured.conflicts.is_empty()
    assert measured.drivers["mean_speed_mps"].drop_nulls().to_list() == pytest.approx([20, 20])


def test_unsmoothed_whole_metres_give_finite_features(merge):
    coarse = merge.with_columns(pl.col("x_m", "y_m").round())
    drivers = measure_recording(coarse, DrivingOptions(smoothing_s=0)).drivers
    assert drivers.select(pl.all_horizontal(pl.col(pl.Float64).is_finite().all())).item()


def test_steady_acceleration_has_no_jerk_even_at_the_ends(car):
    driver = measure_recording(car("a", lambda t: 5 * t + 0.75 * t**2), OPTIONS).drivers.row(0, named=True)
    assert (driver["mean_speeding_up_mps2"], driver["max_jerk_mps3"]) == pytest.approx((1.5, 0), abs=1e-6)


def test_early_features_know_nothing_of_what_follows(car):
    def early(braking):
        cars = [
            car("a", lambda t: 20 * t + np.sin(t) - braking * np.clip(t - 5, 0, 3) ** 2),
            car("b", lambda t: 60 + 21 * t),
        ]
        return measure_recording(pl.concat(cars), OPTIONS).drivers.select("^early_.*$")

    assert_frame_equal(early(0), early(2), abs_tol=1e-6)


def test_the_33_features_agree_with_plain_pandas(merge, pytestconfig):
    points = merge.filter(pl.col("time_s") < 45, pl.col("x_m") > 220).with_columns(lane=(pl.col("y_m") / 3.5).round())
    points = points.filter(pl.len().over("vehicle_id") > 20)
    baseline = runpy.run_path(pytestconfig.rootpath / "benchmarks" / "driving_pandas.py")
    expected = baseline["driver_features"](points.to_pandas(), 0.2)
    ours = measure_recording(points, OPTIONS).drivers.to_pandas().set_index("vehicle_id").loc[expected.index]
    assert sorted(expected.columns) == sorted(PAPER_FEATURES)
    assert len(PAPER_FEATURES) == 33
    for name in PAPER_FEATURES:
        # Yaw is to the fitted line here, and to the x axis there.
        close = np.isclose(ours[name], expected[name], atol=0.15 if "yaw" in name else 0.03, equal_nan=True)
        assert close.mean() > 0.9, name


def test_points_that_cannot_make_a_track_are_refused(merge):
    with pytest.raises(StudyError, match="Missing: y_m"):
        measure_dataset(merge.drop("y_m"), OPTIONS)
    with pytest.raises(StudyError, match="two different times"):
        measure_dataset(merge.unique("vehicle_id"), OPTIONS)
