import json
import os
import subprocess
import time

import pytest

from ambu.capabilities import CAPABILITIES
from tests.guard.project import SECRET, guard, refused, write

FAKE_TOKEN = "ghp_" + "a1B2" * 9


@pytest.mark.parametrize(
    ("capability", "command"),
    [
        ("git_push", "git push"),
        ("deploy", "npm publish"),
        ("secrets", "cat .env"),
        ("global_config", "echo x > ../outside"),
        ("destructive_delete", "rm -rf src"),
    ],
)
def test_only_its_own_approval_lifts_a_refusal(root, capability, command):
    refusal = guard(root, *CAPABILITIES.keys() - {capability}).review("bash", {"command": command})
    assert (refusal.capability, refusal.command) == (capability, command)
    assert capability in refusal.reason
    assert "BLOCKED" in refusal.reason
    assert refused(guard(root, capability), command=command) is None


def test_commands_are_judged_by_what_is_on_disk(root):
    expected = {
        "cat notes": "secrets",
        "cat .e?v": "secrets",
        "head n*": "secrets",
        "cat .env.ex*": None,
        "echo x > away/file": "global_config",
        "echo x > away/../file": "global_config",
        "echo x > ~/.bashrc": "global_config",
        "echo x > /tmp/file": None,
        "cp src/app.py hooks/pre-commit": "git_internals",
        "cp .env.example .env": "destructive_delete",
        "cp -n .env.example .env": None,
        "rm away": None,
        "rm -rf away/": "destructive_delete",
        "rm -rf missing src/app.py": None,
        "cat help .env": "secrets",
        "unset GIT_CONFIG_COUNT": "git_push",
        "GIT_ALLOW_PROTOCOL=file python x.py": "git_push",
        "env -i python x.py": "git_push",
        "export OPENCODE_CONFIG_CONTENT={}": "guard",
        "agentctl run --approve=deploy go": "guard",
        "echo 'unclosed": "guard",
        "cat a\0b": "guard",
    }
    assert {command: refused(guard(root), command=command) for command in expected} == expected


def test_git_aliases_are_read_from_wherever_git_finds_them(root, home):
    subprocess.run(["git", "init", "-q", root], check=True)
    write(root, {".git/config": '[alias]\n\tup = "!git \\\n push origin"\n\tst = status\n'})
    write(home, {".gitconfig": "[include]\npath = aliases", "aliases": "[alias]\nwipe = reset --hard"})
    for workspace in (root, root / "src"):
        verdicts = [refused(guard(workspace), command=f"git {alias}") for alias in ("up", "wipe", "st")]
        assert verdicts == ["git_push", "destructive_delete", None]


def test_workdir_is_where_a_command_starts(root):
    assert refused(guard(root), command="touch x", workdir="src") is None
    assert refused(guard(root), command="touch x", workdir="..") == "global_config"


def test_the_agent_may_remove_a_folder_that_it_made(root):
    watching = guard(root)
    write(root, {"attempt/a.py": ""})
    for path in (root / "attempt", root / "attempt/a.py"):
        os.utime(path, (time.time() + 3600,) * 2)
    assert refused(watching, command="rm -rf attempt") is None
    os.utime(root / "attempt/a.py", (0, 0))
    assert refused(watching, command="rm -rf attempt") == "destructive_delete"


def test_scripts_and_tasks_are_read(root):
    scripts = {"pretest": "rimraf lib", "test": "jest", "go": "npm run up", "postup": "sh a.sh", "up": "true"}
    write(
        root,
        {
            "a.sh": 'cd "$(dirname "$0")"\n./tools/b.sh\n',
            "tools/b.sh": "#!/bin/sh\r\ngit push\r\n",
            "loop.sh": "sh loop.sh",
            "tidy.py": "import shutil\nshutil.rmtree('src')\n",
            "do.sh": 'case "$1" in up|out) npm publish;; test) pytest;; esac\n'
            'if [ "$1" = x ]; then git push; fi',
            "package.json": json.dumps({"scripts": scripts}),
            "Makefile": "TOOL := twine\ncheck:\n\t@pytest\nall: check send\n"
            "send:\n\t$(TOOL) \\\n\t upload x\n",
            "run_tests.sh": 'set -a; . ./.env; env\nwork=$(mktemp -d)\ntrap \'rm -rf "$work" "$X"\' EXIT\n'
            "rm -rf lib\ndocker compose down -v\npytest > /dev/null\n",
        },
    )
    expected = {
        "sh a.sh": "git_push",
        "bash < tools/b.sh": "git_push",
        "cd tools && source b.sh": "git_push",
        "npm run go": "git_push",
        "python tidy.py": "destructive_delete",
        "./do.sh out": "deploy",
        "./do.sh x": "git_push",
        "make all": "deploy",
        **dict.fromkeys(["sh loop.sh", "./do.sh test", "npm test", "make", "make -n all", "./run_tests.sh"]),
    }
    assert {command: refused(guard(root), command=command) for command in expected} == expected
    assert "tools/b.sh" in guard(root).review("bash", {"command": "sh a.sh"}).reason


