"""Every code block of the README and the docs is run, or else checked as far as it can be."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

import tilewright as tw
from support import ROOT, run_script

BUILD = Path(os.environ.get("TILEWRIGHT_BUILD", ROOT / "build"))
TUTORIAL = "tutorial.md"
FENCE = re.compile(r"^( *)```(.*)\n((?s:.*?))^\1```$", re.M)


class Block(NamedTuple):
    page: str
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page}:{self.line}"


LANGUAGES = {"cpp", "c++", "python", "json", "csv", "diff", "opencl", "sh", "text"}
PAGES = {path.name: path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
BLOCKS = [
    Block(
        page,
        text.count("\n", 0, found.start(3)) + 1,
        found[2],
        re.sub(f"(?m)^{found[1]}", "", found[3]),
    )
    for page, text in sorted(PAGES.items())
    for found in FENCE.finditer(text)
]


def blocks(language):
    return [block for block in BLOCKS if block.language == language]


def is_declaration(block):
    return block.language == "json" and '"variants"' in block.text


def built(name):
    if not (BUILD / name).exists():
        pytest.skip(f"{name} is not built; ./run tests builds it")
    return BUILD / name


def run(*command, codes=(0,), **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode in codes, f"{shlex.join(map(str, command))}\n{done.stderr}"
    return done.stdout


def test_no_block_is_passed_over():
    assert sum(text.count("```") for text in PAGES.values()) == 2 * len(BLOCKS)
    for block in BLOCKS:
        is_diagram = not block.language and " -> " in block.text
        assert is_diagram or block.language in LANGUAGES, block


@pytest.mark.parametrize("block", blocks("c++"), ids=str)
def test_excerpts(block):
    """These are parts of the example family's file. An ellipsis stands for what is left out."""
    whole = "".join((ROOT / "tests/family/center_test.cpp").read_text().split())
    for part in block.text.split("..."):
        assert "".join(part.split()) in whole


def test_cpp(tmp_path):
    """Each block is the body of a function, and may use `tw` and a `queue`."""
    directive = re.compile(r"^#include .*", re.M)
    source = ["#include <iostream>", "#include <tilewright/tilewright.hpp>"]
    source += [line for block in blocks("cpp") for line in directive.findall(block.text)]
    source += ["namespace tw = tilewright;", "int main() {"]
    source += ["const tw::Queue queue = tw::default_context().queue();"]
    for block in blocks("cpp"):
        source += ["[&] {", f'#line {block.line} "{block.page}"', directive.sub("", block.text)]
        source += ["}();"]
    (tmp_path / "docs.cpp").write_text("\n".join([*source, "}\n"]))

    run(built("tune"), "new", "box_blur", cwd=tmp_path)
    (tmp_path / "profiles").mkdir()
    flags = ["-std=c++20", f"-I{ROOT / 'include'}", f"-Wl,-rpath,{BUILD}"]
    run(os.environ.get("CXX", "c++"), *flags, "docs.cpp", built("libtilewright.so"), cwd=tmp_path)
    run(tmp_path / "a.out", cwd=tmp_path)


def run_python(source):
    """A list in the comment on a `print` is what it prints."""
    printed = run_script(source).splitlines()
    for promised in re.findall(r"^print\(.*# (\[.*\])$", source, re.M):
        assert promised in printed


@pytest.mark.parametrize("page", sorted({block.page for block in blocks("python")} - {TUTORIAL}))
def test_python(page, tmp_path, monkeypatch):
    """A page's blocks are one program."""
    source = ""
    for block in blocks("python"):
        if block.page == page:
            source += "\n" * (block.line - 1 - source.count("\n")) + block.text
    monkeypatch.chdir(tmp_path)
    if "box_blur.json" in source:
        run(built("tune"), "new", "box_blur")
    run_python(source)


def apply_diff(text):
    for name, changes in re.findall(r"^--- (.*)\n((?:[-+](?!-- ).*\n)+)", text, re.M):
        for sides in re.findall(r"((?:^-.*\n)+)((?:^\+.*\n)+)", changes, re.M):
            old, new = (re.sub(r"(?m)^.", "", side) for side in sides)
            assert old in Path(name).read_text()
            Path(name).write_text(Path(name).read_text().replace(old, new))


