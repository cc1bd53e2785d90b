"""What a study declares, what it is given to run, and how its stored results are read."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import polars as pl

from blackspot.ml.study import Findings, Progress, StudyOptions
from blackspot.warehouse.database import connect, identifier, literal, query
from blackspot.warehouse.errors import DataError
from blackspot.warehouse.manifest import Manifest, SavedStudy
from blackspot.warehouse.workspace import Workspace, file_digest

if TYPE_CHECKING:
    import altair as alt
    import pyarrow as pa

    from blackspot.warehouse.loading import LoadRequest
    from blackspot.warehouse.schema import Column
    from blackspot.warehouse.tables import UserTable

Options = TypeVar("Options", bound=StudyOptions)
DEFAULT_RUN = "default"
LABELS = ("study", "dataset", "run")


@dataclass
class Data:
    """The published warehouse, seen from one dataset."""

    workspace: Workspace
    manifest: Manifest
    dataset: str

    def query(self, sql: str, *params: object) -> pl.DataFrame:
        return query(self.workspace, sql, params)

    def rows(
        self, view: str, columns: Sequence[str] = (), *, dataset: str | None = None, order: str = ""
    ) -> pl.DataFrame:
        """A dataset's rows of a view. Give an `order` wherever a seed must give the same result again."""
        listed = ", ".join(map(identifier, columns)) or "*"
        ordered = f"order by {order}" if order else ""
        return self.query(f"select {listed} from {view} where dataset = $1 {ordered}", dataset or self.dataset)

    def columns(self, view: str) -> list[str]:
        return self.query(f"from {view} limit 0").columns

    def extras(self, table: str) -> list[str]:
        """The further columns that the dataset's mappings add to a table."""
        listed = "select distinct attribute from dataset_columns where dataset = $1 and table_name = $2 and is_extra"
        return self.query(f"{listed} order by 1", self.dataset, table)["attribute"].to_list()

    def has(self, kind: str, dataset: str | None = None) -> bool:
        return self.manifest.find(dataset or self.dataset, kind) is not None

    def about(self, kind: str, dataset: str | None = None) -> dict[str, Any]:
        """The dataset's row of the table `datasets`. An unknown name is an error that lists the known ones."""
        name = self.manifest.require(dataset or self.dataset, kind).name
        found = self.query("from datasets where dataset = $1 and kind = $2", name, kind)
        if found.is_empty():
            raise DataError(f"The dataset {name} is loaded but not built. Run `blackspot refresh`.")
        return found.row(0, named=True)

    def read(self, path: Path, columns: "Sequence[Column]", kind: str | None = None, label: str = "") -> "UserTable":
        """A user's table, however it was saved. With `kind`, it may also be in the layout of the dataset's files."""
        from blackspot.warehouse.batches import mapping_of
        from blackspot.warehouse.tables import read_table

        dataset = self.manifest.find(self.dataset, kind) if kind else None
        return read_table(path, columns, mapping_of(dataset, dataset.batches[-1].mapping) if dataset else None, label)


@dataclass
class Inputs(Data):
    """The data of a study that is running. It notes what is read, so that a refresh knows when to run it again."""

    progress: Progress
    earlier_files: dict[str, str] = field(default_factory=dict)
    datasets: set[str] = field(default_factory=set)
    files: dict[str, str] = field(default_factory=dict)

    def rows(
        self, view: str, columns: Sequence[str] = (), *, dataset: str | None = None, order: str = ""
    ) -> pl.DataFrame:
        self.datasets.add(dataset or self.dataset)
        return super().rows(view, columns, dataset=dataset, order=order)

    def crashes(self, columns: Iterable[str], dataset: str | None = None) -> pl.DataFrame:
        """A dataset's crashes in order of `crash_id`: those of these columns that the view has, words as categories."""
        self.datasets.add(dataset or self.dataset)
        self.progress("Reading the crashes")
        with connect(self.workspace) as connection:
            rows = connection.sql(f"from crashes where dataset = {literal(dataset or self.dataset)}")
            names = [name for name in dict.fromkeys(columns) if name in rows.columns]
            table = rows.project(", ".join(map(identifier, dict.fromkeys(["crash_id", *names])))).to_arrow_table()
        # Sorted here, a column at a time: the database would hold every row twice more.
        ids = pl.Series(table["crash_id"])
        order = ids.arg_sort()
        return pl.DataFrame(
            {name: (ids if name == "crash_id" else _compact(table[name])).gather(order) for name in names}
        )

    def has(self, kind: str, dataset: str | None = None) -> bool:
        self.datasets.add(dataset or self.dataset)
        return super().has(kind, dataset)

    def about(self, kind: str, dataset: str | None = None) -> dict[str, Any]:
        self.datasets.add(dataset or self.dataset)
        return super().about(kind, dataset)

    def file(self, path: Path) -> Path:
        """The workspace's own copy of a file that an option names, which serves when the original is gone."""
        copy_id = file_digest(path) if path.is_file() else self.earlier_files.get(str(path))
        if not copy_id:
            raise DataError(f"{path} does not exist, or is not a file.")
        copy = self.workspace.root / "inputs" / copy_id / path.name
        if not copy.exists():
            self.workspace.put(Path(shutil.copyfile(path, self.workspace.scratch / copy_id)), copy)
        self.files[str(path)] = copy_id
        return copy


