"""deploy/: its topology run as plain processes, and the rest checked statically."""

import grp
import json
import pwd
import re
import shlex
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack
from dataclasses import fields
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from select import select
from socketserver import BaseRequestHandler, UDPServer

import kubernetes_validate
import pytest
import yaml

import quatro
from quatro.cli.main import build_parser
from quatro.server.embedded.processes import STOP_TIMEOUT_SECONDS
from quatro.settings import Settings
from quatro_sdk import run_bot
from tests.support import needs
from tests.support.api import Api, ok, refused
from tests.support.servers import (
    ROOT,
    Gunicorn,
    Process,
    RedisServer,
    answers,
    environment,
    eventually,
    free_port,
)

DEPLOY = ROOT / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
# `user` counts only under root, where some builds' default group does not exist.
GLOBALS = f"daemon off; user nobody {grp.getgrgid(pwd.getpwnam('nobody').pw_gid).gr_name};"
MANIFESTS = [
    document
    for path in sorted(DEPLOY.glob("kubernetes/*.yaml"))
    for document in yaml.safe_load_all(path.read_text())
]
DEPLOYMENTS = [manifest for manifest in MANIFESTS if manifest["kind"] == "Deployment"]


@pytest.fixture
def nginx(launch):
    """Starts the shipped file with only its addresses and paths changed."""
    program = needs.program("nginx")
    # Not pytest's folder, which nginx's unprivileged workers may not enter.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)

        def start(*servers, changes=(), dns_port=None):
            port, text = free_port(), (DEPLOY / "nginx.conf").read_text()
            for old, new in [
                *(
                    (f"api{n}:8000 resolve", f"127.0.0.1:{server.port}")
                    for n, server in enumerate(servers, 1)
                ),
                ("127.0.0.11", f"127.0.0.1:{dns_port or free_port()}"),
                ("listen 8080", f"listen 127.0.0.1:{port}"),
                ("/tmp/", f"{folder}/"),
                *changes,
                ("/dev/stdout", f"{folder}/access.log"),
            ]:
                assert old in text
                text = text.replace(old, new)
            Path(folder, "nginx.conf").write_text(text)
            proxy = launch(
                Process,
                [program, "-e", "stderr", "-c", f"{folder}/nginx.conf", "-g", GLOBALS],
            )
            proxy.port, proxy.url, proxy.access = (
                port,
                f"http://127.0.0.1:{port}",
                Path(folder, "access.log"),
            )
            eventually(lambda: answers(f"{proxy.url}/readyz"))
            return proxy

        yield start


@pytest.mark.slow
def test_the_compose_topology_as_plain_processes(launch, nginx, tmp_path):
    redis = launch(RedisServer, "--include", DEPLOY / "redis.conf")
    assert redis.client.config_get("appendfsync") == {"appendfsync": "always"}
    settings = {"trusted_proxies": "127.0.0.1", "rate_limit": "on", "workers": 2}
    servers = [launch(Gunicorn, redis.url, **settings) for _ in range(2)]
    worker = [
        sys.executable,
        "-m",
        *COMPOSE["worker"]["command"],
        "--alive-file",
        tmp_path / "alive",
    ]
    launch(Process, worker, environment(redis_url=redis.url))
    proxy = nginx(*servers)
    api = Api(proxy.url)

    ada, _ = api.position("R2 / Y5")
    url = ada.get()["stream_url"]
    with api.stream(url) as updates:  # the game goes on, so only an unbuffered stream gets here
        next(filter(None, updates))
        ada.play("R2 0")
        assert next(filter(None, updates))["game"]["version"] == 3
    assert all('"route":"/v1/' in server.log for server in servers)
    refused(api.get("/metrics"), 404, "not_found")
    assert answers(f"{servers[0].url}/metrics")
    refused(api.post("/v1/games", content=b" " * 70_000), 413, "too_large")

    servers[0].kill()
    assert run_bot(lambda game: game.legal_moves[0], proxy.url).status == "finished"
    eventually((tmp_path / "alive").exists)  # on a slow disk, a whole game can come first
    servers[1].kill()
    for response in (api.get(url), api.post("/v1/games")):
        refused(response, 503, "unavailable")
    access = proxy.access.read_text()
    assert url.partition("key=")[2] not in access + proxy.log
    assert any(json.loads(line)["request_id"] in servers[1].log for line in access.splitlines())


