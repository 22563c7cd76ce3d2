"""Logs in JSON or in memory, as columns that are read the way a table's are."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from overfit.common.text import decode

if TYPE_CHECKING:
    from overfit.tables import Table

Log: TypeAlias = "Table | Records"


@dataclass(frozen=True)
class Records:
    """Columns of one length, each a mapping from row to value that leaves out the empty rows."""

    path: Path | str
    columns: dict[str, dict[int, Any]]
    length: int
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return self.length

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.columns)

    def find(self, name: str) -> str:
        if found := [known for known in self.columns if known.casefold() == name.casefold()]:
            return name if name in found else found[0]
        raise ValueError(f"{self.path} has no column {name!r}; {listing(self.names)}")

    def missing(self, name: str) -> NDArray[np.bool_]:
        return ~np.isin(np.arange(self.length), list(self.columns[name]))

    def text(self, name: str) -> NDArray[np.object_]:
        cells = np.full(self.length, None)
        cells[list(self.columns[name])] = list(map(str, self.columns[name].values()))
        return cells

    def numbers(self, name: str) -> NDArray[np.float64]:
        values = np.full(self.length, np.nan)
        for row, cell in self.columns[name].items():
            try:
                values[row] = float(cell)
            except (TypeError, ValueError, OverflowError):
                place = f"{self.path}, entry {row + 1} of {name!r}"
                raise ValueError(f"{place}: {cell!r:.60} is not a number") from None
        return values


def listing(names: Sequence[str]) -> str:
    """The end of a message that says which columns there are."""
    return f"its columns are {shorten(', '.join(map(repr, names)), 1500) or 'none'}"


def is_json(path: Path, data: bytes) -> bool:
    """Whether a file is named as JSON, or starts as JSON does."""
    starts = re.match(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"', data[:200])
    return bool(starts) or path.suffix.lower() in (".json", ".jsonl", ".ndjson")


def read_json(path: Path, data: bytes) -> Records:
    """Read one JSON value, or several in a row as in JSON Lines, which commas make a list."""
    text = re.sub(r"\}(?=\s*\{)", "},", decode(data, path).replace("\ufeff", ""))
    try:
        values = json.loads(f"[{text}]")
    except json.JSONDecodeError as error:
        raise ValueError(f"{path}, line {error.lineno}: not JSON ({error.msg})") from None
    except RecursionError:
        raise ValueError(f"{path} is nested too deeply to be a log") from None
    if not values:
        raise ValueError(f"{path} is empty")
    return records(path, values[0] if len(values) == 1 else values)


def records(source: Path | str, log: Any) -> Records:
    """Read a list of entries or a mapping of lists, bare or inside what a framework saves."""
    if isinstance(log, Mapping):
        log = log.get("log_history", log.get("history", log))
    if isinstance(log, Mapping):
        lists = _lists(log)
        return _side_by_side(source, lists) if lists else records(source, [log])
    if not isinstance(log, list) or not all(isinstance(entry, Mapping) for entry in log):
        raise ValueError(f"{source} is neither a list of entries nor one list for each metric")
    columns: dict[str, dict[int, Any]] = {}
    for row, entry in enumerate(log):
        for name, value in entry.items():
            if value is not None:
                columns.setdefault(str(name), {})[row] = value
    return Records(source, columns, len(log))


def frame_records(source: str, frame: Any) -> Records:
    """Read a data frame, whose NaN is an empty cell, except where a full column ends in NaN."""
    if getattr(getattr(frame, "index", None), "name", None) not in (None, *frame.columns):
        frame = frame.reset_index()
    columns = {str(name).strip(): _filled(frame[name]) for name in frame.columns}
    # A row that brings a new column, such as a test or a summary, is no longer training.
    newest = max((min(cells, default=0) for cells in columns.values()), default=0)
    for cells in columns.values():
        if len(cells) > max(newest, 1) and max(cells) == len(cells) - 1:
            cells.update(dict.fromkeys(range(len(cells), len(frame)), np.nan))
    return Records(source, columns, len(frame))


def _filled(cells: Any) -> dict[int, Any]:
    return {row: cell for row, cell in enumerate(cells) if str(cell) not in ("nan", "None", "<NA>")}


def _lists(log: Mapping[Any, Any], prefix: str = "") -> dict[str, list[Any]]:
    """The lists in a mapping, with those of {"train": {"loss": [...]}} named "train/loss"."""
    lists = {}
    for name, value in log.items():
        if isinstance(value, Mapping) and all(str(row).isdigit() for row in value):
            lists[f"{prefix}{name}"] = list(value.values())  # as pandas writes a column
        elif isinstance(value, Mapping):
            lists |= {} if prefix else _lists(value, f"{name}/")
        elif isinstance(value, list | tuple) or np.ndim(value):
            lists[f"{prefix}{name}"] = list(value)
    return lists


def _side_by_side(source: Path | str, lists: dict[str, list[Any]]) -> Records:
    """Line up lists. A shorter one was measured after every k-th entry, as Keras does."""
    losses = {name: values for name, values in lists.items() if "loss" in name.lower()}
    by_epoch = {name: v for name, v in losses.items() if not re.search("(?i)batch|step|iter", name)}
    losses = by_epoch if len(by_epoch) > 1 else losses or lists
    length = max(map(len, losses.values()))
    columns, notes = {}, []
    for name, values in lists.items():
        every = max(1, length // len(values)) if values else 1
        if values and name in losses and len(values) < length:
            counts = f"{name!r} has {len(values)} values for {length} epochs"
            if length // every != len(values):
                raise ValueError(
                    f"{source}: {counts}, so their epochs are unknown; "
                    "pad the shorter list with None (null in JSON)"
                )
            notes.append(f"{counts}; they are taken to be one every {every} epochs.")
        rows = zip(range(every - 1, length, every), values, strict=False)
        columns[name] = {row: value for row, value in rows if value is not None}
    return Records(source, columns, length, tuple(notes))
