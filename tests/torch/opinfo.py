"""Runs PyTorch's OpInfo samples through hoplite-opt, and compares results and inferred types with eager mode.

Prints a line for each finding and a line of counts for each mode, and exits with 1 if hoplite is at fault: `wrong`,
`raises` or `crash` for a rewritten graph, `refused`, or `mistyped`. It is not at fault for `tracer`, where the graph
differs from eager mode before hoplite-opt has seen it, nor for `skipped`, where PyTorch fails by itself.

Most of a first run goes into tracing, so the traced graphs and eager mode's results are kept in --traces.
"""

import argparse
import collections
import gc
import hashlib
import itertools
import logging
import multiprocessing
import multiprocessing.connection
import os
import re
import signal
import sys
import time
import warnings
from pathlib import Path

import opinfo_checks as checks
import torch
from opinfo_checks import Finding, Recording
from opinfo_programs import OPERATORS, Mode, programs

ROOT = Path(__file__).resolve().parents[2]
LAYOUTS = ("given", "reversed", "channels_last")
ALL_MODES = [
    *(Mode(layout=layout, backward=backward) for backward in (False, True) for layout in LAYOUTS),
    Mode(dtype="int64"),
    Mode(dtype="bfloat16"),
]
REWRITE_FAULTS = ("wrong", "raises", "refused")
FAULTS = (*REWRITE_FAULTS, "crash", "mistyped")
PRINTED = (*FAULTS, "tracer", "skipped")
COUNTED = (*PRINTED, "untraced", "untyped", "typed_as_fake")
CPU_SECONDS_AN_OPERATOR = 120


def trace_folder(options):
    """Named after all that a recording depends on."""
    sources = [*Path(__file__).parent.glob("opinfo*.py"), *(ROOT / "examples/torch/hoplite_torch").glob("*.py")]
    facts = [torch.__version__, options.samples, options.levels, options.programs]
    facts += [source.read_text() for source in sorted(sources)]
    return options.traces / hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


class Examination:
    """One operator in one mode. `report(where, finding)` gets what it finds."""

    def __init__(self, op, mode, options, report):
        self.op, self.mode, self.options, self.report = op, mode, options, report
        self.file = options.trace_folder / str(mode) / f"{op.full_name}.pt"
        self.recorded, self.texts, self.is_faultless = [], set(), True

    def run(self):
        # A fault is looked into from the start, since its simpler programs are traced only when they are needed.
        if self.file.exists() and self.passes_as_recorded():
            return
        for index, program in programs(self.op, self.mode, self.options.samples):
            if re.search(self.options.programs, program.name):
                self.examine(index, program, ["aten"] if self.mode.backward else self.options.levels)
        if self.is_faultless:  # or else a kernel may have written over the recordings
            self.file.parent.mkdir(parents=True, exist_ok=True)
            torch.save(self.recorded, staged := self.file.with_suffix(f".{os.getpid()}"))
            staged.replace(self.file)

    def passes_as_recorded(self):
        for where, item in torch.load(self.file, weights_only=False):
            for finding in checks.check(item) if isinstance(item, Recording) else [item]:
                if finding.kind in FAULTS:
                    return False
                self.report(where, finding)
        return True

    def examine(self, index, program, levels):
        """Whether a rewrite was at fault."""
        try:
            expected = checks.run(program.function, program.inputs)
        except Exception:  # eager mode doesn't take this sample in this place
            return False
        failed = False
        for level in levels:
            where = f"{index} {level} {program.name}"
            for finding in self.findings(where, program, expected, level):
                self.is_faultless &= finding.kind not in FAULTS
                if finding.kind in REWRITE_FAULTS:
                    failed = True
                    if any([self.examine(index, part, [level]) for part in program.simpler]):
                        continue
                self.report(where, finding)
        return failed

    def findings(self, where, program, expected, level):
        try:
            text, constants = checks.export(program, level)
        except Exception as problem:
            item = Finding("untraced", checks.brief(problem))
        else:
            text = re.sub(r"(?m)^ *# File: .*\n|^\n", "", text)  # so that equal graphs are checked once
            if text in self.texts:
                return []
            self.texts.add(text)
            item = checks.record(program, expected, text, constants)
        self.recorded.append((where, item))
        return checks.check(item) if isinstance(item, Recording) else [item]


