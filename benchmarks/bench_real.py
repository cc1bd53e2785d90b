"""The publishers' own files: each format, one build of them all, and each study."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.baselines import importing
from benchmarks.cases import Case
from benchmarks.inputs import Run, Skipped
from benchmarks.measure import Cost, blackspot, script

EXAMPLES = Path(__file__).parents[1] / "docs" / "examples"
WASHINGTON = """kind: sites
tables:
  sites:
    columns: {site_id: ID, year: Year, aadt: AADT, length_km: {from: Length, unit: mi}, crashes: Total_crashes}"""
FILES = {
    # Dataset: format, files, and what they are.
    "crss": ("crss", "crss/2021/accident.csv.zip", "CRSS 2021"),
    "fars": ("fars", "fars/2020/accident.zip", "FARS 2020"),
    "stats19": ("stats19", "stats19/2024-west-yorkshire/*.csv", "West Yorkshire 2024"),
    "chicago": ("chicago", "chicago/traffic_crashes.csv", "Chicago"),
    "nyc": ("nyc", "nyc/*.csv", "New York, a month"),
    "addis-ababa": ("addis-ababa", "addis-ababa/*.csv", "Addis Ababa"),
    "taiwan-police": ("taiwan-police", "taiwan-police/*.csv", "Taiwan, fatal crashes"),
    "sgo": ("sgo", "sgo/archive/*_ADS.csv", "SGO archive"),
    "ca-dmv": ("ca-dmv", "ca-dmv/*.csv", "California, tabulated"),
    "ca-dmv-forms": ("ca-dmv", "ca-dmv/forms/*.pdf", "two PDF forms"),
    "taiwan-freeway": ("taiwan-freeway", "incidents/*.xlsx", "Taiwan freeways 2023"),
    "pems": ("pems", "incidents/all_text_chp*", "PeMS, a day"),
    "izmir": ("incidents", "incidents/izmir*.csv", "Izmir"),
    "ngsim": ("ngsim", "trajectories/ngsim/portal*.csv", "NGSIM, 10k points"),
    "dlr": ("dlr", "trajectories/dlr/*.gz", "DLR, 146k points"),
    "sumo": ("sumo", "trajectories/sumo/fcd.xml.gz", "SUMO, 150k points"),
    "washington": ("sites", "sites/*.csv", "Washington roads"),
}
READERS = {
    # A library, and the plainest way in which it reads a file.
    ".xlsx": ("fastexcel", "import fastexcel; fastexcel.read_excel(path).load_sheet(0).to_arrow()"),
    ".pdf": ("pypdf", "import pypdf; pypdf.PdfReader(path).get_fields()"),
    ".xml": ("ElementTree", "import gzip, xml.etree.ElementTree as tree; tree.parse(gzip.open(path))"),
    ".zip": (
        "pandas",
        "import pandas, zipfile; archive = zipfile.ZipFile(path); "
        "pandas.read_csv(archive.open(archive.namelist()[0]), encoding='latin-1')",
    ),
    "": ("pandas", "import pandas; pandas.read_csv(path, encoding='latin-1')"),
}
STUDIES = [
    ("rules", "crss"),
    ("av", "sgo"),
    ("severity", "crss"),
    ("duration", "taiwan-freeway"),
    ("driving", "dlr"),
    ("screening", "nyc"),
    ("screening", "washington"),
]


def _paths(run: Run, dataset: str) -> list[Path]:
    return sorted(run.real.glob(FILES[dataset][1]))


def _reader(dataset: str) -> tuple[str, str]:
    return next(reader for suffix, reader in READERS.items() if suffix in FILES[dataset][1])


def _take_in(run: Run, dataset: str, _: str) -> Cost:
    (washington := run.folder / "washington.yml").write_text(WASHINGTON)
    mapping = {"izmir": EXAMPLES / "izmir.yml", "washington": washington}.get(dataset)
    options = ["--dataset", dataset, "--no-build", *["--mapping", mapping] * bool(mapping)]
    return blackspot(run.folder / "real", "load", FILES[dataset][0], *_paths(run, dataset), *options)


def _read(run: Run, dataset: str, _: str) -> Cost:
    return script(f"for path in {list(map(str, _paths(run, dataset)))}: {_reader(dataset)[1]}")


def _study(run: Run, study: str, dataset: str, _: str) -> Cost:
    return blackspot(run.folder / "real", "study", study, "--dataset", dataset)


def cases(run: Run) -> Iterator[Case]:
    if not run.real:
        raise Skipped("set BLACKSPOT_REAL_DATA to the folder of published files.")
    for dataset, (format, _, about) in FILES.items():
        ours, theirs = partial(_take_in, run, dataset), partial(_read, run, dataset)
        yield Case(
            f"`load {format} --no-build`", "CLI", [about], ours, f"reading it with {_reader(dataset)[0]}", theirs
        )
    yield Case(
        "`refresh`, which builds them",
        "CLI",
        ["all the above"],
        lambda _: blackspot(run.folder / "real", "refresh"),
        "importing dbt's CLI",
        lambda _: importing("dbt.cli.main"),
    )
    for study, dataset in STUDIES:
        ours, about = partial(_study, run, study, dataset), FILES[dataset][2]
        yield Case(f"`study {study}`", "CLI", [about], ours, "importing LightGBM", lambda _: importing("lightgbm"))
