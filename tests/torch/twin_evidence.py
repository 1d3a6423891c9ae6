"""The stored results of twin_sweep.py: for each device, where each in-place and `out` twin is proven."""

from collections.abc import Mapping
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

FOLDER = Path(__file__).resolve().parent / "twins"
DEVICES = ("cpu", "cuda")


class Layouts(IntEnum):
    """`written_layouts`, below which stands a twin that computes something else even into a new tensor."""

    differs = -1
    none = 0
    all_contiguous = 1
    contiguous = 2
    dense = 3
    any = 4


class Overlap(IntEnum):
    none = 0
    identical = 1
    same_elements = 2


class Domain(NamedTuple):
    """A `twin_domain`. A single call is described by the least domain that holds it."""

    layouts: Layouts = Layouts.none
    overlap: Overlap = Overlap.none
    takes_empty: bool = False

    def holds(self, other: "Domain") -> bool:
        return self.layouts >= other.layouts and self.overlap >= other.overlap and self.takes_empty >= other.takes_empty

    def words(self) -> list[str]:
        return [self.layouts.name, self.overlap.name, "empty" if self.takes_empty else "nonempty"]


EVERYWHERE = Domain(Layouts.any, Overlap.same_elements, True)


def read(device: str) -> dict[str, Domain]:
    lines = (FOLDER / f"{device}.tsv").read_text().splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {row[0]: Domain(Layouts[row[1]], Overlap[row[2]], row[3] == "empty") for row in rows}


def write(path: Path, origin: str, rows: Mapping[str, tuple[Domain, str]]) -> None:
    lines = [f"# Written by twin_sweep.py: {origin}", "# twin\tlayouts\toverlap\tsizes\twhat fails beyond them"]
    lines += ["\t".join([name, *domain.words(), why]).rstrip() for name, (domain, why) in sorted(rows.items())]
    path.write_text("\n".join(lines) + "\n")
