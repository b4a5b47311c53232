"""Served under a path, behind someone's proxy."""

import re

import pytest
import yaml

from tests.support.api import ok
from tests.support.servers import Gunicorn


def check_links(http, origin, base, prefix, headers=None):
    """`base` is where requests go, and `prefix` what every link must start with."""

    def get(path, **params):
        return http.get(
            base + path, params=params, headers={"Accept": "text/html", **(headers or {})}
        )

    created = http.post(f"{base}/v1/games", headers=headers)
    game = ok(created, 201)["game"]
    assert created.headers["location"] == f"{prefix}/v1/games/{game['id']}"
    assert game["stream_url"].startswith(f"{prefix}/v1/games/")
    text = get(f"/v1/games/{game['id']}", format="text").text
    assert f'"{origin}{prefix}/v1/games/{game["id"]}/seats' in text
    assert ok(get("/openapi.json"))["servers"] == [{"url": prefix or "/"}]
    assert f"\nservers:\n- url: {prefix or '/'}\n" in get("/openapi.yaml").text
    assert yaml.safe_load(get("/openapi.yaml").text[:3000].partition("\ntags:")[0])["servers"]
    assert f'"{origin}{prefix}/v1/games?format=text"' in get("/llms.txt").text
    assert get("/v1").links["service-desc"]["url"] == f"{prefix}/openapi.json"
    for page in ("", "/", "/docs", "/docs/"):
        links = re.findall(r'(?:href|src)="([^#"]+)"', get(page).text)
        assert len(links) > 3
        for link in links:
            assert link.startswith(f"{prefix}/") and get(link.removeprefix(prefix)).is_success


@pytest.mark.parametrize("proxy_strips_it", [True, False])
def test_script_name(stack, api, launch, monkeypatch, proxy_strips_it):
    monkeypatch.setenv("SCRIPT_NAME", "/games/quatro/")
    url = launch(Gunicorn, stack.redis.url).url
    check_links(api.http, url, url if proxy_strips_it else f"{url}/games/quatro", "/games/quatro")


def test_only_a_trusted_proxy_may_give_a_prefix_and_only_a_plain_one(stack, api, launch):
    trusting = launch(Gunicorn, stack.redis.url, trusted_proxies="127.0.0.1").url
    for url, given, prefix in [
        (trusting, "/quatro/", "/quatro"),
        (stack.url, "/quatro", ""),
        (trusting, "//evil.example", ""),
        (trusting, '/a"><b', ""),
        (trusting, "/..", ""),
    ]:
        check_links(api.http, url, url, prefix, {"X-Forwarded-Prefix": given})


def test_only_a_trusted_proxy_may_give_the_scheme(stack, api, launch):
    trusting = launch(Gunicorn, stack.redis.url, trusted_proxies="127.0.0.1").url
    for url, given, scheme in [
        (trusting, "https", "https"),
        (trusting, "$(x)", "http"),
        (stack.url, "https", "http"),
    ]:
        answer = api.http.post(f"{url}/v1/games?format=text", headers={"X-Forwarded-Proto": given})
        assert set(re.findall(r'"(\S+)://', answer.text)) == {scheme}
