"""docker-compose.yml. No container runs here: its commands and settings run as plain processes."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from broker_config.queues import POOLS
from parley.local import ports
from parley.local.fetch import programs, server_programs
from service.examples import EXAMPLES
from store.accounts import ensure_account
from tests.support.cluster import environment
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
SECRETS = {
    "REDIS_PASSWORD": "for-redis",
    "MONGO_PASSWORD": "for-mongo",
    "PARLEY_ADMIN_TOKEN": "for-the-admin",
}
SERVERS = ("redis", "mongo")


def config(**variables):
    program = programs("Docker Compose", "compose", ["docker-compose"]) / "docker-compose"
    command = [program, "--env-file", os.devnull, "config", "--format", "json"]
    variables["PATH"] = os.environ["PATH"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


@pytest.fixture
def services():
    result = config(**SECRETS)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


def test_it_does_not_start_without_passwords():
    assert "PASSWORD is missing a value: set it in .env" in config().stderr


def test_nothing_runs_as_root_or_unchecked_and_only_the_dashboard_is_published(services):
    assert re.search(r"^USER parley$", (ROOT / "Dockerfile").read_text(), re.MULTILINE)
    assert all(each["healthcheck"]["test"] for each in services.values())
    assert all(services[name]["user"] != "root" and services[name]["volumes"] for name in SERVERS)
    assert [name for name, each in services.items() if "ports" in each] == ["dashboard"]
    assert [name for name, each in services.items() if SECRETS["PARLEY_ADMIN_TOKEN"] in str(each)] == [
        "dashboard"
    ]


def test_it_shares_the_cores_and_bounds_the_logs_as_parley_up_does(services):
    for pool in POOLS:
        assert set(services[pool.name]["command"][-1].split(",")) == set(pool.queues)
        weight = 1024 / 1.25**pool.niceness  # Linux's, for a process that is so nice.
        assert services[pool.name].get("cpu_shares", 1024) == pytest.approx(weight, rel=0.02)
    assert all(each["logging"]["options"]["max-size"] == "20m" for each in services.values())


@pytest.mark.slow
def test_its_commands_and_settings_make_a_working_cluster(services, tmp_path):
    redis, mongo, web = (ports.pick_free() for _ in range(3))
    text = json.dumps(services).replace("8420", str(web)).replace("0.0.0.0", "127.0.0.1")
    services = json.loads(
        text.replace("redis:6379", f"127.0.0.1:{redis}").replace("mongo:27017", f"127.0.0.1:{mongo}")
    )
    services["redis"]["command"] += ["--bind", "127.0.0.1", "--port", str(redis)]
    services["mongo"]["command"] += ["--dbpath", str(tmp_path), "--port", str(mongo), "--nounixsocket"]
    path = os.pathsep.join([str(Path(sys.executable).parent), str(server_programs()), os.environ["PATH"]])

    def place(name):
        return {
            "env": environment(tmp_path / name, PATH=path, **services[name]["environment"]),
            "cwd": tmp_path,
        }

    def start(name):
        process = stack.enter_context(
            subprocess.Popen(services[name]["command"], stdout=subprocess.DEVNULL, **place(name))
        )
        stack.callback(process.send_signal, signal.SIGTERM)

    def is_healthy(name):
        return not subprocess.run(
            services[name]["healthcheck"]["test"][1:], capture_output=True, **place(name)
        ).returncode

    with ExitStack() as stack:
        for name in SERVERS:
            start(name)
        wait_for(lambda: ports.is_open(redis) and ports.is_open(mongo))
        first_account = services["mongo"]["environment"]  # The image's entry point makes this one.
        ensure_account(
            mongo, first_account["MONGO_INITDB_ROOT_USERNAME"], first_account["MONGO_INITDB_ROOT_PASSWORD"]
        )
        for name in services.keys() - SERVERS:
            start(name)
        wait_for(lambda: is_healthy("dashboard"), 200, every=1)
        assert is_healthy("pairings")

        command = [
            "parley",
            "tournament",
            "run",
            "--json",
            EXAMPLES / "cooperate.scm",
            EXAMPLES / "defect.scm",
        ]
        played = json.loads(
            subprocess.run(command, capture_output=True, check=True, **place("dashboard")).stdout
        )
        assert played["standings"][0]["name"] == "defect"
        admin = {"Authorization": f"Bearer {SECRETS['PARLEY_ADMIN_TOKEN']}"}
        page = httpx.get(
            f"http://127.0.0.1:{web}/tournaments/{played['id']}",
            headers=admin,
            trust_env=False,
            follow_redirects=True,
        )
        assert "defect" in page.text
