"""Calls to stand-in replicas of the reducer, on real channels and servers."""

import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import grpc
import pytest
import trustme

from sayso_core.errors import InvalidInputError, UnavailableError
from sayso_core.rpc import channel, tls
from sayso_core.rpc.server import start_server
from sayso_core.settings import settings, variable
from sayso_core.v1 import reducer_pb2 as messages
from sayso_core.v1.common_pb2 import JobReference
from sayso_core.v1.reducer_pb2_grpc import (
    ReducerServicer,
    ReducerStub,
    add_ReducerServicer_to_server,
)
from tests.deploy.processes import reserve_port, wait_until


class Replica(ReducerServicer):
    """Answers with its address, after doing whatever `on_call` is."""

    def __init__(self, address):
        self.address, self.calls, self.on_call = address, 0, lambda: None
        self.server = start_server(address, [lambda to: add_ReducerServicer_to_server(self, to)])

    def Encode(self, request, _):  # noqa: N802
        self.calls += 1
        self.on_call()
        return messages.EncodeReply(vectors=self.address.encode())

    def Reduce(self, request, context):  # noqa: N802
        self.Encode(request, context)
        return JobReference(id=1)

    def die(self):
        self.server.stop(None)


@pytest.fixture
def setting(monkeypatch):
    def change(**values):
        for field, value in values.items():
            monkeypatch.setenv(variable(field), str(value))
        settings.cache_clear()

    change(service_token="secret")
    yield change
    monkeypatch.undo()
    settings.cache_clear()


@pytest.fixture
def held():
    with ExitStack() as held:
        yield held


@pytest.fixture
def start(setting, held):
    def start(port=None):
        replica = Replica(f"127.0.0.1:{port or reserve_port(held)}")
        held.callback(replica.die)
        return replica

    return start


@pytest.fixture
def link_to(setting):
    def link_to(address):
        setting(reducer_address=address)
        return channel.Link("reducer", ReducerStub)

    return link_to


@pytest.fixture
def pair(start, link_to):
    """Two replicas, and a link that has met both."""
    replicas = start(), start()
    link = link_to("ipv4:" + ",".join(replica.address for replica in replicas))
    wait_until(lambda: ask(link) and all(replica.calls for replica in replicas), "both replicas")
    for replica in replicas:
        replica.calls = 0
    return link, *replicas


def ask(link, text=""):
    return link().Encode(messages.EncodeRequest(texts=[text])).vectors.decode()


def answers(link):
    with suppress(UnavailableError):
        return ask(link)


@pytest.mark.parametrize("size", [1, 1 << 20])
def test_a_call_outlives_the_replica_that_took_it(pair, size):
    link, doomed, other = pair
    doomed.on_call = doomed.die
    assert {ask(link, "x" * size) for _ in range(6)} == {other.address}
    assert doomed.calls == 1


def test_a_call_that_queues_a_job_is_not_repeated(pair):
    link, *replicas = pair
    for replica in replicas:
        replica.on_call = replica.die
    with pytest.raises(UnavailableError, match="The reducer service is unavailable"):
        link().Reduce(messages.ReduceRequest())
    assert sum(replica.calls for replica in replicas) == 1


def test_an_outage_that_a_replica_reports_is_not_repeated(pair):
    def fail():
        raise UnavailableError("PostgreSQL is unavailable.")

    link, *replicas = pair
    for replica in replicas:
        replica.on_call = fail
    with pytest.raises(UnavailableError, match="PostgreSQL"):
        ask(link)
    assert sum(replica.calls for replica in replicas) == 1


def test_a_replica_that_is_stopping_finishes_its_call(start, link_to):
    replica, entered, released = start(), threading.Event(), threading.Event()
    replica.on_call = lambda: (entered.set(), released.wait())
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(ask, link_to(replica.address))
        entered.wait()
        replica.server.stop(60)
        released.set()
        assert answer.result() == replica.address


def test_a_service_that_is_down_is_named_and_used_again_once_it_is_back(start, link_to, held):
    port = reserve_port(held)
    link = link_to(f"127.0.0.1:{port}")
    with pytest.raises(UnavailableError, match="The reducer service is unavailable"):
        ask(link)
    start(port)
    wait_until(lambda: answers(link), "the service", 30)


