import glob
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ambu.shell.invocation import unknown
from ambu.shell.makefiles import read_make
from ambu.shell.task_files import package_scripts, python_commands


def ours(folder, *args):
    def read(name):
        return (folder / name).read_bytes().decode() if (folder / name).is_file() else ""

    return read_make(args, read, lambda pattern: glob.glob(pattern, root_dir=folder), {})  # noqa: PTH207


def lines(folder, *args):
    return [line for _, line in ours(folder, *args).commands]


def assert_agrees_with_make(files, *args):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for path, text in {"src/a.in": "", "src/b.in": "", **files}.items():
            (folder / path).parent.mkdir(exist_ok=True)
            (folder / path).write_text(text)
        real = subprocess.run(
            ["make", "-nBrs", *args], cwd=folder, capture_output=True, text=True, check=True
        )
        found = "\n".join(lines(folder, *args)).splitlines()
        assert [line.split() for line in found] == [line.split() for line in real.stdout.splitlines()]


def values(names):
    """A variable names only earlier ones, since make refuses one that names itself."""
    plain = st.sampled_from(["x", "y.c", "d/z.c", "$$HOME", "$(wildcard src/*.in)", "$(wildcard none*)"])
    forms = st.sampled_from(
        [
            *("$({})", "${{{}}}", "$({}:.c=.o)", "$(patsubst %.c,o/%.o,$({}))", "$(notdir $({}))"),
            *("$(addprefix -I,$({}))", "$(filter-out %.c,$({}))", "$(sort $({}))", "$(if $({}),yes,no)"),
            "$(foreach v,$({}),<$(v)>)",
        ]
    )
    word = plain | st.builds(str.format, forms, st.sampled_from(names)) if names else plain
    return st.lists(word, min_size=1, max_size=3).map(" ".join)


assignments = st.one_of(
    st.builds(f"{name} {{}} {{}}\n".format, st.sampled_from(["=", ":=", "+=", "?="]), values("ABC"[:index]))
    for index, name in enumerate("ABC")
)
conditions = st.sampled_from(
    ["ifdef A", "ifndef B", "ifeq ($(A),x)", "ifneq ($(strip $(B)),)", 'ifeq "$(A)" ""']
)
blocks = st.recursive(
    assignments | st.just("# A = not this\n\n"),
    lambda inner: (
        st.builds("{}\n{}else\n{}endif\n".format, conditions, inner, inner)
        | st.builds("{}\n{}else {}\n{}endif\n".format, conditions, inner, conditions, inner)
    ),
    max_leaves=4,
)
statements = st.lists(blocks, max_size=3).map("".join)


@st.composite
def rules(draw):
    text = "%.out: %.in\n\tmake-one $* $< $@ $(@D)\n"
    for index in range(3):
        later = [f"t{other}" for other in range(index + 1, 3)]
        needs = draw(st.lists(st.sampled_from([*later, "src/a.out", "src/b.out", "src/a.in"]), max_size=3))
        text += f"t{index}: {' '.join(needs)}\n"
        for step in range(draw(st.integers(0, 2))):
            line = f"\t{draw(st.sampled_from(['', '@', '-']))}run{step} $@ [$<] [$^] {draw(values('ABC'))}\n"
            text += f"{draw(conditions)}\n{line}endif\n" if draw(st.booleans()) else line
    return text


@settings(max_examples=150)
@given(statements, statements, rules(), statements, st.sampled_from([(), ("t1",), ("t2", "t0"), ("A=x",)]))
def test_agrees_with_make_on_generated_makefiles(before, included, rules, after, args):
    makefile = f"A =\nB :=\n{before}include mk/*.mk\n-include none.mk\n{rules}{after}"
    assert_agrees_with_make({"Makefile": makefile, "mk/more.mk": included}, *args)


@pytest.mark.parametrize(
    "makefile",
    [
        ".DEFAULT_GOAL := b\na: ; one\nb: a | c ; two $^\nc:\n\tthree \\\n\t  more # kept",
        "all: X += 1\nall: part\n\tall $(X)\npart:\n\tpart $(X)",
        "O = src/a.o src/b.o\nall: $(O)\n$(O): %.o: %.in\n\tcc $< -o $(@F)",
        "define twice\n@say $(1)\nsay $(2)\nendef\nall:\n\t$(call twice,a,b)",
        "define rule\n$(1): ; run $$@\nALL += $(1)\nendef\n$(foreach t,a b,$(eval $(call rule,$(t))))\na: b",
        "all:: ; one\nall:: ; two",
        "all: src/a.z\n%.z: %.y ; zip $<\n%.y: %.in ; yacc $<\n.SECONDARY:",
        "all: src/*.in\n\tuse $^",
    ],
)
def test_agrees_with_make_on_rarer_forms(makefile):
    assert_agrees_with_make({"Makefile": makefile})


def test_a_condition_that_the_environment_may_settle_is_read_both_ways(tmp_path):
    text = "\ufeffifdef CI\r\nRUN = ci\r\nelse\r\nRUN = local\r\nendif\r\nall:\r\n\t$(RUN) $(shell date)\r\n"
    (tmp_path / "Makefile").write_text(text, encoding="utf-8")
    assert lines(tmp_path) == ["date", f"local {unknown()}", f"ci {unknown()}"]


def test_names_the_files_that_it_reads(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/Makefile").write_text("include ../rules.mk Makefile\n-include local.mk")
    assert ours(tmp_path, "-C", "sub").makefiles == ["sub/Makefile", "rules.mk", "sub/local.mk"]


def test_a_value_that_doubles_without_end_is_unknown(tmp_path):
    doubling = "".join(f"V{n + 1} := $(V{n}) $(V{n})\n" for n in range(60))
    (tmp_path / "Makefile").write_text(f"V0 = x\n{doubling}all: ; $(V60)")
    assert lines(tmp_path) == [unknown()]


PIECES = [
    *"$(){}:;=,%#|\\\n\t a",
    "ifeq ",
    "ifdef ",
    "else",
    "endif",
    "define ",
    "$(eval ",
    "$(call a",
    "include ",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_any_text_can_be_read(text):
    run = read_make(["-f", "m"], lambda _: f"first: ; seen\n{text}", lambda _: [], {})
    assert run.makefiles[0] == "m"


def test_package_scripts_come_with_their_hooks_in_order():
    manifest = '\ufeff{"scripts": {"posttest": "c", "test": "b", "pretest": "a", "lint:js": "d", "x": "e"}}'
    assert list(package_scripts(manifest, ["test", "lint:*"]).values()) == ["a", "b", "c", "d"]
    assert package_scripts("[", ["test"]) == {}


def test_a_session_runs_what_its_helpers_run():
    source = "def tests(s):\n    lint(s)\n    s.run('pytest', '-q')\ndef lint(s):\n    s.run('ruff')\n"
    assert python_commands(source + "def docs(s):\n    s.run('mkdocs')", ["tests-3.12"]) == [
        "pytest -q",
        "ruff",
    ]