def _compact(column: "pa.ChunkedArray") -> pl.Series:
    """Text as categories. A vocabulary takes one byte a row, with room for the words that a study adds."""
    import pyarrow as pa

    if not (pa.types.is_string(column.type) or pa.types.is_dictionary(column.type)):
        return pl.Series(column)
    coded = column.dictionary_encode().combine_chunks()
    categories = pl.Categories.random(physical=pl.UInt8 if len(coded.dictionary) < 128 else pl.UInt32)
    return pl.Series(coded.dictionary).cast(pl.Categorical(categories)).gather(pl.Series(coded.indices))


@dataclass
class Results(Data):
    """One stored run of a study."""

    saved: SavedStudy

    @classmethod
    def of(cls, workspace: Workspace, study: str, dataset: str, run: str = DEFAULT_RUN) -> "Results":
        manifest = Manifest.read(workspace)
        for saved in manifest.studies:
            if (saved.study, saved.dataset, saved.run) == (study, dataset, run):
                return cls(workspace, manifest, dataset, saved)
        named = f" --run {run}" if run != DEFAULT_RUN else ""
        raise DataError(
            f"There is no stored {study} study of {dataset}. Run `blackspot study {study} --dataset {dataset}{named}`."
        )

    @property
    def folder(self) -> Path:
        return self.workspace.results(self.saved.result_id)

    def has_table(self, name: str) -> bool:
        return (self.folder / f"{name}.parquet").exists()

    def table(self, name: str, **equal: object) -> pl.DataFrame:
        """The table, or only its rows with these values."""
        rows = pl.scan_parquet(self.folder / f"{name}.parquet", glob=False).drop(LABELS)
        return rows.filter(True, **equal).collect()

    def sql(self, table: str, *conditions: str, order: str = "", **equal: object) -> str:
        """The query for this run's rows of a result table, to show under a chart."""
        equal = {label: getattr(self.saved, label) for label in LABELS} | equal
        where = "\n    and ".join([*(f"{column} = {literal(value)}" for column, value in equal.items()), *conditions])
        return f"select *\nfrom results.{table}\nwhere {where}" + (f"\norder by {order}" if order else "")

    @property
    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in sorted(self.folder.glob("files/*"))}


@dataclass(frozen=True)
class Study(Generic[Options]):
    kinds: tuple[str, ...]
    """The kinds of data that it can run on: the dataset must hold one of them."""
    options: type[Options]
    run: Callable[[Inputs, Options], Findings]
    preview: Callable[[Results], pl.DataFrame] | None = None
    """A short table that the command line prints under the summary."""
    predict: Callable[[Results, Path, Progress], pl.DataFrame] | None = None
    """The file's rows, with the predictions added."""


@dataclass(frozen=True)
class Section:
    """One finding, as both the study's page and the report show it. All of its text is plain, never markup."""

    title: str
    text: str = ""
    chart: "alt.TopLevelMixin | None" = None
    table: pl.DataFrame | None = None
    sql: str = ""
    """The query behind a chart that is drawn from the warehouse."""


@dataclass(frozen=True)
class Sample:
    """A study's share of the demo: the synthetic files to load, and each dataset to run on with its options."""

    loads: "list[LoadRequest]"
    runs: list[tuple[str, dict[str, Any]]]
