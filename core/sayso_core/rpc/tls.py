"""Mutual TLS between the roles, from the files in `SAYSO_TLS_DIR`."""

import ssl
from pathlib import Path
from typing import NamedTuple

import grpc

from sayso_core.errors import InvalidInputError
from sayso_core.settings import settings


class Identity(NamedTuple):
    authority: bytes
    key: bytes
    chain: bytes


def identity() -> Identity:
    """The folder's files as they are now. gRPC would not say what is wrong with them."""
    folder = Path(settings().tls_dir)
    authority, key, chain = (folder / name for name in ("ca.crt", "tls.key", "tls.crt"))
    try:
        files = Identity(authority.read_bytes(), key.read_bytes(), chain.read_bytes())
        ssl.create_default_context(cafile=authority).load_cert_chain(chain, key, password="")
    except ssl.SSLError as error:
        raise InvalidInputError(
            f"In {folder}, the SAYSO_TLS_DIR, ca.crt and tls.crt must be PEM certificates, and "
            f"tls.key the key of tls.crt, with no password: {error}"
        ) from error
    except OSError as error:
        raise InvalidInputError(
            f"SAYSO_TLS_DIR needs {error.filename}: {error.strerror}."
        ) from error
    return files


def client_credentials() -> grpc.ChannelCredentials:
    return grpc.ssl_channel_credentials(*identity())


def server_credentials() -> grpc.ServerCredentials:
    """They read the files for each new connection, so a renewed certificate needs no restart."""
    return grpc.dynamic_ssl_server_credentials(
        _server_configuration(), _server_configuration, require_client_authentication=True
    )


def _server_configuration() -> grpc.ServerCertificateConfiguration:
    """If this raises, gRPC logs it and keeps the last one."""
    files = identity()
    return grpc.ssl_server_certificate_configuration([(files.key, files.chain)], files.authority)
