"""Turns the settings of `quatro serve` into a sandbox's: a throwaway service for tests."""

import argparse
import os
import tempfile
from contextlib import ExitStack, suppress
from ipaddress import ip_address

from quatro.errors import CommandError

# Nothing in a sandbox has to outlive a power cut.
REDIS_OPTIONS = ("--appendfsync", "no")

# These may describe a real deployment, or the user's own app, so a sandbox must not follow them.
_IGNORED_VARIABLES = ("QUATRO_REDIS_URL", "REDIS_URL", "QUATRO_REDIS_REPLICAS", "QUATRO_HOST")


def prepare(arguments: argparse.Namespace, cleanup: ExitStack) -> None:
    """Put a sandbox's settings in the environment, with a data folder that `cleanup` removes.

    Raises CommandError for a flag that would make the sandbox reach real data or other machines.
    """
    if arguments.data_dir is not None or arguments.redis_url is not None:
        raise CommandError("--sandbox has data of its own, so leave out --data-dir and --redis-url")
    if arguments.host is not None and not _is_loopback(arguments.host):
        raise CommandError("--sandbox listens only on loopback; give --host 127.0.0.1 or ::1")
    try:
        folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="quatro-sandbox-"))
    except OSError as error:
        raise CommandError(f"Cannot make a folder for the sandbox: {error}") from None
    for variable in _IGNORED_VARIABLES:
        os.environ.pop(variable, None)
    os.environ.update(
        QUATRO_DATA_DIR=folder,
        QUATRO_RATE_LIMIT="off",
        QUATRO_WEBHOOK_NETWORKS=f"127.0.0.0/8 ::1 {os.getenv('QUATRO_WEBHOOK_NETWORKS', '')}",
        QUATRO_WORKERS="1",  # One starts sooner than two. A --workers flag is applied later.
    )


def _is_loopback(host: str) -> bool:
    """Return True if only this machine can reach a server that listens on `host`."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"
