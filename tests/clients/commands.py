"""Runs the generators, compilers and bots of these tests."""

import os
import subprocess


def run(folder, *command, **settings):
    """Returns all that a command printed, and fails the test with that if the command fails."""
    env = {**os.environ, "NO_UPDATE_NOTIFIER": "1", **settings}
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def npm_install(folder, npm, *packages):
    run(folder, npm, "install", "--prefix", folder, "--no-audit", "--no-fund", *packages)
