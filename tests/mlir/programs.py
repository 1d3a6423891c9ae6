"""Random MLIR functions on small matrices, each with a Python model of what it returns.

A statement adds its text and one step of the model. In the model a tensor is a tuple of rows, and never changes.
"""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

Matrix = tuple[tuple[int, ...], ...]
State = dict[str, Any]
Step = Callable[[State], None]

WHOLE, HALF, TILE, ROW, ANY = "4x4", "2x4", "2x2", "4", "?x4"
SAME, TURNED = "affine_map<(i, j) -> (i, j)>", "affine_map<(i, j) -> (j, i)>"
PRELUDE = [f"%c{k} = arith.constant {k} : index" for k in range(5)] + ["%k = arith.constant 3 : i32"]
ARGUMENTS = {"%a": WHOLE, "%b": WHOLE, "%h": HALF, "%fixed": WHOLE}
RESULTS = (WHOLE, WHOLE, HALF, TILE)
# (at, trips, go): an offset of at most 2, a number of trips, and a condition.
RUNS = ((1, 3, True), (2, 2, False), (0, 0, True), (0, 1, False))


def tensor(shape: str) -> str:
    return f"tensor<{shape}xi32>"


def types(shapes: Sequence[str]) -> str:
    return ", ".join(map(tensor, shapes))


def wrapped(number: int) -> int:
    return (number + 2**31) % 2**32 - 2**31


def part(of: Matrix, top: int, left: int, height: int, width: int) -> Matrix:
    return tuple(row[left : left + width] for row in of[top : top + height])


def put(into: Matrix, top: int, left: int, piece: Matrix) -> Matrix:
    rows = (row[:left] + new + row[left + len(new) :] for row, new in zip(into[top:], piece, strict=False))
    return (*into[:top], *rows, *into[top + len(piece) :])


def combined(a: Matrix, b: Matrix) -> Matrix:
    return tuple(tuple(wrapped(x + 3 * y) for x, y in zip(*rows, strict=True)) for rows in zip(a, b, strict=True))


def counting(shape: str, first: int) -> Matrix:
    height, width = map(int, shape.split("x"))
    return tuple(tuple(range(first + i * width, first + (i + 1) * width)) for i in range(height))


def play(steps: Sequence[Step], state: State) -> None:
    for step in steps:
        step(state)


@dataclass
class Window:
    """A part of a whole matrix. Its fields name index values."""

    shape: str
    top: str
    left: str
    height: str

    def text(self) -> str:
        sizes = {ROW: "1, 4", ANY: f"{self.height}, 4"}.get(self.shape, self.shape.replace("x", ", "))
        return f"[{self.top}, {self.left}] [{sizes}] [1, 1]"


