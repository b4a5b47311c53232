import filecmp
import subprocess
import sys
from pathlib import Path

import httpx2
import openapi_spec_validator
import pytest

from quatro.api.openapi import spec as generator
from tests.support.api import ok
from tests.support.contract import check, check_shape, spec, spec_as_written
from tests.support.servers import ROOT


def test_the_spec_is_valid_and_not_stale():
    openapi_spec_validator.validate(spec_as_written())
    assert (ROOT / "openapi.yaml").read_text() == generator.render(), "Run `make generate`"


def test_the_sdk_is_not_stale(tmp_path):
    script = ROOT / "sdk/generator/generate.py"
    subprocess.run([sys.executable, script, ROOT / "openapi.yaml", tmp_path], check=True)
    names = ["models.py", "_operations.py"]
    same, _, _ = filecmp.cmpfiles(tmp_path, ROOT / "sdk/quatro_sdk", names, shallow=False)
    assert same == names, "Run `make generate`"


def test_the_spec_is_served_as_committed(api):
    assert api.get("/openapi.yaml").content == (ROOT / "openapi.yaml").read_bytes()
    assert ok(api.get("/openapi.json")) == spec_as_written()


def test_the_spec_is_small_and_says_each_parameter_and_response_once(api):
    assert len(api.get("/openapi.json").content) < 200_000
    written = spec_as_written()
    entries = [
        *written["components"]["parameters"].values(),
        *written["components"]["responses"].values(),
    ]
    for operations in written["paths"].values():
        for operation in operations.values():
            entries += [*operation["parameters"], *operation["responses"].values()]
    in_full = [repr(entry) for entry in entries if "$ref" not in entry]
    assert len(in_full) == len(set(in_full))


def test_sharing_loses_nothing(monkeypatch):
    monkeypatch.setattr(generator.sharing, "share_repeats", lambda document: None)
    assert generator.build()["paths"] == spec()["paths"]


@pytest.mark.parametrize("kind", ["place", "swap", "exchange"])
def test_a_move_has_a_description_examples_and_its_codes(kind):
    operation = spec()["paths"][f"/v1/games/{{id}}/moves/{kind}"]["post"]
    assert len(operation["description"]) > 100
    check_shape(
        f"{kind.capitalize()}Request",
        operation["requestBody"]["content"]["application/json"]["example"],
    )
    check_shape("Game", operation["responses"]["200"]["content"]["application/json"]["example"])
    conflict = operation["responses"]["409"]
    assert "`not_your_turn`" in conflict["description"]
    check_shape("Problem", example := conflict["content"]["application/problem+json"]["example"])
    assert example["code"] in conflict["x-codes"]


@pytest.mark.slow
def test_schemathesis_finds_no_fault(own, tmp_path):
    stack = own(real=True)
    ada, _ = stack.api.start(rounds=50)
    (tmp_path / "schemathesis.toml").write_text(
        # A real game and its token, so that requests get past the 404 and the 401.
        f'[[operations]]\ninclude-path-regex = "moves|events"\nparameters = {{ id = "{ada.id}" }}\n'
        f'headers = {{ Authorization = "Bearer {ada.token}" }}\n'
        "[parameters]\ntimeout = 0\n"
    )
    checks = [
        "not_a_server_error",
        "status_code_conformance",
        "content_type_conformance",
        "response_headers_conformance",
        "response_schema_conformance",
        "unsupported_method",
    ]
    run = subprocess.run(
        [
            *(
                Path(sys.executable).with_name("schemathesis"),
                "run",
                f"{stack.server.url}/openapi.json",
            ),
            "--checks",
            ",".join(checks),
            "--phases",
            "examples,coverage,fuzzing",
            "--max-examples",
            "20",
            "--seed",
            "1",
            "--exclude-operation-id",
            "games.stream",
        ],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr
    assert '"status":409' in stack.server.log
    assert '"status":500' not in stack.server.log


@pytest.mark.parametrize(("method", "path"), [("GET", "/v1/secret"), ("DELETE", "/v1/rules")])
def test_the_contract_refuses_a_route_that_the_spec_does_not_declare(method, path):
    with pytest.raises(AssertionError, match="The spec has no"):
        check(httpx2.Response(200, json={}, request=httpx2.Request(method, f"http://x{path}")))


def test_every_field_is_described_in_a_sentence():
    for name, schema in spec()["components"]["schemas"].items():
        for field, described in schema.get("properties", {}).items():
            words = described["description"]
            assert len(words.split()) > 2 and words.endswith("."), f"{name}.{field}"
