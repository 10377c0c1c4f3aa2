"""What an API server cannot know: whether the Kubernetes objects fit the code, and each other."""

import re
from dataclasses import fields
from importlib.util import find_spec
from pathlib import Path

import grimp
import pytest
import yaml

from sayso.main import parse
from sayso.roles import ROLES, SERVICES, TASK_MODULES
from sayso_core.settings import Settings, variable
from tests.deploy.compose import compose_config, new_secrets
from tests.deploy.harness import GATEWAY, GRPC, METRICS, POSTGRES, REDIS
from tests.deploy.manual import blocks

SECRETS = new_secrets()
OUTSIDE = None  # a caller that is not a pod of the namespace


class Objects:
    def __init__(self, text):
        self._objects = list(yaml.safe_load_all(text))
        workloads = self.of("Deployment") | self.of("StatefulSet") | self.of("Job")
        self.pods = {name: each["spec"]["template"] for name, each in workloads.items()}

    def of(self, kind):
        return {each["metadata"]["name"]: each for each in self._objects if each["kind"] == kind}

    def container(self, pod):
        [container] = self.pods[pod]["spec"]["containers"]
        return container

    def selected(self, selector):
        def matches(labels):
            expressions = selector.get("matchExpressions", [])
            assert all(each["operator"] == "In" for each in expressions)
            return selector.get("matchLabels", {}).items() <= labels.items() and all(
                labels.get(each["key"]) in each["values"] for each in expressions
            )

        return {name for name, pod in self.pods.items() if matches(pod["metadata"]["labels"])}

    def environment(self, container, secret):
        """As the kubelet builds it: in order, and `$(NAME)` sees only what came before."""
        found = {}
        for source in container.get("envFrom", []):
            if "configMapRef" in source:
                found |= self.of("ConfigMap")[source["configMapRef"]["name"]]["data"]
        for entry in container["env"]:
            match entry:
                case {"value": value}:
                    found[entry["name"]] = expand(value, found)
                case {"valueFrom": {"secretKeyRef": {"name": "sayso", "key": key}}}:
                    found[entry["name"]] = secret[key]
                case _:
                    found[entry["name"]] = container["resources"]["limits"]["cpu"]
        return found

    def allows(self, caller, callee, port):
        def passes(direction, own, peers_key, peer):
            return own is OUTSIDE or any(
                any(each["port"] == port for each in rule.get("ports", [{"port": port}]))
                and (peers_key not in rule or any(names(each, peer) for each in rule[peers_key]))
                for policy in self.of("NetworkPolicy").values()
                if own in self.selected(policy["spec"]["podSelector"])
                for rule in policy["spec"].get(direction, [])
            )

        def names(peers, peer):
            if "podSelector" in peers:
                return peer in self.selected(peers["podSelector"])
            return peer is OUTSIDE and "ipBlock" in peers

        default = self.of("NetworkPolicy")["default"]["spec"]
        assert (default["podSelector"], default["policyTypes"]) == ({}, ["Ingress", "Egress"])
        return passes("egress", caller, "to", callee) and passes("ingress", callee, "from", caller)


def expand(text, variables):
    return re.sub(r"\$\((\w+)\)", lambda match: variables[match[1]], text)


@pytest.fixture(scope="module")
def variants(manifests):
    return {name: Objects(text) for name, text in manifests.items()}


@pytest.fixture(scope="module")
def own(variants):
    return variants["in the namespace"]


@pytest.fixture(scope="module")
def calls():
    """Each role, with every service whose stub is used by a module that the role imports."""
    packages = [f"sayso_{name}" for name in ("core", "gateway", *SERVICES)]
    graph = grimp.build_graph(*packages, cache_dir=None)
    entries = {name: [f"sayso_{name}.servicer"] for name in SERVICES}
    entries |= {"gateway": ["sayso_gateway.app"], "worker": TASK_MODULES}
    return {
        (role, callee)
        for role, modules in entries.items()
        for module in set(modules).union(*map(graph.find_upstream_modules, modules))
        for callee in re.findall(r"stubs\.(\w+)\(\)", Path(find_spec(module).origin).read_text())
    }


def test_the_policies_allow_the_calls_that_the_code_makes(own, calls):
    assert {("gateway", "sct"), ("worker", "reducer"), ("feedback", "clusterer")} <= calls
    assert not [call for call in calls if not own.allows(*call, GRPC)]


