"""Runs a command where there is no network but loopback. Ray otherwise probes outside addresses."""

import os
import shutil
import subprocess
import sys

import pytest

# Brings loopback up (SIOCSIFFLAGS with UP, LOOPBACK and RUNNING), then becomes the command.
LOOPBACK_UP = (
    "import fcntl, os, socket, struct, sys; "
    "fcntl.ioctl(socket.socket(), 0x8914, struct.pack('16sH14x', b'lo', 0x49)); "
    "os.execv(sys.argv[1], sys.argv[1:])"
)
OPT_IN = "CARDPIT_RAY_WITHOUT_NAMESPACE"


def isolation():
    for flags in (["--net"], ["--map-root-user", "--net"]) if shutil.which("unshare") else ():
        prefix = ["unshare", *flags, sys.executable, "-c", LOOPBACK_UP]
        if subprocess.run([*prefix, sys.executable, "-c", ""], capture_output=True).returncode == 0:
            return prefix
    if not os.environ.get(OPT_IN):
        pytest.skip(
            f"no network namespace can be made here; set {OPT_IN}=1 to run Ray on this machine's loopback"
        )
    return []


def python_on_loopback(*arguments, **variables):
    environment = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
    environment |= variables
    command = [*isolation(), sys.executable, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, timeout=900)
    assert done.returncode == 0, done.stderr[-4000:]
    return done.stdout
