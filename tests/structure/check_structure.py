"""Checks the rules of the source tree that no compiler enforces."""

import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
Files = Mapping[str, str]

# A folder may include those named here, and all that they may.
ARROWS = {
    "support": [],
    "shape": ["support"],
    "ops": ["shape"],
    "ir": ["ops"],
    "analysis": ["ir"],
    "passes": ["analysis"],
    "dialects": ["ops"],
    "text": ["ir"],
    "config": ["support"],
    "cache": ["passes", "config"],
    "cuda": ["shape"],
    "compiled": ["cache", "text", "dialects"],
    "hoplite.hpp": ["passes"],
}
# What must build with nvcc, and without exceptions or RTTI.
CORE = {"support", "shape", "ops", "ir", "analysis", "passes", "dialects"}
BANNED = {r"\bvirtual\b": "virtual", r"\bstd::function\b": "std::function", r"\bstd::(ranges::)?views\b": "std::views"}
BANNED_IN_CORE = {
    r"\b(try|throw|catch)\b": "exceptions",
    r"\b(typeid|dynamic_cast)\b": "RTTI",
    r"<range/v3": "range-v3",
}
MUTABLE_GLOBAL = re.compile(
    r"^\s*(?:(?:static|inline|thread_local) +)+(?!.*\bconst(?:expr)?\b)[\w:<>, *]+ \w+ *[={;]", re.M
)


def reachable(folder: str) -> set[str]:
    return {folder}.union(*map(reachable, ARROWS[folder]))


def code_of(text: str) -> str:
    return re.sub(
        r"""R"(\w*)\(.*?\)\1"|'(?:\\.|[^'\\])'|"(?:\\.|[^"\\\n])*"|//[^\n]*|/\*.*?\*/""", "", text, flags=re.S
    )


def owning_pass(path: str) -> str | None:
    """The pass that a header is part of. None for one that passes share, and outside `passes/`."""
    found = re.fullmatch(r"passes/(?!detail/)(\w+?)(?:/.*|(?:_types)?\.hpp)", path)
    return found[1] if found else None


def may_include(path: str, included: str) -> bool:
    folder, other = path.split("/")[0], included.split("/")[0]
    if folder == "passes" and owning_pass(included) not in (None, owning_pass(path)):
        return False
    if folder == "passes" and included == f"passes/{owning_pass(included)}.hpp":
        return path.endswith("_impl.hpp")
    return other in reachable(folder) or (folder == "text" and other == "passes" and included.endswith("/types.hpp"))


def header_faults(headers: Files) -> Iterator[str]:
    for path, text in headers.items():
        folder, code = path.split("/")[0], code_of(text)
        if folder not in ARROWS:
            yield f"{path}: its folder has no place among the arrows"
            continue
        for included in re.findall(r"#include <hoplite/(.*)>", text):
            if not may_include(path, included):
                yield f"{path}: may not include {included}"
        for pattern, name in (BANNED | BANNED_IN_CORE if folder in CORE else BANNED).items():
            if re.search(pattern, code):
                yield f"{path}: uses {name}"
        if found := MUTABLE_GLOBAL.search(code):
            yield f"{path}: has global mutable state: {found[0].strip()}"
        if "#pragma once" not in text:
            yield f"{path}: lacks #pragma once"


def example_faults(examples: Files, test_folders: set[str]) -> Iterator[str]:
    """An example shows what a host can do. Strings count too, since some are source that is compiled at run time."""
    for path, text in examples.items():
        if re.search(r"_test\.(cpp|cu)$", path):
            yield f"{path}: a test belongs in tests/"
        for included in re.findall(r'#\s*include\s*[<"]([^>"]*)', text):
            parts = included.split("/")
            if "detail" in parts or "tests" in parts or (len(parts) > 1 and parts[0] in test_folders):
                yield f"{path}: may not include {included}"
        if found := re.search(r"\bdetail\s*::|::\s*detail\b|\bnamespace\s+detail\b", text):
            yield f"{path}: names something private: {found[0]}"
        if path.endswith("CMakeLists.txt") and re.search(r"/tests\b|hoplite_catch|hoplite_test", text):
            yield f"{path}: builds with something from tests/"


