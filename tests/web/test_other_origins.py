"""CORS and the pages' policy."""

import pytest

ORIGIN = {"Origin": "https://play.example.org"}
PREFLIGHT = {**ORIGIN, "Access-Control-Request-Method": "POST"}


@pytest.mark.parametrize(
    "path", ["/v1/games", "/v1/games/x", "/nowhere", "/v1/me", "/openapi.yaml"]
)
def test_every_answer_and_preflight_allows_any_origin(api, path):
    for method in ("GET", "PUT"):
        headers = api.request(method, path, headers=ORIGIN).headers
        assert headers["access-control-allow-origin"] == "*"
        assert "Retry-After" in headers["access-control-expose-headers"]
    preflight = api.request("OPTIONS", path, headers=PREFLIGHT)
    assert (preflight.status_code, preflight.headers["access-control-allow-origin"]) == (204, "*")
    assert (
        "Authorization, Content-Type, Idempotency-Key"
        in preflight.headers["access-control-allow-headers"]
    )


def test_a_setting_narrows_the_origins(own):
    api = own(worker=False, cors_origins="https://play.example.org/, http://localhost:3000").api
    for origin, allowed in [(ORIGIN["Origin"], ORIGIN["Origin"]), ("https://example.org", None)]:
        headers = api.request("GET", "/v1/rules", headers={"Origin": origin}).headers
        assert (headers.get("access-control-allow-origin"), headers["vary"]) == (allowed, "Origin")


@pytest.mark.parametrize("path", ["/", "/docs", "/docs/"])
def test_pages_have_a_strict_policy(api, path):
    policy = api.request("GET", path, headers={"Accept": "text/html"}).headers[
        "content-security-policy"
    ]
    assert policy.startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in policy


@pytest.mark.parametrize(
    "path",
    [
        "/js/..%2F..%2Fsettings.py",
        "/js/reference/..%2F..%2F..%2Fsettings.py",
        "/js/reference",
        "/js/%00",
        "/css/" + "x" * 300,
    ],
)
def test_only_the_pages_files_are_served(api, path):
    assert api.get(path).status_code == 404