@dataclass
class Function:
    name: str
    dice: random.Random
    callees: Sequence["Function"] = ()
    lines: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    values: dict[str, list[str]] = field(default_factory=dict)
    results: list[str] = field(default_factory=list)
    count: int = 0
    depth: int = 0

    def __post_init__(self) -> None:
        self.values = {WHOLE: ["%fixed", "%b", "%a"], HALF: ["%h"], TILE: [], "scalar": ["%k"]}
        self.values["index"] = ["%c0", "%c1", "%c2", "%at"]
        self.lines += [*PRELUDE, f"%empty = tensor.empty() : {tensor(WHOLE)}"]
        self.values[TILE].append(self.define(f"arith.constant dense<7> : {tensor(TILE)}", lambda _: ((7, 7),) * 2))
        self.block(self.dice.randint(2, 8))
        self.results = [self.pick(shape) for shape in RESULTS] + [self.values["scalar"][-1]]

    def text(self) -> str:
        given = [f"{name}: {tensor(shape)}" for name, shape in ARGUMENTS.items()]
        head = f"{', '.join(given)} {{bufferization.writable = false}}, %at: index, %trips: index, %go: i1"
        end = f"return {', '.join(self.results)} : {types(RESULTS)}, i32"
        return "\n".join([f"func.func @{self.name}({head}) -> ({types(RESULTS)}, i32) {{", *self.lines, end, "}\n"])

    def call_text(self, arguments: Sequence[str]) -> str:
        signature = f"({types(list(ARGUMENTS.values()))}, index, index, i1) -> ({types(RESULTS)}, i32)"
        return f"func.call @{self.name}({', '.join(arguments)}, %at, %trips, %go) : {signature}"

    def __call__(self, arguments: Sequence[Matrix], at: int, trips: int, go: bool) -> list[Any]:
        state: State = {f"%c{k}": k for k in range(5)} | {"%k": 3, "%at": at, "%trips": trips, "%go": go}
        state.update(zip(ARGUMENTS, arguments, strict=True))
        play(self.steps, state)
        return [state[each] for each in self.results]

    def new_name(self) -> str:
        self.count += 1
        return f"%v{self.count}"

    def pick(self, kind: str) -> str:
        return self.values[kind][-1] if self.dice.random() < 0.6 else self.dice.choice(self.values[kind])

    def define_all(self, count: int, text: str, model: Callable[[State], Sequence[Any]]) -> list[str]:
        names = [self.new_name() for _ in range(count)]
        self.lines.append(f"{', '.join(names)} = {text}")
        self.steps.append(lambda s: s.update(zip(names, model(s), strict=True)))
        return names

    def define(self, text: str, model: Callable[[State], Any]) -> str:
        return self.define_all(1, text, lambda s: [model(s)])[0]

    @contextmanager
    def region(self, lines: list[str], steps: list[Step]) -> Iterator[None]:
        outer = self.lines, self.steps, self.values
        self.lines, self.steps, self.values = lines, steps, {kind: [*each] for kind, each in self.values.items()}
        self.depth += 1
        yield
        self.depth -= 1
        self.lines, self.steps, self.values = outer

    def offer(self, shapes: Sequence[str], names: Sequence[str]) -> None:
        for shape, name in zip(shapes, names, strict=True):
            self.values[shape].append(name)

    def block(self, length: int) -> None:
        plain = [self.update_any] * 3 + [self.update_part] * 3 + [self.slice, self.slice, self.store, self.load]
        plain += [self.transfer, self.update_two, self.fill_empty, self.select, self.call, self.lookup]
        nested = [self.branch, self.branch, self.loop, self.loop, self.while_loop, self.parallel_loop]
        nested += [self.update_part_in_region, self.hand_on_old_part]
        for _ in range(length):
            self.dice.choice(plain + nested * (self.depth < 2))()

    def any_shape(self) -> str:
        return self.dice.choice([WHOLE, WHOLE, WHOLE, HALF, TILE])

    def window(self, shape: str) -> Window:
        top, left = self.dice.choice(self.values["index"]), self.dice.choice(self.values["index"])
        height = {ROW: "%c1", ANY: self.dice.choice(self.values["index"])}.get(shape, "%c2")
        return Window(shape, top, left if shape == TILE else "%c0", height)

    def cut(self, whole: str, at: Window) -> str:
        text = f"tensor.extract_slice {whole}{at.text()} : {tensor(WHOLE)} to {tensor(at.shape)}"
        return self.define(text, lambda s: part(s[whole], s[at.top], s[at.left], s[at.height], int(at.shape[-1])))

    def paste(self, piece: str, whole: str, at: Window) -> str:
        text = f"tensor.insert_slice {piece} into {whole}{at.text()} : {tensor(at.shape)} into {tensor(WHOLE)}"
        return self.define(text, lambda s: put(s[whole], s[at.top], s[at.left], s[piece]))

    def fill(self, shape: str, into: str) -> str:
        value = self.pick("scalar")
        text = f"linalg.fill ins({value} : i32) outs({into} : {tensor(shape)}) -> {tensor(shape)}"
        return self.define(text, lambda s: tuple((s[value],) * len(row) for row in s.get(into, counting(WHOLE, 0))))

    @staticmethod
    def generic(maps: Sequence[str], shape: str, ins: Sequence[str], outs: Sequence[str], body: str) -> str:
        def listed(names: Sequence[str]) -> str:
            return f"({', '.join(names)} : {types([shape] * len(names))})"

        elements = ", ".join(f"%e{i}: i32" for i in range(len(maps)))
        head = f'{{indexing_maps = [{", ".join(maps)}], iterator_types = ["parallel", "parallel"]}}'
        payload = f"{{ ^bb0({elements}): {body} }} -> ({types([shape] * len(outs))})"
        return f"linalg.generic {head} ins{listed(ins)} outs{listed(outs)} {payload}"

    def update(self, shape: str, into: str, source: str) -> str:
        """`source` has the same sizes."""
        kind = self.dice.randrange(7)
        if kind == 0 or shape == ROW:
            return self.fill(shape, into)
        if kind == 1 and shape != ANY:
            value, row = self.pick("scalar"), self.dice.choice(self.values["index"]) if shape == WHOLE else "%c0"
            text = f"tensor.insert {value} into {into}[{row}, %c1] : {tensor(shape)}"
            return self.define(text, lambda s: put(s[into], s[row], 1, ((s[value],),)))
        if kind == 2:
            text = f"linalg.copy ins({source} : {tensor(shape)}) outs({into} : {tensor(shape)}) -> {tensor(shape)}"
            return self.define(text, lambda s: s[source])
        if kind == 3 and shape == HALF:
            return self.update_flat(into)
        turns = kind == 4 and shape in (WHOLE, TILE)
        body = "%p = arith.muli %e1, %k : i32 %q = arith.addi %p, %e0 : i32 linalg.yield %q : i32"
        text = self.generic([TURNED if turns else SAME, SAME], shape, [source], [into], body)
        return self.define(
            text, lambda s: combined(tuple(zip(*s[source], strict=True)) if turns else s[source], s[into])
        )

    def update_flat(self, into: str) -> str:
        half, flat, value = tensor(HALF), tensor("8"), self.pick("scalar")
        first, second = self.new_name(), self.new_name()
        self.lines.append(f"{first} = tensor.collapse_shape {into} [[0, 1]] : {half} into {flat}")
        self.lines.append(f"{second} = tensor.insert {value} into {first}[%c4] : {flat}")
        text = f"tensor.expand_shape {second} [[0, 1]] output_shape [2, 4] : {flat} into {half}"
        return self.define(text, lambda s: put(s[into], 1, 0, ((s[value],),)))

    def update_any(self) -> None:
        shape = self.any_shape()
        self.values[shape].append(self.update(shape, self.pick(shape), self.pick(shape)))

    def update_part(self) -> None:
        whole, at = self.pick(WHOLE), self.window(self.dice.choice([HALF, TILE, ROW, ANY]))
        beside = self.window(at.shape)
        beside.height = at.height
        source = self.cut(self.pick(WHOLE), beside)
        piece = self.update(at.shape, self.cut(whole, at), source)
        if at.shape in self.values and self.dice.random() < 0.3:
            self.values[at.shape].append(piece)
        self.values[WHOLE].append(self.paste(piece, whole, at if self.dice.random() < 0.8 else beside))

    def through_region(self, shape: str) -> str:
        self.dice.choice([self.branch, self.loop, self.loop, self.while_loop])([shape])
        return self.values[shape][-1]

    def update_part_in_region(self) -> None:
        whole, at = self.pick(WHOLE), self.window(self.dice.choice([HALF, TILE]))
        self.values[at.shape].append(self.cut(whole, at))
        self.values[WHOLE].append(self.paste(self.through_region(at.shape), whole, at))

    def hand_on_old_part(self) -> None:
        """The part must be saved, and what the region returns may lie in that copy."""
        whole, at = self.pick(WHOLE), self.window(self.dice.choice([HALF, TILE]))
        whole = self.update(WHOLE, whole, whole)
        old = self.cut(whole, at)
        self.values[WHOLE].append(self.update(WHOLE, whole, whole))
        self.load()
        self.values[WHOLE].pop()
        self.values[at.shape].append(old)
        way = self.dice.choice([self.through_region, self.through_region, self.peek, self.narrow])
        result, to = way(at.shape), self.window(TILE if way == self.narrow else at.shape)
        self.values[WHOLE].append(self.paste(self.fill(to.shape, result), self.pick(WHOLE), to))
        self.values[at.shape].append(old)

    def peek(self, shape: str) -> str:
        """A call that reads its operand, and returns it."""
        given, total = self.values[shape][-1], self.values["scalar"][-1]
        text = f"func.call @peek{shape}({given}, {total}) : ({tensor(shape)}, i32) -> ({tensor(shape)}, i32)"
        names = self.define_all(2, text, lambda s: [s[given], wrapped(s[total] + s[given][0][0])])
        self.offer([shape, "scalar"], names)
        return names[0]

    def narrow(self, shape: str) -> str:
        """Both ways of a branch yield the same tile of an outer tensor."""
        given, total = self.values[shape][-1], self.values["scalar"][-1]
        way = f"{{ %tile = tensor.extract_slice {given}[0, 0] [2, 2] [1, 1] : {tensor(shape)} to {tensor(TILE)} "
        way += f"scf.yield %tile, {total} : {tensor(TILE)}, i32 }}"
        text = f"scf.if %go -> ({tensor(TILE)}, i32) {way} else {way}"
        return self.define_all(2, text, lambda s: [part(s[given], 0, 0, 2, 2), s[total]])[0]

    def update_two(self) -> None:
        shape = self.any_shape()
        source, first, second = (self.pick(shape) for _ in range(3))
        body = "%p = arith.muli %e1, %k : i32 %q = arith.addi %p, %e0 : i32 linalg.yield %q, %e1 : i32, i32"
        text = self.generic([SAME] * 3, shape, [source], [first, second], body)
        self.offer([shape] * 2, self.define_all(2, text, lambda s: [combined(s[source], s[first]), s[first]]))

    def lookup(self) -> None:
        """The payload reads a tensor of its own accord."""
        table, source, into = (self.pick(WHOLE) for _ in range(3))
        body = f"%p = tensor.extract {table}[%c0, %c0] : {tensor(WHOLE)} "
        body += "%q = arith.addi %p, %e0 : i32 linalg.yield %q : i32"
        text = self.generic([SAME] * 2, WHOLE, [source], [into], body)
        made = self.define(text, lambda s: tuple(tuple(wrapped(x + s[table][0][0]) for x in row) for row in s[source]))
        self.values[WHOLE].append(made)

    def slice(self) -> None:
        at = self.window(self.dice.choice([HALF, TILE]))
        self.values[at.shape].append(self.cut(self.pick(WHOLE), at))

    def store(self) -> None:
        at = self.window(self.dice.choice([HALF, TILE]))
        self.values[WHOLE].append(self.paste(self.pick(at.shape), self.pick(WHOLE), at))

    def load(self) -> None:
        whole, at, total = self.pick(WHOLE), self.window(TILE), self.values["scalar"][-1]
        text = f"tensor.extract {whole}[{at.top}, {at.left}] : {tensor(WHOLE)}"
        one = self.define(text, lambda s: s[whole][s[at.top]][s[at.left]])
        self.values["scalar"].append(
            self.define(f"arith.addi {total}, {one} : i32", lambda s: wrapped(s[total] + s[one]))
        )

    def transfer(self) -> None:
        """Moves part of a row. What lies beyond its end is read as %k, and is not written."""
        source, into, a, b = self.pick(WHOLE), self.pick(WHOLE), self.window(TILE), self.window(TILE)
        width, whole = self.dice.choice([2, 4]), tensor(WHOLE)
        bounds, vector = "{in_bounds = [true]}" * (width == 2), f"vector<{width}xi32>"
        text = f"vector.transfer_read {source}[{a.top}, {a.left}], %k {bounds} : {whole}, {vector}"
        read = self.define(text, lambda s: (s[source][s[a.top]][s[a.left] :] + (3, 3))[:width])
        text = f"vector.transfer_write {read}, {into}[{b.top}, {b.left}] {bounds} : {vector}, {whole}"
        made = self.define(text, lambda s: put(s[into], s[b.top], s[b.left], (s[read][: 4 - s[b.left]],)))
        self.values[WHOLE].append(made)

    def fill_empty(self) -> None:
        shape = self.any_shape()
        empty = (
            "%empty"
            if shape == WHOLE
            else self.define(f"tensor.empty() : {tensor(shape)}", lambda _: counting(shape, 0))
        )
        self.values[shape].append(self.fill(shape, empty))

    def select(self) -> None:
        shape = self.any_shape()
        a, b = self.pick(shape), self.dice.choice(self.values[shape])
        text = f"arith.select %go, {a}, {b} : {tensor(shape)}"
        self.values[shape].append(self.define(text, lambda s: s[a] if s["%go"] else s[b]))

    def call(self) -> None:
        if not self.callees:
            return
        callee, given = self.dice.choice(self.callees), [self.pick(shape) for shape in ARGUMENTS.values()]
        names = self.define_all(
            len(RESULTS) + 1,
            callee.call_text(given),
            lambda s: callee([s[each] for each in given], s["%at"], s["%trips"], s["%go"]),
        )
        self.offer([*RESULTS, "scalar"], names)

    def some_shapes(self) -> list[str]:
        return [self.any_shape() for _ in range(self.dice.choice([1, 1, 2, 3]))]

    def body(self, shapes: Sequence[str], given: Sequence[str], yields: Sequence[str], *counters: str) -> "Body":
        made = Body(list(given))
        with self.region(made.lines, made.steps):
            self.offer(shapes, given)
            self.values["index"] += counters
            self.block(self.dice.randint(0, 3))
            made.yielded = [self.pick(shape) for shape in yields]
        return made

    def branch(self, shapes: Sequence[str] = ()) -> None:
        shapes, is_switch = shapes or self.some_shapes(), self.dice.random() < 0.3
        ways = [self.body([], [], shapes) for _ in range(3 if is_switch else 2)]
        texts = [f"{{\n{way.text()}\nscf.yield {', '.join(way.yielded)} : {types(shapes)}\n}}" for way in ways]
        if is_switch:
            text = f"scf.index_switch %at -> {types(shapes)}\ncase 0 {texts[0]}\ncase 1 {texts[1]}\ndefault {texts[2]}"
        else:
            text = f"scf.if %go -> ({types(shapes)}) {texts[0]} else {texts[1]}"
        names = self.define_all(len(shapes), text, lambda s: ways[s["%at"] if is_switch else not s["%go"]](s, []))
        self.offer(shapes, names)

    def loop(self, shapes: Sequence[str] = ()) -> None:
        shapes = shapes or self.some_shapes()
        counter, end = self.new_name(), self.dice.choice(["%trips", "%trips", "%c2"])
        starts = [self.pick(shape) for shape in shapes]
        body = self.body(shapes, [self.new_name() for _ in shapes], shapes, counter)

        def model(state: State) -> list[Matrix]:
            carries = [state[each] for each in starts]
            for trip in range(state[end]):
                state[counter] = trip
                carries = body(state, carries)
            return carries

        text = f"scf.for {counter} = %c0 to {end} step %c1 iter_args({body.bound(starts)}) -> ({types(shapes)})"
        text += f" {{\n{body.text()}\nscf.yield {', '.join(body.yielded)} : {types(shapes)}\n}}"
        self.offer(shapes, self.define_all(len(shapes), text, model))

    def while_loop(self, shapes: Sequence[str] = ()) -> None:
        shapes = shapes or self.some_shapes()
        passed = shapes if self.dice.random() < 0.6 else self.some_shapes()
        starts = [self.pick(shape) for shape in shapes]
        first, second, test, following = (self.new_name() for _ in range(4))
        before = self.body(shapes, [self.new_name() for _ in shapes], passed)
        after = self.body(passed, [self.new_name() for _ in passed], shapes, second)

        def model(state: State) -> list[Any]:
            values = before(state, [state[each] for each in starts])
            for trip in range(state["%trips"]):
                state[second] = trip
                values = before(state, after(state, values))
            return [state["%trips"], *values]

        taken = ", ".join(f"{name}: {tensor(shape)}" for name, shape in zip(after.given, passed, strict=True))
        lines = [
            f"scf.while ({first} = %c0, {before.bound(starts)})",
            f": (index, {types(shapes)}) -> (index, {types(passed)}) {{",
            before.text(),
            f"{test} = arith.cmpi slt, {first}, %trips : index",
            f"scf.condition({test}) {first}, {', '.join(before.yielded)} : index, {types(passed)}",
            f"}} do {{ ^bb0({second}: index, {taken}):",
            after.text(),
            f"{following} = arith.addi {second}, %c1 : index",
            f"scf.yield {following}, {', '.join(after.yielded)} : index, {types(shapes)}\n}}",
        ]
        self.offer(passed, self.define_all(len(passed) + 1, "\n".join(lines), model)[1:])

    def parallel_loop(self) -> None:
        """Each thread reads and writes only its own half of the shared matrix."""
        start, thread, body = self.pick(WHOLE), self.new_name(), Body([self.new_name()])
        with self.region(body.lines, body.steps):
            top = self.define(f"arith.muli {thread}, %c2 : index", lambda s: 2 * s[thread])
            at = Window(HALF, top, "%c0", "%c2")
            self.values[HALF].append(self.cut(body.given[0], at))
            self.block(self.dice.randint(0, 2))
            body.yielded = [self.update(HALF, self.pick(HALF), self.pick(HALF))]

        def model(state: State) -> Matrix:
            whole: Matrix = state[start]
            for half in range(2):
                state[thread] = half
                whole = put(whole, 2 * half, 0, body(state, [state[start]])[0])
            return whole

        paste = f"{body.yielded[0]} into {body.given[0]}{at.text()} : {tensor(HALF)} into {tensor(WHOLE)}"
        text = f"scf.forall ({thread}) in (2) shared_outs({body.bound([start])}) -> {tensor(WHOLE)} {{\n{body.text()}\n"
        text += f"scf.forall.in_parallel {{ tensor.parallel_insert_slice {paste} }}\n}}"
        self.values[WHOLE].append(self.define(text, model))


