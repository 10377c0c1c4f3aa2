"""A real Kubernetes API server, on loopback. It has no nodes, so it checks and stores objects."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import trustme

from tests.deploy.manual import shell
from tests.deploy.processes import Process, reserve_port
from tests.deploy.programs import program


@contextmanager
def api_server(folder: Path) -> Iterator[dict[str, str]]:
    """Yields the variables with which `kubectl` reaches this server, and no other."""
    with ExitStack() as held:
        client, peer, port = (reserve_port(held) for _ in range(3))
        token, authority = secrets.token_hex(), trustme.CA()
        identity = folder / "identity.pem"
        authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(identity)
        authority.cert_pem.write_to_path(folder / "ca.pem")
        (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
        cluster = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "ca.pem"}
        config = {
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"token": token}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "current-context": "test",
        }
        (folder / "kubeconfig").write_text(json.dumps(config))
        variables = {
            "PATH": f"{program('kubectl').parent}:{os.environ['PATH']}",
            "HOME": str(folder),
            "KUBECONFIG": str(folder / "kubeconfig"),
        }

        def start(name: str, options: dict[str, object], probe: str) -> None:
            command = [str(program(name)), *(f"--{k}={value}" for k, value in options.items())]
            process = Process(
                name,
                command,
                {},
                folder / f"{name}.log",
                lambda: shell(probe, env=variables).returncode == 0,
            )
            held.callback(process.kill)
            process.start()

        etcd = {
            "data-dir": folder / "etcd",
            "listen-client-urls": f"http://127.0.0.1:{client}",
            "advertise-client-urls": f"http://127.0.0.1:{client}",
            "listen-peer-urls": f"http://127.0.0.1:{peer}",
        }
        start("etcd", etcd, f": </dev/tcp/127.0.0.1/{client}")
        server = {
            "etcd-servers": etcd["listen-client-urls"],
            "bind-address": "127.0.0.1",
            "advertise-address": "127.0.0.1",
            "endpoint-reconciler-type": "none",
            "secure-port": port,
            "tls-cert-file": identity,
            "tls-private-key-file": identity,
            "token-auth-file": folder / "tokens.csv",
            "service-account-issuer": "test",
            "service-account-key-file": identity,
            "service-account-signing-key-file": identity,
            "service-cluster-ip-range": "10.0.0.0/24",
        }
        start("kube-apiserver", server, "sleep 0.3; kubectl get --raw /readyz")
        yield variables