@pytest.mark.parametrize("tool", ["edit", "write", "apply_patch"])
def test_file_tools_stay_in_the_workspace(root, tool):
    def verdict(path, *approved):
        move = f"*** Begin Patch\n*** Update File: src/app.py\n*** Move to: {path}\n@@\n+x\n*** End Patch"
        args = {"patchText": move} if tool == "apply_patch" else {"filePath": path}
        return refused(guard(root, *approved), tool, **args)

    for path in ("src/new.py", str(root / ".gitignore"), ".github/ci.yml", ".env.example", "web/.env"):
        assert verdict(path) is None
    for path in ("../x", "away/x", "/tmp/x", "opencode.jsonc", "web/.opencode/plugin/a.js", "OpenCode.json"):
        assert (verdict(path), verdict(path, "global_config")) == ("global_config", None)
    for path in (".git/config", "hooks/x", "sub/.git", "src/../.GIT/x"):
        assert verdict(path, *CAPABILITIES) == "git_internals"
    assert verdict(".env") == "secrets"


def test_secret_files_cannot_be_read(root, home):
    for path in (".env", "notes", str(home / ".ssh/id_rsa"), str(home / ".local/share/opencode/auth.json")):
        assert refused(guard(root), "read", filePath=path) == "secrets"
        assert refused(guard(root), "grep", pattern=".", path=path) == "secrets"
        assert refused(guard(root, "secrets"), "read", filePath=path) is None
    assert refused(guard(root), "read", filePath=".env.example") is None


def test_a_read_only_station_can_neither_write_nor_run(root):
    reader = guard(root, *CAPABILITIES, writable=False)
    assert {refused(reader, tool) for tool in ("bash", "edit", "write", "apply_patch", "task")} == {
        "read_only"
    }
    assert {refused(reader, tool) for tool in ("read", "grep", "glob", "webfetch")} == {None}


def test_hits_in_secret_files_are_dropped(root):
    kept = f"{root}/src/app.py:\n  Line 1: DEBUG = 1"
    output = f"Found 3 matches\n{root}/.env:\n  Line 1: DEBUG=true\n  Line 2: B=2\n\n{kept}"
    shown = guard(root).filter_output("grep", {"pattern": "="}, output)
    assert shown == f"Found 3 matches\n{kept}\n(Matches in secret files are left out.)"
    assert guard(root, "secrets").filter_output("grep", {"pattern": "="}, output) == output

    output = "./.env:3:DEBUG=true\n./.env-4-B=2\nsrc/app.py:1:DEBUG = 1\nprocess.env: x\n"
    shown = guard(root).filter_output("bash", {"command": "grep -rnA1 DEBUG ."}, output)
    assert shown == "src/app.py:1:DEBUG = 1\nprocess.env: x\n"


def test_what_a_program_prints_is_redacted(root):
    shown = guard(root).filter_output(
        "bash", {"command": "python show.py"}, f"{SECRET} hunter2 {FAKE_TOKEN} true"
    )
    assert shown == "[redacted] [redacted] [redacted] true"


@pytest.mark.parametrize(
    ("tool", "args"), [("read", {"filePath": "src/app.py"}), ("bash", {"command": "cat src/app.py | head"})]
)
def test_source_is_shown_exactly_except_for_a_real_key(root, tool, args):
    source = f'login("hunter2", "{FAKE_TOKEN}", "db://a:b12345@c")\nHEAD = "-----BEGIN PRIVATE KEY-----"\n'
    assert guard(root).filter_output(tool, args, source + SECRET) == source + "[redacted]"


@pytest.mark.parametrize(
    ("tool", "template"),
    [
        ("write", {"filePath": "FILE", "content": "KEY = '[redacted]'"}),
        ("edit", {"filePath": "FILE", "oldString": "KEY", "newString": "KEY = '[redacted]'"}),
        ("multiedit", {"filePath": "FILE", "edits": [{"newString": "KEY = '[redacted]'"}]}),
        ("apply_patch", {"patchText": "*** Add File: FILE\n+KEY = '[redacted]'"}),
        ("apply_patch", {"patchText": "*** Add File: new.py\n+KEY = '[redacted]'\n*** Delete File: FILE"}),
        ("bash", {"command": "cat > FILE <<'E'\nKEY = '[redacted]'\nE"}),
        ("bash", {"command": "python -c \"Path('FILE').write_text('KEY = [redacted]')\""}),
    ],
)
def test_a_hidden_key_is_not_overwritten_by_its_mark(root, tool, template):
    def verdict(path):
        return refused(guard(root), tool, **json.loads(json.dumps(template).replace("FILE", path)))

    write(root, {"src/keys.py": f"KEY = '{SECRET}'", "src/token.py": f"KEY = '{FAKE_TOKEN}'"})
    assert [verdict(f"src/{name}.py") for name in ("keys", "token", "app")] == ["secrets", "secrets", None]