def work(tasks, options, parent):
    """Examines the tasks whose indices the parent sends, and answers each with its findings and then None."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # some kernels print
    while (index := parent.recv()) is not None:
        signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_AN_OPERATOR)
        try:
            Examination(*tasks[index], options, lambda *event: parent.send(event)).run()
        except Exception as problem:
            parent.send(("", Finding("skipped", checks.brief(repr(problem)))))
        parent.send(None)


class Worker:
    """A process of its own, since a kernel may kill it."""

    def __init__(self, tasks, options):
        context = multiprocessing.get_context("fork")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=work, args=(tasks, options, far_end), daemon=True)
        self.process.start()
        far_end.close()

    def fileno(self):
        return self.pipe.fileno()

    def take(self, index):
        self.index, self.last = index, ("", Finding("started"))
        self.pipe.send(index)

    def last_words(self):
        self.process.join()
        where, last = self.last
        kind = "crash" if last.kind == "running" else "skipped"
        return where, Finding(kind, f"exit code {self.process.exitcode} after {last.kind} {last.what}", last.text)


def events(tasks, options):
    """Yields each finding as (operator, mode, where, finding)."""
    waiting, busy = iter(range(len(tasks))), set()

    def employ(worker):
        worker.take(index := next(waiting, None))
        if index is None:
            worker.process.join()
        else:
            busy.add(worker)

    for _ in range(options.jobs):
        employ(Worker(tasks, options))
    while busy:
        for worker in multiprocessing.connection.wait(busy):
            try:
                event = worker.pipe.recv()
            except (EOFError, ConnectionError):
                yield *tasks[worker.index], *worker.last_words()
                busy.remove(worker)
                employ(Worker(tasks, options))
                continue
            if event is None:
                busy.remove(worker)
                employ(worker)
            else:
                worker.last = event
                yield *tasks[worker.index], *event


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--layout", default="given", choices=LAYOUTS, help="of the inputs")
    parser.add_argument("--backward", action="store_true", help="store an operator's gradients instead of its results")
    parser.add_argument("--all-modes", action="store_true", help="each layout in both directions, int64 and bfloat16")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth operator")
    parser.add_argument("--offset", type=int, default=0, help="where --every starts; each further mode starts later")
    parser.add_argument("--only", default="", help="a regular expression for operators' names")
    parser.add_argument("--programs", default="", help="the same for programs' names, such as into_result")
    parser.add_argument("--samples", type=int, default=3, help="how many to take of each operator")
    parser.add_argument("--levels", nargs="+", default=["aten", "composite"], choices=["aten", "composite"])
    parser.add_argument("--jobs", type=int, default=1, help="how many workers run at once")
    parser.add_argument("--traces", type=Path, default=ROOT / "build/opinfo", help="a folder for traced graphs")
    parser.add_argument("--keep", type=Path, help="a folder for the graph of each finding, and a log of them all")
    options = parser.parse_args()
    options.trace_folder = trace_folder(options)
    options.modes = ALL_MODES if options.all_modes else [Mode(options.dtype, options.layout, options.backward)]
    return options


def keep(folder, fields, text):
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "findings.tsv", "a") as log:
        print(*fields, sep="\t", file=log)
    if text:
        (folder / f"{' '.join(fields[:-1]).replace(' ', '-')}.fx").write_text(text)


def main():
    options, began = parse_options(), time.time()
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    # Workers would otherwise spend their time walking, and so copying, all of PyTorch's objects.
    gc.freeze()
    gc.set_threshold(50_000)
    step = max(1, options.every // len(options.modes))
    tasks = [
        (op, mode)
        for mode, offset in zip(options.modes, itertools.count(options.offset, step))
        for op in OPERATORS[offset % options.every :: options.every]
        if re.search(options.only, op.full_name)
    ]
    operators, graphs = collections.defaultdict(set), collections.defaultdict(set)
    for op, mode, where, (kind, what, text) in events(tasks, options):
        operators[mode, kind].add(op.full_name)
        if kind == "running":
            graphs[mode].add((op.full_name, where))
        fields = kind, str(mode), op.full_name, where, what
        if kind in PRINTED:
            print(*fields, sep="\t", flush=True)
        if kind in COUNTED and options.keep:
            keep(options.keep, fields, text)
    for mode in options.modes:
        counts = ", ".join(f"{len(operators[mode, kind])} {kind}" for kind in COUNTED)
        print(f"{mode}: {len(graphs[mode])} graphs of {len(operators[mode, 'running'])} operators; operators: {counts}")
    print(f"{sum(os.times()[:4]):.0f} s of CPU, {time.time() - began:.0f} s in all")
    at_fault = any(operators[mode, kind] for mode in options.modes for kind in FAULTS)
    return int(at_fault or not any(graphs.values()))


if __name__ == "__main__":
    sys.exit(main())