def test_a_name_that_did_not_resolve_is_looked_up_again_at_the_next_call(
    start, link_to, held, monkeypatch
):
    monkeypatch.setattr(channel, "MIN_CHANNEL_SECONDS", 0)
    replica, hosts = start(), []
    resolver = held.enter_context(socket.socket(type=socket.SOCK_DGRAM))
    resolver.bind(("127.0.0.1", 0))
    threading.Thread(target=resolve, args=[resolver, hosts], daemon=True).start()
    port = replica.address.partition(":")[2]
    link = link_to(f"dns://127.0.0.1:{resolver.getsockname()[1]}/reducer.test.:{port}")
    assert not answers(link)
    hosts.append("127.0.0.1")
    assert ask(link) == replica.address


def resolve(resolver, hosts):
    """A DNS server for which every name has the A records in `hosts`."""
    with suppress(OSError):
        while True:
            query, asker = resolver.recvfrom(512)
            question = query[12 : query.index(0, 12) + 5]
            found = hosts if question.endswith(b"\0\1\0\1") else []
            head = query[:2] + struct.pack("!5H", 0x8180 if hosts else 0x8183, 1, len(found), 0, 0)
            record = struct.pack("!3HIH", 0xC00C, 1, 1, 0, 4)
            records = b"".join(record + socket.inet_aton(host) for host in found)
            resolver.sendto(head + question + records, asker)


def issue(folder, authority, name="reducer"):
    certificate = authority.issue_cert(name)
    authority.cert_pem.write_to_path(folder / "ca.crt")
    certificate.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    certificate.private_key_pem.write_to_path(folder / "tls.key")
    return folder


def test_tls_admits_only_callers_with_a_certificate_of_the_authority(
    setting, start, link_to, tmp_path
):
    authority = trustme.CA()
    setting(tls_dir=issue(tmp_path, authority))
    replica = start()
    assert ask(link_to(replica.address)) == replica.address

    stranger, root = trustme.CA().issue_cert("gateway"), authority.cert_pem.bytes()
    theirs = stranger.private_key_pem.bytes(), stranger.cert_chain_pems[0].bytes()
    name = [("grpc.ssl_target_name_override", "reducer"), ("grpc.enable_http_proxy", 0)]
    for other in (
        grpc.insecure_channel(replica.address, name),
        grpc.secure_channel(replica.address, grpc.ssl_channel_credentials(root), name),
        grpc.secure_channel(replica.address, grpc.ssl_channel_credentials(root, *theirs), name),
    ):
        with other, pytest.raises(grpc.RpcError) as refusal:
            ReducerStub(other).Encode(
                messages.EncodeRequest(), metadata=[(channel.TOKEN_HEADER, "secret")]
            )
        assert refusal.value.code() is grpc.StatusCode.UNAVAILABLE
    assert replica.calls == 1


def test_tls_refuses_a_service_with_another_name(setting, start, link_to, tmp_path):
    setting(tls_dir=issue(tmp_path, trustme.CA(), "metric"))
    assert not answers(link_to(start().address))


def test_renewed_certificates_need_no_restart(setting, start, link_to, tmp_path, monkeypatch):
    monkeypatch.setattr(channel, "MAX_CHANNEL_SECONDS", 0)
    setting(tls_dir=issue(tmp_path, trustme.CA()))
    link = link_to(start().address)
    assert ask(link)
    issue(tmp_path, trustme.CA())
    assert ask(link)


def test_faulty_tls_files_are_named(setting, tmp_path):
    setting(tls_dir=issue(tmp_path, trustme.CA()))
    trustme.CA().private_key_pem.write_to_path(tmp_path / "tls.key")
    with pytest.raises(InvalidInputError, match=r"tls\.key the key of tls\.crt"):
        tls.identity()
    (tmp_path / "ca.crt").unlink()
    with pytest.raises(InvalidInputError, match=r"needs .*ca\.crt"):
        tls.identity()