def test_nginx_limits_one_addresses_open_requests(stack, api, nginx):
    proxy = nginx(*stack.servers, changes=[("addresses 1000", "addresses 1")])
    with socket.create_connection(("127.0.0.1", proxy.port)) as held:
        held.sendall(f"GET {api.create().path}/stream HTTP/1.1\r\nHost: x\r\n\r\n".encode())
        held.recv(1)
        refused(Api(proxy.url).post("/v1/games"), 429, "rate_limited")


def test_behind_nginx_bad_requests_still_get_problems(stack, nginx):
    proxy = nginx(*stack.servers)
    api = Api(proxy.url)
    for response in (
        api.post("/v1/games", params={"_": "x" * 9000}),
        api.post("/v1/games", headers={"X-Long": "x" * 9000}),
        api.post("/v1/games", content=iter([b" " * 70_000])),
    ):
        refused(response, 413, "too_large")
        assert "Retry-After" not in response.headers
    with socket.create_connection(("127.0.0.1", proxy.port)) as broken:
        broken.sendall(b"GET /v1/games HTTP/1.1\r\n\r\n")
        assert b'"malformed_request"' in broken.makefile("rb").read()
    with socket.create_connection(("127.0.0.1", proxy.port)) as slow:
        slow.sendall(b"POST /v1/games HTTP/1.1\r\nHost: x\r\nContent-Length: 500\r\n\r\n")
        eventually(lambda: select([slow], [], [], 0.7)[0] or not slow.send(b" "))
        assert slow.recv(12) == b"HTTP/1.1 408"


