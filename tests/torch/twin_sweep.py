"""Finds where each in-place and `out` twin computes what its pure operator does, and stores that in twins/.

    twin_sweep.py --device cuda --jobs 16

Run generate_aten_table.py afterwards. Kernels that get a layout they don't expect may crash, so workers run them.
"""

import argparse
import contextlib
import itertools
import multiprocessing.connection
import pickle
import re
import signal
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
import twin_evidence
import twin_samples as samples
from aten_registry import Operator, operators
from twin_evidence import Domain, Layouts, Overlap
from twin_samples import Call, mapped, tensors
from twin_trials import REFUSALS, Findings, Trials, invoke

FORK = multiprocessing.get_context("fork")
SECONDS_PER_TWIN = 200
LARGE = 1000


@dataclass
class Job:
    twin: Operator
    calls: list[tuple[Operator, Call]]
    findings: Findings = field(default_factory=Findings)
    fatal: set[int] = field(default_factory=set)
    """The calls that the pure operator itself doesn't survive."""


def _record(ops: Mapping[str, Operator], sink: Any) -> None:
    sink.send_bytes(pickle.dumps(samples.recorded(ops)))


def jobs_for(ops: Mapping[str, Operator], only: str = "") -> list[Job]:
    twins: dict[str, list[Operator]] = defaultdict(list)
    for op, form in itertools.product(ops.values(), ("in_place", "out")):
        if form in op.traits and re.search(only, op.text(form)):
            twins[op.text(form)].append(op)
    source, sink = FORK.Pipe(duplex=False)
    recorder = FORK.Process(target=_record, args=({op.name: op for each in twins.values() for op in each}, sink))
    recorder.start()
    sink.close()
    recorded, written = pickle.loads(source.recv_bytes()), samples.written(ops)
    recorder.join()

    def calls(op: Operator) -> list[Call]:
        torch.default_generator.manual_seed(0)
        seen = recorded.get(op.name, [])
        if "elementwise" not in op.traits and op.name not in written:
            seen = list(samples.with_other_sizes(op, seen))
        return [*written.get(op.name, []), *samples.from_schema(op), *seen]

    return [Job(ops[name], [(op, call) for op in pure for call in calls(op)]) for name, pure in twins.items()]


def is_erratic(op: Operator, call: Call) -> bool:
    """Even the pure form of these CPU kernels uses memory that it shouldn't, so there is nothing to compare with."""
    has_16_bits = any(t.element_size() == 2 for t in tensors(call))
    return op.among("adaptive_max_pool3d_backward") or (op.among("_fused_sgd") and has_16_bits)


def on_device(op: Operator, call: Call, device: str) -> Iterator[Call]:
    """A bad index ends a CUDA context, so the CPU sees each call first. A GPU also takes numbers from CPU tensors."""
    if device == "cpu":
        if not is_erratic(op, call):
            yield call
        return
    with contextlib.suppress(NotImplementedError):
        if op.text("effects") != "collective":
            invoke(op, call)
    pairs = zip(op.arguments, call, strict=True)
    moved = [value if formal.name == "scalars" else mapped(value, lambda t: t.to(device)) for formal, value in pairs]
    yield moved
    is_number = [i > 0 and isinstance(value, torch.Tensor) and value.dim() == 0 for i, value in enumerate(call)]
    if any(is_number):
        yield [here if stays else there for here, there, stays in zip(call, moved, is_number, strict=True)]


class Witness:
    """Tells the supervisor what a worker is about to run and what has failed so far, in case it dies."""

    def __init__(self, job: Job, progress: Any, sink: Any, waits: bool) -> None:
        self.findings, self.progress, self.sink, self.waits = job.findings, progress, sink, waits
        self.told = len(job.findings.failed)

    def __call__(self, case: Domain | None) -> None:
        """`None` stands for the pure operator."""
        if self.waits:
            torch.cuda.synchronize()
        if self.told < len(self.findings.failed):
            self.told = len(self.findings.failed)
            self.sink.send((self.findings, False))
        self.progress[1:] = case or (-1, 0, 0)


def sweep(job: Job, device: str, every: int, watch: Witness) -> None:
    """A call runs in the first dtype that it takes and one other, and a large call in all."""
    turns = itertools.count(len(job.twin.name))
    for number, (op, given) in enumerate(job.calls):
        if number in job.fatal or not tensors(given):
            continue
        watch(None)
        watch.progress[0] = number
        usable = []
        for typed in samples.in_each_dtype(op, given):
            with contextlib.suppress(*REFUSALS):
                for call in on_device(op, typed, device):
                    trials = Trials(op, job.twin, call, job.findings, watch)
                    usable += [trials] if trials.fits() else []
        is_large = max(t.numel() for t in tensors(given)) > LARGE
        for i, trials in enumerate(usable):
            if i == 0 or is_large or i - 1 == number % (len(usable) - 1):
                trials.run(lambda: next(turns) % every == 0, is_thorough=i == 0)
            if is_large and i < 2 and device == "cpu":  # as on a processor that oneDNN doesn't serve
                with torch.backends.mkldnn.flags(enabled=False):
                    trials.run(lambda: next(turns) % every == 0, is_thorough=False)
    if device == "cuda":
        torch.cuda.synchronize()


