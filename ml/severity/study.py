"""The severity study: compare five models, keep the winner, and ask it what-if questions."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from blackspot.ml import evaluation as ev
from blackspot.ml.severity import holdout, scenarios, summary
from blackspot.ml.severity.inputs import Inputs, with_straights
from blackspot.ml.severity.model import MODEL_FILE, SeverityModel
from blackspot.ml.severity.options import SeverityOptions
from blackspot.ml.severity.outcome import label_crashes
from blackspot.ml.severity.prediction import road_profile, road_sections
from blackspot.ml.severity.predictors import Predictor
from blackspot.ml.severity.rivals import LIGHTGBM, PLAIN, PSO_BP, Rivals, Rows
from blackspot.ml.severity.scoring import Answers, convergence
from blackspot.ml.severity.selection import choose_inputs, describe
from blackspot.ml.severity.validation import Validated, Validation
from blackspot.ml.study import Findings, Progress, StudyError, silent

BACKGROUND_ROWS = 48
IMPORTANCE_ROWS = 5000
EXPLAINED_ROWS = 100_000
"""The intervals come from at most this many training crashes. Beyond it they err wide."""


def run(
    crashes: pl.DataFrame,
    attributes: pl.DataFrame,
    vocabulary: pl.DataFrame,
    options: SeverityOptions,
    progress: Progress = silent,
    in_miles: bool = False,
) -> Findings:
    """`crashes` are one dataset's rows of the crashes view; `attributes` and `vocabulary` are the warehouse's seeds."""
    as_paper, seed, loaded = options.protocol == "paper", options.seed, crashes.height
    if as_paper and options.model not in ("best", PSO_BP, PLAIN):
        raise StudyError(f"The paper's protocol has no {options.model} model. Leave out --model or --protocol.")
    if "crash_id" in crashes.columns and not crashes["crash_id"].is_sorted():
        crashes = crashes.sort("crash_id")
    is_survey = "weight" in crashes.columns and crashes["weight"].n_unique() > 1
    if not is_survey or options.unweighted:
        crashes = crashes.with_columns(weight=1.0)
    crashes = crashes.filter(pl.col("weight") > 0)
    if "curve_radius_m" in crashes.columns and crashes["curve_radius_m"].count():
        crashes = with_straights(crashes)
    outcome, labels = label_crashes(crashes, vocabulary, options)
    crashes, labels = crashes.filter(labels.is_not_null()), labels.drop_nulls()

    split, tested = holdout.hold_out(crashes, labels.to_numpy(), options)
    training_crashes = crashes[split.train]
    names, notes = choose_inputs(training_crashes, labels[split.train], attributes, options)
    inputs = Inputs.fit(training_crashes.select(names), describe(attributes), vocabulary, as_paper, in_miles)
    del training_crashes
    survey, sections = crashes.select(pl.col("^(weight|stratum|psu)$")), road_sections(crashes, inputs)
    everything = Rows(
        inputs, inputs.encoding.matrix(crashes), labels.to_numpy(), crashes["weight"].to_numpy(), len(outcome.levels)
    )
    del crashes
    explained = np.sort(np.random.default_rng(seed).permutation(split.train)[:EXPLAINED_ROWS])
    training, test, sample = map(everything.take, (split.train, split.test, explained))
    del everything
    base = scenarios.typical_crash(sample, as_paper)
    inputs.scenario(base, options.scenario)  # a mistyped scenario is refused before the long work

    rivals = Rivals(options)
    validated = _validate(rivals, training, progress)
    default, reason = _choose_default(validated, options)
    fitted, complete = {}, training.with_every_class()
    for name in validated:
        progress(f"Fitting {name}")
        fitted[name] = rivals.fit(name, complete, seed)

    progress("Scoring on the test crashes")
    raw = {name: test.probabilities(fitted[name].predictor) for name in fitted}
    calibrated = {name: validated[name].calibration.apply(raw[name]) for name in fitted}
    # Before calibration, the likeliest level of the paper's network is its rounded output.
    calls = {name: chances.argmax(axis=1) for name, chances in (raw if as_paper else calibrated).items()}
    answers = Answers(outcome, test.labels, test.weights, calibrated, calls)
    scores, board = answers.scores(holdout.bootstrap(survey[split.test], test.weights, seed)), ev.Scoreboard()
    for name in fitted:
        scores[name]["validation_log_loss"] = ev.Estimate(validated[name].log_loss)
        board.add(name, scores[name], protocol=options.protocol, is_headline=True)
    tests = answers.paired_tests(default, holdout.clusters(survey[split.test]), seed)

    progress("Weighing the inputs")
    predictor, calibration = fitted[default].predictor, validated[default].calibration
    importance = _importance(predictor, calibration, test, seed)
    model = SeverityModel(
        name=default,
        outcome=outcome,
        inputs=inputs,
        predictor=predictor,
        calibration=calibration,
        refits=_refits(rivals, default, sample, survey[explained], progress),
        background=_background(predictor, sample, outcome.first_severe),
        base=inputs.scenario(base, options.scenario),
        ranking=importance["input"].to_list(),
    )
    progress("Sweeping")
    support = scenarios.support_file(inputs, training.matrix)
    sweeps = scenarios.sweeps(model, support, {})
    combinations = scenarios.dangerous_combinations(model, training, test)

    has_skill = scores[default]["log_loss_reduction"].lower > 0
    worst = summary.worst_conditions(sweeps, combinations, outcome.severe_label) if has_skill else []
    is_weighted = is_survey and not options.unweighted
    left_out = loaded - len(labels)
    return Findings(
        summary=[
            *([summary.paper_accuracy(scores)] if as_paper else []),
            *worst[:1],
            *summary.verdict(scores, default, reason, outcome.severe_label),
            *[summary.UNWEIGHTED] * (is_survey and not is_weighted),
            summary.swarm_verdict(scores, tests),
            *worst[1:],
            f"{len(training):,} crashes trained the models and {len(test):,} tested them ({tested}), "
            f"{'with survey weights' if is_weighted else 'unweighted'}. Levels: {', '.join(outcome.levels)}."
            + (f" {left_out:,} with no known outcome or no weight are left out." if left_out else ""),
            f"Inputs, the most important first: {', '.join(model.ranking)}.",
            *notes,
        ],
        tables={
            "model_scores": board.table(default),
            "severity_tests": tests,
            "severity_convergence": convergence(fitted),
            "severity_confusion": answers.confusion(),
            "severity_calibration": answers.calibration(default),
            "severity_importance": importance,
            "severity_sweeps": sweeps,
            "severity_combinations": combinations,
            "severity_profile": road_profile(sections, model),
        },
        files={MODEL_FILE: model.model_dump_json().encode(), scenarios.SUPPORT_FILE: support},
    )


def _validate(rivals: Rivals, training: Rows, progress: Progress) -> dict[str, Validated]:
    validation = Validation(training, rivals.options.seed)
    if rivals.options.protocol == "paper":
        return {model: validation.judge(rivals, model, progress) for model in (ev.BASELINE, PLAIN, PSO_BP)}
    return validation.compare(rivals, progress)


def _choose_default(validated: dict[str, Validated], options: SeverityOptions) -> tuple[str, str]:
    if options.model != "best":
        return options.model, "as asked"
    if options.protocol == "paper":
        return PSO_BP, "as in the paper"
    return min(validated, key=lambda model: validated[model].log_loss), "which won on validation rows"


def _importance(predictor: Predictor, calibration: ev.Calibration, test: Rows, seed: int) -> pl.DataFrame:
    rows = test.take(np.random.default_rng(seed).permutation(len(test))[:IMPORTANCE_ROWS])

    def losses(matrix: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return ev.log_losses(
            labels, calibration.apply(predictor.probabilities(rows.inputs.cells_for(predictor, matrix)))
        )

    intact = losses(rows.matrix, rows.labels)

    def loss(matrix: np.ndarray) -> float:
        """A shuffle leaves most crashes with the value that they had, and those need no new prediction."""
        each, moved = intact.copy(), (matrix.view(np.int32) != rows.matrix.view(np.int32)).any(axis=1)
        if moved.any():
            each[moved] = losses(matrix[moved], rows.labels[moved])
        return float(np.average(each, weights=rows.weights))

    repeats = int(np.clip(IMPORTANCE_ROWS // len(rows), 3, 10))
    table = ev.permutation_importance(loss, rows.matrix, rows.inputs.names, seed=seed, repeats=repeats)
    return table.with_columns(label=pl.col("input").replace({one.name: one.label for one in rows.inputs.each}))


def _refits(rivals: Rivals, model: str, rows: Rows, survey: pl.DataFrame, progress: Progress) -> list[Predictor]:
    count, seed = int(np.clip(20_000 / len(rows), 8, 20)), rivals.options.seed

    def refit(i: int, weights: np.ndarray) -> Predictor:
        return rivals.fit(model, rows.reweighted(weights).with_every_class(), (seed + i) % 2**31).predictor

    resamples, refits = holdout.bootstrap(survey, rows.weights, seed, count).reweightings(), []
    progress("Refitting for intervals")
    with ThreadPoolExecutor(pl.thread_pool_size()) as threads:
        # Only LightGBM lets go of the interpreter while it works.
        for predictor in (threads.map if model == LIGHTGBM else map)(refit, range(1, count + 1), resamples):
            refits.append(predictor)
            progress(f"Refitted {len(refits)} of {count}")
    return refits


def _background(predictor: Predictor, rows: Rows, first_severe: int) -> list[list[float | None]]:
    """Crashes at even steps of weight from the mildest to the worst, so that few stand well for all."""
    order = np.argsort(rows.probabilities(predictor)[:, first_severe:].sum(axis=1), kind="stable")
    steps = (np.arange(BACKGROUND_ROWS) + 0.5) / BACKGROUND_ROWS * rows.weights.sum()
    chosen = rows.matrix[order[np.searchsorted(rows.weights[order].cumsum(), steps)]]
    return [[None if np.isnan(cell) else cell for cell in row] for row in chosen.tolist()]
