import json

import pytest

from ambu.checks.reinstall import Installation
from tests.checks.projects import write

SITE = ".nox/tests/lib/python3.11/site-packages"
LOG = "nox > Running session tests\nnox > Reusing existing virtual environment at .nox/tests.\nnox > pytest\n"
FILES = {
    "noxfile.py": "import nox\nfrom tools.pins import PINS\n",
    "tools/pins.py": "",
    "setup.py": "",
    "requirements.txt": "",
    "src/calc/core.py": "",
    "src/calc/speed.c": "",
    "src/calc/compiled.py": "",
    "src/copied/core.py": "",
}


def observe(root, log=LOG):
    write(root, {**FILES, f"{SITE}/copied/core.py": "", "src/calc/compiled.abi3.so": ""})
    return Installation.observe(root, list(FILES), root / "noxfile.py", log)


@pytest.mark.parametrize("edited", [*FILES, "src/calc/new.py", f"{SITE}/by_hand.py"])
def test_only_an_edit_to_a_module_imported_in_place_keeps_the_installation(tmp_path, edited):
    installation = observe(tmp_path)
    write(tmp_path, {edited: FILES.get(edited, "") + "# edited\n"})
    files = [*FILES, edited] if edited.startswith("src/") else list(FILES)
    if edited.startswith(SITE):
        (tmp_path / SITE).touch()
    assert installation.holds(tmp_path, files, tmp_path / "noxfile.py") is (edited == "src/calc/core.py")


def test_a_copy_of_a_local_package_is_always_reinstalled(tmp_path):
    write(
        tmp_path,
        {f"{SITE}/a-1.dist-info/direct_url.json": json.dumps({"url": tmp_path.as_uri(), "dir_info": {}})},
    )
    assert observe(tmp_path) is None


def test_so_is_a_session_whose_environment_is_unknown(tmp_path):
    assert observe(tmp_path, LOG + "nox > Running session other\n") is None
