"""A process with mounts and a network of its own, for tests that need a small disk or an open interface."""

import shutil
import subprocess

import pytest

UNSHARE = ["unshare", "--map-root-user", "--mount", "--net", "sh", "-c"]


def in_namespaces(script, *arguments):
    """The command that runs a shell script, which has `arguments` as "$@"."""
    if not shutil.which("unshare") or subprocess.run([*UNSHARE, "mount -t tmpfs none /dev/shm"]).returncode:
        pytest.skip("this user may not make namespaces")
    return [*UNSHARE, script, "sh", *map(str, arguments)]
