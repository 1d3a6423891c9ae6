"""Checks the stored table of twins against this machine's CPU kernels. twin_sweep.py says how to renew the table."""

import sys
import warnings
from collections.abc import Iterator

import torch
import twin_evidence
from aten_registry import Operator, operators
from twin_evidence import Domain, Layouts, Overlap
from twin_sweep import Job, jobs_for, supervise
from twin_trials import Findings

EVERY = 4
"""Each twin gets this share of the sweep's operand layouts and overlaps, at all layouts of its destination."""

# Claims that real kernels refute, each in its own way.
FALSE_CLAIMS = {
    "aten::huber_loss.out": Domain(Layouts.all_contiguous),  # resizes `out`
    "aten::_compute_linear_combination.out": Domain(Layouts.all_contiguous),  # adds to `out`
    "aten::reflection_pad3d.out": Domain(Layouts.contiguous),  # takes its input's memory format
    "aten::_fused_adam_": Domain(Layouts.dense),  # pairs elements by address
    "aten::add.out": Domain(Layouts.any, Overlap.same_elements),  # refuses another stride at size 1
    "aten::index_put_": Domain(Layouts.any, Overlap.identical, True),  # refuses one empty tensor twice
}


def refutations(jobs: list[Job], claims: dict[str, Domain], every: int) -> Iterator[tuple[str, str]]:
    claimed = [job for job in jobs if claims.get(job.twin.name, Domain()).layouts > Layouts.none]
    for job in supervise([Job(job.twin, job.calls, Findings(claims[job.twin.name])) for job in claimed], "cpu", every):
        yield from ((job.twin.name, why) for why in job.findings.failed.values())


def missed_faults(ops: dict[str, Operator], jobs: list[Job]) -> set[str]:
    sines = next(job.calls for job in jobs if job.twin.name == "aten::sin_")
    jobs = [Job(job.twin, sines) if job.twin is ops["aten::cos_"] else job for job in jobs]
    claims = FALSE_CLAIMS | {"aten::cos_": Domain(Layouts.all_contiguous)}
    return claims.keys() - dict(refutations(jobs, claims, 1)).keys()


def main() -> int:
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    ops, table = operators(with_evidence=False), twin_evidence.read("cpu")
    jobs = jobs_for(ops)
    faults = [f"{name} is a twin or a row, but not both" for name in table.keys() ^ {job.twin.name for job in jobs}]
    faults += [f"{name} {why}" for name, why in refutations(jobs, table, EVERY)]
    faults += [f"the sweep misses the fault of {name}" for name in missed_faults(ops, jobs)]
    print(*faults, f"{len(jobs)} twins, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
