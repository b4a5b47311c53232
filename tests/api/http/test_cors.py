"""Cross-origin headers. A cache may give one origin's answer to another."""

import pytest

OURS = "https://play.example.org"


@pytest.mark.parametrize(
    ("allowed", "origin", "answer"),
    [
        ("*", OURS, "*"),
        ("*", None, None),
        (OURS, OURS, OURS),
        (OURS, "https://example.org", None),
        (OURS, None, None),
        ("none", "none", None),
    ],
)
def test_the_header_depends_on_the_origin_and_says_so(make_app, allowed, origin, answer):
    client = make_app(cors_origins=allowed).test_client()
    for path in ("/v1/rules", "/v1/nothing", "/js/api.js"):
        response = client.get(path, headers={"Origin": origin} if origin else {})
        assert response.access_control_allow_origin == answer
        assert "Origin" in response.vary


def test_a_preflight_passes_on_any_path(app):
    asked = {"Origin": OURS, "Access-Control-Request-Method": "POST"}
    response = app.test_client().options("/v1/nothing", headers=asked)
    assert (response.status_code, response.access_control_allow_origin) == (204, "*")
    assert "Authorization" in response.access_control_allow_headers
