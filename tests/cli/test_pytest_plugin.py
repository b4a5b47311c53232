"""The pytest plugin, and the guide "Testing your client"."""

import subprocess
import sys

import pytest

from tests.support import guides, needs

UNRELATED_TEST = """
import sys

def test_nothing_of_quatro_is_loaded(pytestconfig):
    assert pytestconfig.pluginmanager.has_plugin("pytest_quatro")
    assert not {"quatro", "quatro_sdk"} & sys.modules.keys()
"""


def test_a_run_that_wants_no_sandbox_imports_only_the_plugin(tmp_path):
    (tmp_path / "test_unrelated.py").write_text(UNRELATED_TEST)
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "-p", "pytest_quatro"]
    ran = subprocess.run([*command, "-W", "error"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in ran.stdout, ran.stdout + ran.stderr


@pytest.mark.slow
def test_the_guides_commands_run(launch, tmp_path):
    needs.program("curl"), needs.program("jq")
    assert guides.follow("docs/guides/testing.md", launch, tmp_path).count("1 passed") == 2
