"""Named SQL values over a landed file. A query computes only those that it needs, each once."""

import re


class Layers:
    def __init__(self, base: str) -> None:
        self.base = base
        self.values: dict[str, str] = {}
        self.depth: dict[str, int] = {}

    def _used(self, sql: str) -> list[str]:
        return [name for name in re.findall(r"\b_v\d+\b", sql) if name in self.values]

    def add(self, sql: str, reads_file: bool = False) -> str:
        """Name an expression over earlier names, or over the file's own columns."""
        name = f"_v{len(self.values)}"
        self.depth[name] = 0 if reads_file else 1 + max(map(self.depth.__getitem__, self._used(sql)), default=0)
        self.values[name] = sql
        return name

    def query(self, select: str, rest: str = "", once: bool = False) -> str:
        """With `once`, equal rows of the file count as one, unless a value depends on a row's place."""
        needed: set[str] = set()
        waiting = self._used(f"{select} {rest}")
        while waiting:
            if (name := waiting.pop()) not in needed:
                needed.add(name)
                waiting += self._used(self.values[name]) if self.depth[name] else []
        once &= not any(re.search(r"(?i)\b(_line|over)\b", self.values[n]) for n in needed if self.depth[n])
        rows, first = self.base, "distinct 1" if once else "_line"
        for depth in sorted({0, *map(self.depth.__getitem__, needed)}):
            added = [
                f"{sql} as {name}" for name, sql in self.values.items() if name in needed and self.depth[name] == depth
            ]
            rows = f"(select {', '.join(['*' if depth else first, *added])} from {rows})"
        return f"select {select} from {rows} {rest}"
