"""Every client, through an nginx that serves the service at /quatro/ and nothing elsewhere."""

import pytest
from playwright.sync_api import expect

from quatro_sdk import run_bot
from tests.support import needs
from tests.support.servers import Gunicorn, Process, answers, eventually, free_port, quatro

NGINX = """
daemon off; master_process off; user root; pid {folder}/pid; events {{}}
http {{
    access_log off; client_body_temp_path {folder}; proxy_temp_path {folder};
    fastcgi_temp_path {folder}; uwsgi_temp_path {folder}; scgi_temp_path {folder};
    server {{
        listen 127.0.0.1:{port};
        location / {{ return 404; }}
        location /quatro/ {{
            proxy_pass {service}/;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-Prefix /quatro;
        }}
    }}
}}
"""


@pytest.fixture
def origin(stack, launch, tmp_path):
    program, port = needs.program("nginx"), free_port()
    service = launch(Gunicorn, stack.redis.url, trusted_proxies="127.0.0.1").url
    (tmp_path / "nginx.conf").write_text(NGINX.format(folder=tmp_path, port=port, service=service))
    launch(Process, [program, "-e", "stderr", "-c", tmp_path / "nginx.conf"])
    eventually(lambda: answers(f"http://127.0.0.1:{port}/quatro/readyz"))
    return f"http://127.0.0.1:{port}"


@pytest.mark.slow
def test_the_sdk_the_terminal_the_page_and_the_reference(origin, visit):
    url = f"{origin}/quatro"
    game = run_bot(lambda game: game.legal_moves[0], url, bots=["random"])
    assert "Verified" in quatro("replay", f"{url}/v1/games/{game.id}/replay", "--quiet").stdout
    assert "by forfeit" in quatro("play", "--url", url, stdin="resign\n").stdout

    page = visit("/quatro/", origin=origin)
    page.get_by_role("button", name="Start", exact=True).click()
    expect(page.locator(".status h1")).to_contain_text("choose a")
    page.get_by_role("link", name="API reference").click()
    page.get_by_text("Get the rules' constants").click()
    with page.expect_response(f"{url}/v1/rules") as tried:
        page.get_by_role("button", name="Execute").click()
    assert tried.value.status == 200
