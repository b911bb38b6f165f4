"""Connects to a Ray cluster, or starts an embedded Ray that stays on loopback."""

import logging
import os
import secrets
import site
import socket
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from ecr.errors import UserError

_LOOPBACK = "127.0.0.1"
# Lets malloc reuse the large blocks of tensors, where it would map and clear new pages for each.
MALLOC_ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(512 << 20)}
_EMBEDDED_ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Binds to loopback, and probes no route to find an address.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # Else Ray keeps one under HOME, which its processes do not share.
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    "NCCL_SOCKET_IFNAME": "lo",
    **MALLOC_ENVIRONMENT,
}
# Workers run the driver's code, and need no checkout. Weights travel in the object store.
_OUR_CODE = {"py_modules": [str(Path(__file__).parent)], "excludes": ["shipped/", "__pycache__/"]}
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


@contextmanager
def ray_session(address: str | None = None, *, share_home: bool = True) -> Iterator[bool]:
    """Uses the Ray of this process, `address` or `RAY_ADDRESS`, or else starts one. Yields whether it started one.

    Without `share_home`, the workers of an embedded Ray get an empty HOME, and start a second sooner.
    """
    address = _or_default(address)
    if _is_connected():
        yield False
        return
    with _embedded(share_home) if address == "local" else _connected(address):
        try:
            yield address == "local"
        finally:
            sys.modules["ray"].shutdown()


def has_cluster(address: str | None) -> bool:
    """Whether `ray_session` would find a Ray, and not start one."""
    return _is_connected() or _or_default(address) != "local"


def _or_default(address: str | None) -> str:
    return address or os.environ.get("RAY_ADDRESS") or "local"


def _is_connected() -> bool:
    return "ray" in sys.modules and sys.modules["ray"].is_initialized()


def this_node() -> dict[str, str]:
    """A label selector. What runs beside the driver outlives any other node."""
    return {"ray.io/node-id": sys.modules["ray"].get_runtime_context().get_node_id()}


@contextmanager
def embedded_environment() -> Iterator[None]:
    """Ray processes that start in here stay on loopback."""
    with tempfile.TemporaryDirectory(prefix="ecr-") as home:
        # Unless this file names a provider, Ray asks cloud metadata addresses which one it runs on.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
        with patch.dict(os.environ, _EMBEDDED_ENVIRONMENT, HOME=home, PYTHONUSERBASE=site.getuserbase()):
            yield


@contextmanager
def _embedded(share_home: bool) -> Iterator[None]:
    home = str(Path.home())
    has_cuda = sys.platform == "linux" and not version("torch").endswith("+cpu")
    with embedded_environment():
        import ray

        # Ray reads that setting when it is imported, which may have been before.
        with _quiet_core(), patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False):
            ray.init(
                "local",
                num_cpus=usable_cpus(),
                num_gpus=None if has_cuda else 0,
                include_dashboard=False,
                runtime_env={"env_vars": {"HOME": home}} if share_home else None,
                _node_ip_address=_LOOPBACK,
                **_QUIET,
            )
        os.environ["HOME"] = home
        yield


def usable_cpus() -> int:
    """Ray heeds a container's quota, but not the cores that Slurm or `taskset` allows."""
    from ray._private.utils import get_num_cpus

    counted = int(get_num_cpus(override_docker_cpu_warning=True))
    return max(min(counted, len(os.sched_getaffinity(0))) if sys.platform == "linux" else counted, 1)


@contextmanager
def _connected(address: str) -> Iterator[None]:
    import ray

    try:
        if "://" in address:
            raise ValueError("give the head's HOST:PORT, or use `ray job submit`")
        if address != "auto":  # Ray itself would retry a wrong address for minutes.
            head = urlsplit(f"//{address}")
            if not (head.hostname and head.port):
                raise ValueError("give HOST:PORT, or auto")
            socket.create_connection((head.hostname, head.port), timeout=10).close()
        with _quiet_core():
            ray.init(address, runtime_env=dict(_OUR_CODE), **_QUIET)
    except (OSError, ValueError) as error:
        raise UserError(f"no Ray cluster at {address}: {error}") from None
    yield


@contextmanager
def _quiet_core() -> Iterator[None]:
    """Ray's core prints a harmless error for every actor pool, unless its log level is raised, which it prints too."""
    level = os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")
    standard_error = os.dup(2)
    try:
        with open(os.devnull, "w") as nowhere, patch.dict(os.environ, RAY_BACKEND_LOG_LEVEL=level):
            os.dup2(nowhere.fileno(), 2)
            yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)
