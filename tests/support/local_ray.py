"""Checks who can reach the Ray that `ray="local"` starts. Run it as a script."""

import ipaddress
import os
import subprocess
import sys
from unittest import mock

import psutil
import pytest
import ray

from cardpit import InputError
from cardpit.evaluate.workers import Workers

CALL = "import sys, ray; ray._raylet.GcsClient(address=sys.argv[1]).internal_kv_get(b'a', None, 9)"
# Only loopback exists here, so another of its addresses stands for the machine's network address.
as_on_a_network = mock.patch(
    "ray._private.services.node_ip_address_from_perspective", return_value="127.0.0.2"
)


def listening():
    family = [psutil.Process(), *psutil.Process().children(recursive=True)]
    sockets = [each for process in family for each in process.net_connections()]
    addresses = {ipaddress.ip_address(each.laddr.ip) for each in sockets if each.status == psutil.CONN_LISTEN}
    return {str(getattr(each, "ipv4_mapped", None) or each) for each in addresses}


def call(address, **variables):
    command = [sys.executable, "-c", CALL, address]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True)


def check_access():
    workers = Workers(2, "local")
    with as_on_a_network, workers.kept_ready():
        assert dict(workers.run(abs, [-1, -2])) == {0: 1, 1: 2}
        assert listening() == {"127.0.0.1"}, listening()
        address = ray.get_runtime_context().gcs_address
        assert call(address).returncode == 0
        for stranger in (
            {"RAY_AUTH_MODE": "disabled"},
            {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": "other"},
        ):
            assert "Authentication" in (refusal := call(address, **stranger).stderr), refusal
    assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "1"
    print("private")


def check_other_version():
    from ray.cluster_utils import Cluster

    head = {"num_cpus": 1, "include_dashboard": False, "node_ip_address": "127.0.0.1"}
    cluster = Cluster(initialize_head=True, head_node_args=head)
    try:
        with mock.patch.object(ray, "__version__", "2.99.0"), pytest.raises(InputError) as refused:
            list(Workers(1, cluster.address).run(abs, [1]))
        assert not ray.is_initialized()
        print(refused.value)
    finally:
        cluster.shutdown()


if __name__ == "__main__":
    {"access": check_access, "version": check_other_version}[sys.argv[1]]()
