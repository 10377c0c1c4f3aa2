"""docker-compose.yml and the Dockerfile, as far as they can be checked without running them."""

import re
import tomllib
from dataclasses import fields

import pytest

from sayso.local.stores import PACKAGES
from sayso.main import parse
from sayso.roles import ROLES
from sayso_core.settings import Settings, variable
from tests.deploy.compose import COMPOSE_FILE, ROOT, compose_config, new_secrets
from tests.deploy.image import instructions
from tests.deploy.manual import blocks, shell

SECRETS = new_secrets()


@pytest.fixture(scope="module")
def config():
    return compose_config(SECRETS)


@pytest.fixture(scope="module")
def services(config):
    return config["services"]


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("read_only: true", "readonly: true", "readonly"),
        ("networks: [private, public]", "networks: [privat]", "undefined network"),
        ("migrate: {condition", "migrat: {condition", "undefined service"),
        ("${SAYSO_THREADS:-}", "${SAYSO_THREADS}", "not set"),
    ],
)
def test_compose_catches_a_planted_fault(tmp_path, right, wrong, complaint):
    (tmp_path / "broken.yml").write_text(COMPOSE_FILE.read_text().replace(right, wrong))
    with pytest.raises(ValueError, match=complaint):
        compose_config(SECRETS, tmp_path / "broken.yml")


@pytest.mark.parametrize("name", SECRETS)
def test_a_secret_may_not_be_empty(name):
    with pytest.raises(ValueError, match=name):
        compose_config(SECRETS | {name: ""})


def test_every_credential_comes_from_the_secrets(services):
    values = [
        value
        for service in services.values()
        for name, value in service.get("environment", {}).items()
        if value and re.search("PASSWORD|TOKEN|SECRET|AUTH|(DATABASE|REDIS)_URL", name)
    ]
    assert values
    assert all(any(secret in value for secret in SECRETS.values()) for value in values)


def test_no_serving_role_holds_a_privileged_password(services):
    for name in ("POSTGRES_PASSWORD", "OWNER_PASSWORD", "BACKUP_PASSWORD"):
        assert not [role for role in ROLES if SECRETS[name] in str(services[role])]


def test_the_docs_make_every_secret_and_never_overwrite_them(tmp_path):
    [script] = blocks("compose.md", "Make the secrets")
    assert shell(script, cwd=tmp_path).returncode == 0
    made = (tmp_path / ".env").read_text()
    assert set(re.findall(r"^(\w+)=[0-9a-f]{48}$", made, re.MULTILINE)) == set(SECRETS)
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0
    assert shell(script, cwd=tmp_path).returncode != 0
    assert (tmp_path / ".env").read_text() == made


def test_only_the_gateway_is_published_or_has_a_route_out(config, services):
    assert {name for name, service in services.items() if "ports" in service} == {"gateway"}
    assert services["gateway"]["ports"][0]["host_ip"] == "127.0.0.1"
    routed = {name for name, network in config["networks"].items() if not network.get("internal")}
    assert {name for name in services if routed & set(services[name]["networks"])} == {"gateway"}


def test_commands_and_variables_are_ones_that_sayso_knows(services):
    known = {variable(field.name) for field in fields(Settings)}
    for name in (*ROLES, "migrate"):
        parse(services[name]["command"][1:])
        assert set(services[name]["environment"]) <= {*known, "FORWARDED_ALLOW_IPS"}


def test_every_variable_of_the_file_is_documented():
    page = (ROOT / "docs/compose.md").read_text()
    assert {*re.findall(r"\$\{(\w+)", COMPOSE_FILE.read_text())} <= {*re.findall(r"\w+", page)}


def test_mounted_files_exist(services):
    mounts = [volume for service in services.values() for volume in service.get("volumes", [])]
    assert all((ROOT / each["source"]).exists() for each in mounts if each["type"] == "bind")


def test_images_are_this_release_and_the_servers_that_the_tests_run(services):
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert {services[name]["image"] for name in (*ROLES, "migrate")} == {f"sayso:{version}"}
    tags = [services[name]["image"].partition(":")[2] for name in ("postgres", "redis")]
    assert tags == [package.partition("==")[2] for package in PACKAGES]


def test_a_role_has_time_to_drain(services):
    for role in ROLES:
        assert int(services[role]["stop_grace_period"].rstrip("s")) > Settings.drain_seconds + 5


def test_the_overrides_in_the_docs_do_what_they_say(tmp_path):
    files = [tmp_path / "prometheus.yml", tmp_path / "scale.yml"]
    files[0].write_text(*blocks("compose.md", "Reach Prometheus", "yaml"))
    files[1].write_text(*blocks("scaling.md", "Compose", "yaml"))
    services = compose_config(SECRETS, COMPOSE_FILE, *files)["services"]
    assert services["prometheus"]["ports"][0]["published"] == "9090"
    assert services["worker"]["scale"] == 3


def test_the_builder_is_sent_what_the_dockerfile_copies():
    sent = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)
    sources = [
        ROOT / source
        for word, rest in instructions((ROOT / "Dockerfile").read_text())
        if word == "COPY" and not rest.startswith("--from")
        for source in rest.split()[:-1]
    ]
    assert all(source.exists() for source in sources)
    assert all(any(source.is_relative_to(ROOT / path) for path in sent) for source in sources)
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]
    for package in wheel["targets"]["wheel"]["packages"]:
        assert any((ROOT / package).is_relative_to(source) for source in sources)
