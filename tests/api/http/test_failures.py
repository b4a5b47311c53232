"""What werkzeug's own errors become."""

import json

import pytest
from werkzeug.exceptions import default_exceptions

from quatro.api.http.failures import as_problem
from tests.support.api import refused


@pytest.mark.parametrize("path", ["/js/api.js", "/", "/docs/swagger-ui.css"])
def test_a_range_past_the_end_of_a_file(api, path):
    whole = api.get(path).content
    response = api.request("GET", path, headers={"Range": f"bytes={len(whole)}-"})
    assert f"{len(whole)} bytes" in refused(response, 416, "range_not_satisfiable")["detail"]
    assert response.headers["content-range"] == f"bytes */{len(whole)}"
    last = api.request("GET", path, headers={"Range": f"bytes={len(whole) - 1}-"})
    assert (last.status_code, last.content) == (206, whole[-1:])


@pytest.mark.parametrize(
    ("raised", "status", "code"),
    [
        (400, 400, "malformed_request"),
        (408, 408, "too_slow"),
        (412, 412, "precondition_failed"),
        (413, 413, "too_large"),
        (417, 400, "malformed_request"),
        (500, 500, "internal_error"),
        (502, 500, "internal_error"),
    ],
)
def test_an_http_error_keeps_its_meaning(raised, status, code):
    answer = as_problem(default_exceptions[raised](), {"PATH_INFO": "/"})
    assert (answer.status, json.loads(answer.pieces[0])["code"]) == (status, code)