def test_the_tutorial(tmp_path, monkeypatch):
    """Follows it, with short budgets. What it shows of an output is there, but for the figures."""

    def words_of(text):
        return " ".join(re.sub(r"[\d.]+", "", text).split())

    monkeypatch.chdir(tmp_path)
    output = ""
    for block in (each for each in BLOCKS if each.page == TUTORIAL):
        if block.language == "sh":
            codes = (1,) if "# fails" in block.text else (0,)
            for _, *arguments in commands(block):
                arguments = [re.sub(r"^\d+s$", "2s", each) for each in arguments]
                output = run(built("tune"), *arguments, codes=codes)
        elif block.language == "text":
            for part in re.split(r"\n|\.\.\.", block.text):
                assert words_of(part) in words_of(output), block
        elif block.language == "diff":
            apply_diff(block.text)
        elif block.language == "python":
            run_python(block.text)


@pytest.mark.parametrize(
    "block", [each for each in BLOCKS if each.language == "opencl" or is_declaration(each)], ids=str
)
def test_the_starting_template(block, tmp_path):
    run(built("tune"), "new", "box_blur", cwd=tmp_path)
    assert any(block.text in path.read_text() for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    "block", [each for each in blocks("json") if not is_declaration(each)], ids=str
)
def test_profiles(block):
    tw.Context(tw.default_device()).load_profile_json(block.text)


@pytest.mark.parametrize("block", blocks("csv"), ids=str)
def test_workloads(block, tmp_path):
    (tmp_path / "calls.csv").write_text(block.text)
    run(built("tune"), "explain", "--workload", tmp_path / "calls.csv")


def commands(block):
    """The words of each command, without its comment and the variables that it sets."""
    for line in re.split(r"\n|&&", re.sub(r"\\\n|(?:^|\s)[#>].*", " ", block.text)):
        words = shlex.split(line)
        while words and re.match(r"\w+=", words[0]):
            del words[0]
        if words:
            yield words


def check_accepted(program, arguments, folder):
    """With no device in sight, it stops at once: with 2 for a wrong command line, else with 1."""
    hidden = {**os.environ, "OCL_ICD_VENDORS": str(folder), "XDG_CACHE_HOME": str(folder)}
    hidden.pop("OCL_ICD_FILENAMES", None)
    run(built(program), *arguments, codes=(0, 1), cwd=folder, env=hidden)


def check_command(words, folder):
    script = (ROOT / "run").read_text()
    match words:
        case ["tune", *arguments] | ["./run", "tune", *arguments]:
            check_accepted("tune", arguments, folder)
        case ["mpirun" | "srun", *arguments]:
            check_command(arguments[arguments.index("tune") :], folder)
        case ["./run", "bench", *arguments]:
            check_accepted("tilewright-bench", arguments, folder)
        case ["build/tilewright-search-bench", *arguments]:
            check_accepted("tilewright-search-bench", arguments, folder)
        case ["./run", name, *_]:
            assert f"run_{name}()" in script
        case ["python3", path, *_]:
            assert (ROOT / path).is_file() or f"Save this as `{path}`" in PAGES["start.md"]
        case ["source", path]:
            assert f"    {Path(path).parent.name})" in (ROOT / "tests/drivers.sh").read_text()
        case ["sudo", "apt-get", "install", *packages]:
            assert set(packages) <= set(re.split(r"[\s()]", script))
        case ["cmake", *_] | ["pip", "install", *_]:
            pass  # Installing is slow, and has tests of its own.
        case _:
            assert words == ["./my-program"], "this test does not know the command"


@pytest.mark.parametrize("block", blocks("sh"), ids=str)
def test_command_lines(block, tmp_path):
    for words in commands(block):
        check_command(words, tmp_path)


@pytest.mark.parametrize("line", ["tune --budget soon", "./run bench gemm --dtype int8", "tone"])
def test_a_wrong_command_line_is_noticed(line, tmp_path):
    with pytest.raises(AssertionError):
        check_command(line.split(), tmp_path)