def _work(jobs: list[Job], device: str, every: int, progress: Any, sink: Any) -> None:
    for job in jobs:
        signal.alarm(SECONDS_PER_TWIN)
        with torch.no_grad():
            sweep(job, device, every, Witness(job, progress, sink, waits=device == "cuda" and job is jobs[0]))
        sink.send((job.findings, True))


def supervise(jobs: list[Job], device: str, every: int) -> Iterator[Job]:
    """A death is blamed on a call only if its twin was the worker's first, since another may have spoiled the heap."""
    done = 0
    progress = FORK.RawArray("i", 4)
    while (first := done) < len(jobs):
        source, sink = FORK.Pipe(duplex=False)
        worker = FORK.Process(target=_work, args=(jobs[first:], device, every, progress, sink))
        worker.start()
        sink.close()
        known = len(jobs[first].findings.failed)
        for findings, is_done in received(source):
            jobs[done].findings = findings
            if is_done:
                yield jobs[done]
                done += 1
        worker.join()
        if done == first and len(jobs[first].findings.failed) == known:
            _blame(jobs[first], *progress)


def _blame(job: Job, number: int, layouts: int, overlap: int, is_empty: int) -> None:
    case = Domain(Layouts(layouts), Overlap(overlap), bool(is_empty))
    if not job.calls:
        raise RuntimeError(f"the sweep of {job.twin.name} fails outside any kernel")
    print(f"{job.twin.name if layouts >= 0 else job.calls[number][0].name} dies of sample {number}", file=sys.stderr)
    if number in job.fatal or case in job.findings.failed:
        job.findings.failed[Domain(Layouts.all_contiguous)] = f"spoils the heap by sample {number}"
        job.calls = []
    elif layouts < 0:
        job.fatal.add(number)
    else:
        job.findings.failed[case] = f"crashes on sample {number}"


def received(source: Any) -> Iterator[Any]:
    with contextlib.suppress(EOFError):
        while True:
            yield source.recv()


def conclude(twin: Operator, findings: Findings) -> tuple[Domain, str]:
    """The largest domain with passes and no failure: layouts count first, then overlap, then empty tensors."""
    failed, passed = findings.failed, findings.passed
    if Domain(Layouts.none) in failed:
        return Domain(Layouts.differs), failed[Domain(Layouts.none)]
    if not any(not case.takes_empty for case in [*passed, *failed]):
        return Domain(), "no sample"
    # Ranks must agree on the order of elements, which a group of one can't show.
    most = Layouts.contiguous if twin.text("effects") == "collective" else Layouts.any
    layouts = max(each for each in Layouts if each <= most and findings.is_open(Domain(each)))
    is_unary = sum("Tensor" in str(each.type) for each in twin.arguments) == 1 and "elementwise" in twin.traits
    tried = {Overlap.none, *(Overlap if is_unary else (case.overlap for case in passed if not case.takes_empty))}
    overlap = max(each for each in tried if findings.is_open(Domain(layouts, each)))
    takes_empty = any(case.takes_empty for case in passed) and findings.is_open(Domain(layouts, overlap, True))
    domain = Domain(layouts, overlap, takes_empty) if layouts > Layouts.none else Domain()
    # Nearly every kernel refuses `same_elements`, which is not worth a note.
    beyond = [Domain(Layouts(min(layouts + 1, Layouts.any))), Domain(layouts, Overlap.identical)]
    beyond.append(Domain(layouts, overlap, True))
    reasons = (next((why for case, why in failed.items() if more.holds(case)), "") for more in beyond)
    return domain, "; ".join(filter(None, dict.fromkeys(reasons)))


def _share(jobs: list[Job], device: str, every: int, sink: Any) -> None:
    for job in supervise(jobs, device, every):
        sink.send((job.twin.name, job.findings))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", choices=twin_evidence.DEVICES, default="cpu")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--output", type=Path, help="instead of the stored table")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    jobs = jobs_for(operators(with_evidence=False))
    shares = [(jobs[i :: options.jobs], *FORK.Pipe(duplex=False)) for i in range(options.jobs)]
    for share, _, sink in shares:
        FORK.Process(target=_share, args=(share, options.device, 1, sink)).start()
        sink.close()
    found, sources = {}, [source for _, source, _ in shares]
    while sources:
        source: Any = multiprocessing.connection.wait(sources)[0]
        try:
            name, found[name] = source.recv()
        except EOFError:
            sources.remove(source)
    machine = torch.cuda.get_device_name() if options.device == "cuda" else torch.backends.cpu.get_cpu_capability()
    origin = f"PyTorch {torch.__version__}, {machine}, {sum(each.trials for each in found.values())} trials"
    rows = {job.twin.name: conclude(job.twin, found[job.twin.name]) for job in jobs if job.twin.name in found}
    twin_evidence.write(options.output or twin_evidence.FOLDER / f"{options.device}.tsv", origin, rows)
    print(f"{origin}: {len(rows)} of {len(jobs)} twins")
    return 0 if len(rows) == len(jobs) else 1


if __name__ == "__main__":
    sys.exit(main())
