"""The workspace folder: where things are, who may write, and how a file is replaced in one step."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import xxhash

Progress = Callable[[str], None]


@dataclass(frozen=True)
class Cluster:
    master: str
    leaves_points: bool = False
    """Trajectory points stay as Parquet in the workspace, and are not copied into the warehouse file."""


@dataclass(frozen=True)
class Workspace:
    """`landed`, `inputs`, `mappings`, `corrections`, `models` and the manifest are the user's; the rest is derived."""

    root: Path
    cluster: Cluster | None = None
    """Where this run builds, if not in DuckDB."""

    @classmethod
    def at(cls, folder: str | Path | None = None) -> "Workspace":
        return cls(Path(folder or os.environ.get("BLACKSPOT_WORKSPACE") or "blackspot-data").expanduser().resolve())

    @property
    def database(self) -> Path:
        return self.root / "warehouse.duckdb"

    @property
    def manifest(self) -> Path:
        return self.root / "manifest.json"

    @property
    def scratch(self) -> Path:
        """Emptied before and after each run."""
        return self.root / "cache" / "scratch"

    def landed(self, landed_id: str) -> Path:
        return self.root / "landed" / f"{landed_id}.parquet"

    def mapped(self, mapped_id: str) -> Path:
        return self.root / "cache" / "mapped" / mapped_id

    def results(self, result_id: str) -> Path:
        return self.root / "results" / result_id

    def corrections(self, dataset: str) -> Path:
        return self.root / "corrections" / f"{dataset}.csv"

    @contextmanager
    def writing(self, progress: Progress) -> Iterator[None]:
        """Wait until no other run is changing the workspace. The system frees the lock of a killed one."""
        from filelock import FileLock, Timeout

        self.root.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.root / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            progress("Waiting for another run in this workspace to finish")
            lock.acquire()
        try:
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(parents=True, exist_ok=True)
            yield
        finally:
            shutil.rmtree(self.scratch, ignore_errors=True)
            lock.release()

    def put(self, finished: Path, target: Path) -> None:
        """Move a finished file or folder into place, so that even a power cut leaves the old one or the new one."""
        for file in finished.rglob("*") if finished.is_dir() else [finished]:
            if file.is_file():
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
        target.parent.mkdir(parents=True, exist_ok=True)
        for _ in range(100):
            try:
                finished.replace(target)
                return
            except PermissionError:  # Windows refuses for as long as a query has the old file open.
                time.sleep(0.1)
        finished.replace(target)

    def keep_only(self, folder: str, ids: Iterable[str]) -> None:
        """Delete the folder's other entries. Only names that `digest` makes are touched."""
        keep = set(ids)
        for path in (self.root / folder).glob("*"):
            if re.fullmatch("[0-9a-f]{24}", path.stem) and path.stem not in keep:
                shutil.rmtree(path, ignore_errors=True) if path.is_dir() else path.unlink()

    def write(self, target: Path, text: str) -> None:
        draft = self.scratch / target.name
        draft.write_text(text, encoding="utf-8", newline="")
        self.put(draft, target)


def digest(*parts: object) -> str:
    """A short name for content: equal parts give an equal name, in any process."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()[:24]