def test_the_stores_are_open_to_sayso_alone(variants):
    own, managed = variants["in the namespace, with components"], variants["managed"]
    for store, port in (("postgres", POSTGRES), ("redis", REDIS)):
        callers = {pod for pod in (*own.pods, OUTSIDE) if own.allows(pod, store, port)}
        assert callers == {*ROLES, "migrate"}
        assert all(managed.allows(pod, OUTSIDE, port) for pod in callers)


def test_only_the_gateway_meets_the_outside(variants):
    for name, objects in variants.items():
        ports = (GATEWAY, GRPC, METRICS, POSTGRES, REDIS, 443, 9090)
        pairs = [(pod, port) for pod in objects.pods for port in ports]
        assert [pair for pair in pairs if objects.allows(OUTSIDE, *pair)] == [("gateway", GATEWAY)]
        going_out = [pod for pod in objects.pods if objects.allows(pod, OUTSIDE, 443)]
        assert going_out == (["gateway"] if "components" in name else [])
        assert not objects.allows("sct", "feedback", GRPC)


def test_prometheus_can_find_and_reach_every_role(variants):
    objects = variants["managed, with components"]
    [volume] = objects.pods["prometheus"]["spec"]["volumes"]
    config = objects.of("ConfigMap")[volume["configMap"]["name"]]["data"]
    assert set(yaml.safe_load(config["prometheus.yml"])["rule_files"]) <= set(config)
    for role in ROLES:
        service = objects.of("Service")[role]["spec"]
        assert service["clusterIP"] == "None"
        assert objects.selected({"matchLabels": service["selector"]}) == {role}
        assert objects.allows("prometheus", role, METRICS)


def test_kubernetes_and_compose_run_the_same_things(own):
    services = compose_config(SECRETS)["services"]
    assert set(own.pods) == set(services) - {"prometheus"}
    for name in own.pods:
        container, service = own.container(name), services[name]
        found = own.environment(container, SECRETS)
        assert container["image"] == service["image"]
        assert [expand(part, found) for part in container["args"]] == service["command"]
        given = {key: value for key, value in service["environment"].items() if value}
        assert given.items() <= found.items()
        if probe := container.get("readinessProbe", {}).get("exec"):
            assert probe["command"] == service["healthcheck"]["test"][1:]


def test_commands_and_variables_are_ones_that_sayso_and_the_docs_know(variants):
    known = {variable(field.name) for field in fields(Settings)}
    [example] = blocks("kubernetes.md", "Managed PostgreSQL and Redis", "ini")
    managed = dict(line.split("=", 1) for line in example.splitlines())
    for name, objects in variants.items():
        for pod in (objects.pods[role]["spec"] for role in (*ROLES, "migrate")):
            for container in pod["containers"] + pod.get("initContainers", []):
                parse(container["args"][1:])
                found = objects.environment(container, managed if "managed" in name else SECRETS)
                assert {key for key in found if key.startswith("SAYSO_")} <= known
                mounted = {mount["mountPath"] for mount in container["volumeMounts"]}
                assert {"/tmp", *re.findall(r"/etc/sayso/\w+", str(found))} <= mounted


@pytest.mark.parametrize("role", ROLES)
def test_a_role_is_probed_scaled_and_protected(own, role):
    container = own.container(role)
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    for probe in ("startupProbe", "livenessProbe", "readinessProbe"):
        assert ports[container[probe]["httpGet"]["port"]] == METRICS
    assert own.of("HorizontalPodAutoscaler")[role]["spec"]["scaleTargetRef"]["name"] == role
    assert "replicas" not in own.of("Deployment")[role]["spec"]  # applying would undo its scaling
    assert own.selected(own.of("PodDisruptionBudget")[role]["spec"]["selector"]) == {role}
    pause = container["lifecycle"]["preStop"]["sleep"]["seconds"]
    grace = own.pods[role]["spec"]["terminationGracePeriodSeconds"]
    assert grace > pause + Settings.drain_seconds + 5


def test_services_lead_to_their_own_pods_and_ports(own):
    for name, service in own.of("Service").items():
        [pod] = own.selected({"matchLabels": service["spec"]["selector"]})
        assert pod == ("gateway" if name == "sayso" else name)
        [port] = service["spec"]["ports"]
        offered = {value for each in own.container(pod)["ports"] for value in each.values()}
        assert port.get("targetPort", port["port"]) in offered


def test_postgresql_has_connections_for_every_replica_in_a_rollout(own):
    replicas = sum(h["spec"]["maxReplicas"] + 1 for h in own.of("HorizontalPodAutoscaler").values())
    [limit] = re.findall(r"max_connections=(\d+)", str(own.container("postgres")))
    assert replicas * (Settings.database_connections + 3) + 10 < int(limit)