@dataclass
class Body:
    given: list[str]
    lines: list[str] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    yielded: list[str] = field(default_factory=list)

    def text(self) -> str:
        return "\n".join(self.lines)

    def bound(self, starts: Sequence[str]) -> str:
        return ", ".join(f"{name} = {start}" for name, start in zip(self.given, starts, strict=True))

    def __call__(self, state: State, arguments: Sequence[Matrix]) -> list[Matrix]:
        state.update(zip(self.given, arguments, strict=True))
        play(self.steps, state)
        return [state[each] for each in self.yielded]


class Program:
    """A function, one that it may call, and a caller that prints its results."""

    def __init__(self, seed: int) -> None:
        dice = random.Random(seed)
        self.seed = seed
        self.callee = Function(f"callee{seed}", dice)
        self.function = Function(f"function{seed}", dice, [self.callee])
        self.arguments = [counting(shape, 10**i) for i, shape in enumerate(ARGUMENTS.values())]

    def text(self) -> str:
        lines = [f"func.func @print{self.seed}(%at: index, %trips: index, %go: i1) {{", *PRELUDE]
        for (name, shape), value in zip(ARGUMENTS.items(), self.arguments, strict=True):
            lines.append(f"{name} = arith.constant dense<{[list(row) for row in value]}> : {tensor(shape)}")
        lines.append(f"%r:{len(RESULTS) + 1} = {self.function.call_text(list(ARGUMENTS))}")
        for i, shape in enumerate(RESULTS):
            vector = f"vector<{shape}xi32>"
            read = f"vector.transfer_read %r#{i}[%c0, %c0], %k {{in_bounds = [true, true]}} : {tensor(shape)}, {vector}"
            lines += [f"%p{i} = {read}", f"vector.print %p{i} : {vector}"]
        lines += [f"vector.print %r#{len(RESULTS)} : i32", "return\n}\n"]
        callee = self.callee.text() if self.callee.name in self.function.text() else ""
        return callee + self.function.text() + "\n".join(lines)

    def expected(self) -> list[str]:
        def spelled(value: Any) -> str:
            return f"( {', '.join(map(spelled, value))} )" if isinstance(value, tuple) else str(value)

        return [spelled(each) for settings in RUNS for each in self.function(self.arguments, *settings)]


def peek_function(shape: str) -> str:
    head = f"func.func private @peek{shape}(%t: {tensor(shape)}, %x: i32) -> ({tensor(shape)}, i32) {{"
    body = [f"%y = tensor.extract %t[%c0, %c0] : {tensor(shape)}", "%z = arith.addi %x, %y : i32"]
    return "\n".join([head, PRELUDE[0], *body, f"return %t, %z : {tensor(shape)}, i32", "}"])


def module(programs: Sequence[Program]) -> str:
    lines = [
        peek_function(HALF),
        peek_function(TILE),
        "func.func @main() {",
        *PRELUDE,
        "%True = arith.constant true",
        "%False = arith.constant false",
    ]
    for each in programs:
        lines += [
            f"call @print{each.seed}(%c{at}, %c{trips}, %{go}) : (index, index, i1) -> ()" for at, trips, go in RUNS
        ]
    return "".join(each.text() for each in programs) + "\n".join([*lines, "return\n}\n"])