class Echo(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(str(self.headers).encode())


class Upstream:
    """Stands in for an API server, and answers with the headers that it got."""

    def __init__(self):
        self.host, self.port, self._open = "127.0.0.1", free_port(), ExitStack()
        self.answer()

    def answer(self):
        self.close()
        server = self._open.enter_context(ThreadingHTTPServer((self.host, self.port), Echo))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self._open.callback(server.shutdown)

    def fall_silent(self):
        """As a stopped container: with its queue full, a socket ignores connects."""
        self.close()
        self._open.enter_context(socket.create_server((self.host, self.port), backlog=0))
        self._open.enter_context(socket.create_connection((self.host, self.port)))

    def close(self):
        self._open.close()


@pytest.fixture
def upstreams():
    pair = Upstream(), Upstream()
    yield pair
    for upstream in pair:
        upstream.close()


# No server is forgiven during a test, however slow the machine.
NEVER_FORGIVEN = ("fail_timeout=5s", "fail_timeout=1h")


def test_nginx_stops_trying_a_silent_server(nginx, upstreams):
    logged = ('"status":$status,', '"status":$status,"tried":"$upstream_addr","uri":"$uri",')
    # With reuseport, the requests are spread over the workers.
    workers = [("processes auto", "processes 4"), (";\n        # For TLS", " reuseport;\n#")]
    proxy = nginx(*upstreams, changes=[NEVER_FORGIVEN, logged, *workers])
    upstreams[0].fall_silent()
    assert all(answers(f"{proxy.url}/counted") for _ in range(12))
    eventually(lambda: proxy.access.read_text().count("/counted") == 12)
    lines = map(json.loads, proxy.access.read_text().splitlines())
    tried = [line["tried"] for line in lines if line["uri"] == "/counted"]
    assert sum(f":{upstreams[0].port}" in addresses for addresses in tried) == 1


@pytest.mark.parametrize("back", [0, 1])
def test_nginx_uses_the_first_server_that_is_back(nginx, upstreams, back):
    proxy = nginx(*upstreams, changes=[NEVER_FORGIVEN])
    for upstream in upstreams:
        upstream.close()
    refused(Api(proxy.url).get("/v1/games"), 503, "unavailable")
    upstreams[back].answer()
    assert all(answers(proxy.url) for _ in range(4))


class Lookup(BaseRequestHandler):
    """Answers as Docker's DNS does, with a lifetime of ten minutes."""

    def handle(self):
        query, reply = self.request
        question = query[12 : query.index(0, 12) + 5]
        address = self.server.addresses.get(question[1 : 1 + question[0]].decode())
        record = b""
        if address and question[-4:-2] == b"\0\1":  # type A
            record = struct.pack("!HHHIH", 0xC00C, 1, 1, 600, 4) + socket.inet_aton(address)
        flags = 0x8180 if address else 0x8183  # no such name
        header = query[:2] + struct.pack("!5H", flags, 1, bool(record), 0, 0)
        reply.sendto(header + question + record, self.client_address)


@pytest.fixture
def dns():
    with UDPServer(("127.0.0.1", 0), Lookup) as server:
        server.addresses = {}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.slow
def test_nginx_follows_a_server_that_comes_back_at_another_address(nginx, upstreams, dns):
    needs.version("nginx", "-v", at_least=(1, 27, 3))
    names = dict(zip(("api1", "api2"), upstreams, strict=True))
    dns.addresses = dict.fromkeys(names, "127.0.0.1")
    ports = [(f"{name}:8000", f"{name}:{server.port}") for name, server in names.items()]
    proxy = nginx(changes=[NEVER_FORGIVEN, *ports], dns_port=dns.server_address[1])
    for host, (name, server) in zip(("127.0.0.2", "127.0.0.3"), names.items(), strict=True):
        dns.addresses = {}
        for upstream in upstreams:
            upstream.close()
        refused(Api(proxy.url).get("/v1/games"), 503, "unavailable")
        server.host = host
        server.answer()
        dns.addresses = {name: host}
        eventually(lambda: answers(proxy.url))


def test_nginx_clears_a_clients_prefix(nginx, upstreams):
    proxy = nginx(*upstreams)
    sent = {"X-Forwarded-Prefix": "/theirs", "X-Other": "passed"}
    arrived = Api(proxy.url).http.get(proxy.url, headers=sent).text
    assert "passed" in arrived
    assert "prefix" not in arrived.lower()


def test_a_backup_restores(launch, tmp_path):
    redis = launch(RedisServer, "--include", DEPLOY / "redis.conf", password="p4ss")
    url = redis.url.replace("//:", "//default:")
    ada, _ = Api(launch(Gunicorn, url).url).position("R2 / Y5")
    saved = ada.play("R2 0")
    (tmp_path / "dump.rdb").write_bytes(redis.snapshot())
    restored = launch(RedisServer, "--dir", tmp_path, "--appendonly", "no")
    restored.client.config_set("appendonly", "yes")
    eventually(
        lambda: (
            list(tmp_path.glob("appendonlydir/*.base.*"))
            and not restored.client.info()["aof_rewrite_in_progress"]
        )
    )
    restored.kill()
    again = launch(RedisServer, "--dir", tmp_path, "--include", DEPLOY / "redis.conf")
    assert ok(Api(launch(Gunicorn, again.url).url).get(ada.path, ada.token)) == saved


def test_the_dockerfile(stack, upstreams):
    lines = (DEPLOY / "Dockerfile").read_text().replace("\\\n", "").splitlines()
    steps = [line.split(" ", 1) for line in lines if line and not line.startswith("#")]
    for word, rest in steps:
        if word == "COPY" and not rest.startswith("--from"):
            assert all((ROOT / source).exists() for source in shlex.split(rest)[:-1])
    last = dict(steps)
    assert int(last["USER"].partition(":")[0]) > 0
    _, *probe = json.loads(last["HEALTHCHECK"].partition("CMD")[2])
    # Through these proxies, a live server would seem dead and a dead one alive.
    live, dead = str(stack.servers[0].port), str(free_port())
    for ports, proxy, healthy in (
        ({"PORT": live}, free_port(), True),
        ({"PORT": dead, "QUATRO_PORT": live}, free_port(), True),
        ({"PORT": dead}, upstreams[0].port, False),
    ):
        env = {k: v for k, v in environment().items() if not k.lower().endswith("_proxy")} | ports
        env["http_proxy"] = f"http://127.0.0.1:{proxy}"
        run = subprocess.run([sys.executable, *probe], env=env, capture_output=True)
        assert (run.returncode == 0) == healthy


@pytest.mark.parametrize(
    ("variables", "for_gunicorn", "for_serve"),
    [
        ({"PORT": ""}, "127.0.0.1:8000", "127.0.0.1:8000"),
        ({"PORT": "5000"}, "0.0.0.0:5000", "127.0.0.1:5000"),
        ({"PORT": "5000", "QUATRO_HOST": "::1"}, "[::1]:5000", "::1:5000"),
        ({"PORT": "5000", "QUATRO_PORT": "6000"}, "127.0.0.1:6000", "127.0.0.1:6000"),
    ],
)
def test_a_platforms_port_is_honoured(variables, for_gunicorn, for_serve):
    show = "from quatro.server import config; print(config.bind, end='')"
    env = environment(redis_url="redis://unused") | variables
    assert subprocess.check_output([sys.executable, "-c", show], env=env, text=True) == for_gunicorn
    settings = Settings.from_env(variables)
    assert f"{settings.host}:{settings.port}" == for_serve


def test_compose_names_real_files_settings_and_services():
    Settings.from_env(COMPOSE["api1"]["environment"])
    known = {f"QUATRO_{setting.name.upper()}" for setting in fields(Settings)}
    for service in COMPOSE.values():
        assert set(service.get("environment", ())) <= known
        assert set(service.get("depends_on", ())) <= set(COMPOSE)
        files = [
            volume.partition(":")[0] for volume in service.get("volumes", ()) if volume[0] == "."
        ]
        assert all((DEPLOY / name).is_file() for name in files)
    assert set(re.findall(r"server (\w+):8000", (DEPLOY / "nginx.conf").read_text())) < set(COMPOSE)
    assert [name for name, service in COMPOSE.items() if "ports" in service] == ["nginx"]


def test_whatever_stops_a_server_leaves_it_time_to_answer_its_waiters():
    show = "from quatro.server import config; print(config.graceful_timeout)"
    env = environment(redis_url="redis://unused")
    grace = int(subprocess.check_output([sys.executable, "-c", show], env=env))
    (api,) = (m for m in MANIFESTS if m["kind"] == "Deployment" and "api" in m["metadata"]["name"])
    pod = api["spec"]["template"]["spec"]
    pause = int(pod["containers"][0]["lifecycle"]["preStop"]["exec"]["command"][1])
    assert grace < pod["terminationGracePeriodSeconds"] - pause
    assert grace < int(COMPOSE["api1"].get("stop_grace_period", "10s").removesuffix("s"))
    assert grace < STOP_TIMEOUT_SECONDS


@pytest.mark.parametrize(
    "manifest", MANIFESTS, ids=lambda m: f"{m['kind']}-{m['metadata']['name']}"
)
def test_a_kubernetes_manifest(manifest):
    kubernetes_validate.validate(manifest, kubernetes_validate.utils.latest_version(), strict=True)
    for container in manifest["spec"].get("template", {}).get("spec", {}).get("containers", ()):
        assert container["livenessProbe"]
        assert set(container["resources"]["limits"]) == {"cpu", "memory"}
        if "command" in container:
            assert build_parser().parse_args(container["command"][1:]).command == "worker"


def test_the_upgrade_steps_stop_every_old_process_before_they_start_a_new_one():
    steps = (ROOT / "docs/guides/running.md").read_text().partition("\n## Upgrade")[2]
    stopped = re.search(r"compose\.yaml stop (.*)\n.*compose\.yaml up", steps)[1].split()
    assert stopped == [name for name, service in COMPOSE.items() if "build" in service]
    deleted = re.search(r"delete deployment (.*) --cascade=foreground\nkubectl apply", steps)[1]
    assert deleted.split() == [deployment["metadata"]["name"] for deployment in DEPLOYMENTS]


def test_a_deployments_selector_names_its_release_so_that_no_other_can_roll_over_it():
    for deployment in DEPLOYMENTS:
        selector, pod = (
            deployment["spec"]["selector"]["matchLabels"],
            deployment["spec"]["template"],
        )
        assert selector == pod["metadata"]["labels"]
        assert selector["release"] == quatro.__version__
        assert pod["spec"]["containers"][0]["image"] == f"quatro:{quatro.__version__}"