def umbrella_faults(headers: Files) -> Iterator[str]:
    """hoplite.hpp reaches each public header up to passes/, but those that only keep a path of an earlier release."""
    reached, waiting = set(), ["hoplite.hpp"]
    while waiting:
        if (path := waiting.pop()) not in reached:
            reached.add(path)
            waiting += re.findall(r"#include <hoplite/(.*)>", headers[path])
    for path, text in headers.items():
        is_public = path.split("/")[0] in reachable("passes") and "/detail/" not in path and "namespace" in text
        if is_public and path not in reached:
            yield f"hoplite.hpp: lacks {path}"


def flattened(text: str) -> str:
    return "\n".join(line.strip() for line in text.splitlines() if line.strip())


def page_faults(pages: Files, sources: Files) -> Iterator[str]:
    """A snippet is a run of lines of one file that the tests build or run. Indentation doesn't count."""
    known = [f"\n{flattened(text)}\n" for text in sources.values()]
    for path, text in pages.items():
        for snippet in re.findall(r"^ *```(?:cpp|c\+\+|cuda|cmake)\n(.*?)^ *```", text, re.M | re.S):
            if not any(f"\n{flattened(snippet)}\n" in source for source in known):
                yield f"{path}: no example or test holds the snippet that starts {flattened(snippet)[:60]!r}"
        for target in re.findall(r"\]\((?!\w+://)([^)#\s]+)", re.sub(r"```.*?```|`[^`]*`", "", text, flags=re.S)):
            if not (ROOT / path).parent.joinpath(target).exists():
                yield f"{path}: the link to {target} leads nowhere"


def read(base: Path, *patterns: str) -> Files:
    paths = sorted(path for pattern in patterns for path in base.glob(pattern))
    return {path.relative_to(base).as_posix(): path.read_text() for path in paths}


def planted_faults_found() -> bool:
    bad = (
        "#include <hoplite/passes/other.hpp>\n#include <hoplite/passes/other/detail/part.hpp>\n"
        "#include <hoplite/text/reader.hpp>\nvirtual void f();\ninline int n = 0;"
    )
    pages = {"README.md": "```cpp\nint unseen;\n```\n[a page](nowhere.md)"}
    examples = {
        "a_test.cpp": '#include <hoplite/ir/detail/a.hpp>\n#include "support/catch.hpp"\nout << "gpu::detail::widen";',
        "CMakeLists.txt": "target_link_libraries(a PRIVATE hoplite_catch)",
    }
    found = [
        *header_faults({"passes/one.hpp": bad}),
        *umbrella_faults({"hoplite.hpp": "", "ir/new.hpp": "namespace hoplite {}"}),
        *page_faults(pages, {"a.cpp": "int seen;"}),
        *example_faults(examples, {"support"}),
    ]
    return len(found) == 14


def main() -> int:
    headers = read(ROOT / "include/hoplite", "**/*.hpp", "**/*.cuh")
    pages = read(ROOT, "README.md", "docs/**/*.md", "examples/**/*.md")
    names = ("*.cpp", "*.hpp", "*.cu", "*.cuh", "CMakeLists.txt")
    sources = read(ROOT, *(f"{folder}/**/{name}" for folder in ("examples", "tests") for name in names))
    examples = {path: text for path, text in sources.items() if path.startswith("examples/")}
    test_folders = {path.split("/")[1] for path in sources if re.fullmatch(r"tests/\w+/.*\.hpp", path)}
    faults = [
        *header_faults(headers),
        *umbrella_faults(headers),
        *page_faults(pages, sources),
        *example_faults(examples, test_folders),
    ]
    if not headers or not examples or not planted_faults_found():
        faults.append("this check is itself broken")
    print(*faults, f"{len(headers)} headers, {len(pages)} pages, {len(faults)} faults", sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