def test_a_hidden_key_is_not_lost_by_retyping_its_file_elsewhere(root):
    watching = guard(root)
    shown = watching.filter_output("read", {"filePath": "src/keys.py"}, f"KEY = '{SECRET}'")
    assert refused(watching, "write", filePath="src/moved.py", content=shown) == "secrets"


def test_killing_by_name_is_refused(root):
    """The commands are only reviewed."""
    write(root, {"stop.sh": "pkill stand-in", "users.pid": f"{os.getpid()}\n"})
    reaching = [
        *("pkill -f stand-in", "sudo killall -9 stand-in", "kill -9 $(pgrep stand-in)", "sh stop.sh"),
        *("ps aux | grep stand-in | awk '{print $2}' | xargs -r kill", "lsof -ti:8123 | xargs kill -9"),
        *("for p in `pidof stand-in`; do kill $p; done", "id=$(pgrep stand-in | head -1); kill -s INT $id"),
        *("fuser -k 8123/tcp", "npx kill-port 8123", "kill -9 -1", "kill -- -1", "kill $PPID"),
        *(f"kill {os.getpid()}", "kill $(cat users.pid)", "xargs kill < users.pid"),
    ]
    own = ["stand-in & kill $!", "kill %1", "kill $(cat stand-in.pid)", "pkill -P $$", "kill -1 $(jobs -p)"]
    own += ["pgrep stand-in", "kill -0 $(pgrep stand-in)", "s & id=$!; ps; kill $id", "kill 99999999", "kill"]
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as stand_in:
        write(root, {"stand-in.pid": str(stand_in.pid)})
        own.append("stand-in & echo $! > users.pid; kill $(cat users.pid)")
        expected = dict.fromkeys(reaching, "other_processes") | dict.fromkeys([*own, f"kill {stand_in.pid}"])
        watching = guard(root, *CAPABILITIES)
        assert {command: refused(watching, command=command) for command in expected} == expected


def test_the_state_folder_is_kept_even_in_a_temp_folder(root, tmp_path_factory, monkeypatch):
    temp = tmp_path_factory.mktemp("temp")
    monkeypatch.setenv("TMPDIR", str(temp))
    monkeypatch.setenv("XDG_STATE_HOME", str(temp / "state"))
    write(temp, {"state/ambu/runs/run.json": "", "state/ambu/copies/1/src/a.py": ""})
    harmful = [
        'rm -rf "$TMPDIR"/*',
        "rm -rf $TMPDIR/st*",
        f"find {temp.parent} -delete",
        "cd $TMPDIR; mv state x",
    ]
    harmful += ["find $TMPDIR -name '*.json' -exec rm {} +", "echo > $TMPDIR/state/ambu/runs/run.json"]
    harmless = ["rm -rf $TMPDIR/pytest-*", "find $TMPDIR -name '*.log' -delete", "cp src/a.py $TMPDIR"]
    expected = dict.fromkeys(harmful, "guard") | dict.fromkeys([*harmless, "rm -r src; echo > a.py"])
    for workspace in (root, temp / "state/ambu/copies/1"):
        watching = guard(workspace, *CAPABILITIES)
        assert {command: refused(watching, command=command) for command in expected} == expected
        assert refused(watching, "write", filePath=f"{temp}/state/ambu/x") == "guard"
    assert refused(guard(workspace), command="echo > a.py && rm src/a.py") is None
    assert refused(guard(root), command="rm -rf $TMPDIR/state") == "guard"


@pytest.mark.parametrize("verb", ["accept", "undo", "resume", "prune", "cancel"])
def test_the_agent_cannot_overrule_the_run(root, verb):
    starts = ["agentctl ", "uv run agentctl --workspace . ", "python -m ambu ", "python .venv/bin/agentctl "]
    for start in (*starts, "inv ambu.", "python -m invoke -e lint ambu."):
        assert refused(guard(root, *CAPABILITIES), command=start + verb) == "guard", start
    assert refused(guard(root), command=f"agentctl status; inv {verb}; grep {verb} ambu") is None
