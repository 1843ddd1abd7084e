"""TLS: whom to trust, and its failures in plain words."""

import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any

from linkdb.errors import LinkdbError
from linkdb.transport.base import FetchError
from linkdb.transport.machine import raise_if_exhausted

_OP_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12 on.

_CA_BUNDLE_VARIABLES = ("CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE")
_CA_ISSUERS = bytes.fromhex("06082b06010505073002")
"""id-ad-caIssuers in DER, which marks the address of the issuer's certificate (RFC 5280, 4.2.2.1)."""

HANDSHAKE_CUT_OFF = "the server closed the connection during the TLS handshake"
UNKNOWN_ISSUER = "the certificate's authority is unknown; to trust it, use --ca-file"
WRONG_HOST = "the certificate is for another host name"
# By OpenSSL's X509_V_ERR_* numbers.
_CERTIFICATE_FAULTS = {
    2: UNKNOWN_ISSUER,
    9: "the certificate is not valid yet",
    10: "the certificate has expired",
    18: "the certificate is self-signed; to trust it, use --ca-file",
    19: "the certificate comes from a self-signed authority; to trust it, use --ca-file",
    20: UNKNOWN_ISSUER,
    21: UNKNOWN_ISSUER,
    62: WRONG_HOST,
    64: WRONG_HOST,
}
_NOT_TLS = "the server does not speak TLS on this port; the link may need http://"
_TOO_OLD = "the server offers only obsolete versions of TLS"
# By OpenSSL's SSL_R_* names.
_HANDSHAKE_FAULTS = {
    "WRONG_VERSION_NUMBER": _NOT_TLS,
    "RECORD_LAYER_FAILURE": _NOT_TLS,
    "PACKET_LENGTH_TOO_LONG": _NOT_TLS,
    "UNSUPPORTED_PROTOCOL": _TOO_OLD,
    "TLSV1_ALERT_PROTOCOL_VERSION": _TOO_OLD,
    "TLSV1_UNRECOGNIZED_NAME": "the server has no certificate for this host name",
    "TLSV13_ALERT_CERTIFICATE_REQUIRED": "the server wants a client certificate",
}


def tls_failure(error: ssl.SSLError) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        unusual = f"the certificate was refused: {error.verify_message}"
        return FetchError("tls", _CERTIFICATE_FAULTS.get(error.verify_code, unusual))
    if isinstance(error, ssl.SSLEOFError) or error.reason == "UNEXPECTED_EOF_WHILE_READING":
        return FetchError("tls", HANDSHAKE_CUT_OFF, inconclusive=True)
    name = error.reason or "unknown error"
    return FetchError("tls", _HANDSHAKE_FAULTS.get(name, f"TLS failed: {name.lower().replace('_', ' ')}"))


def names_host(certificate: Mapping[str, Any], host: str) -> bool:
    """The check of browsers. That of OpenSSL lets no wildcard stand for a label with an underscore."""
    names = {name.lower() for kind, name in certificate.get("subjectAltName", ()) if kind == "DNS"}
    parent = host.partition(".")[2]
    return host in names or ("." in parent and f"*.{parent}" in names)


def _new_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["http/1.1"])
    # Python's own choices shut out old servers that browsers still reach, whose links are not broken.
    context.set_ciphers("DEFAULT")
    context.options |= _OP_LEGACY_SERVER_CONNECT
    # As in browsers and curl, a trusted certificate need not be a root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


class Trust:
    """The shared contexts. Roots are slow to load, so that waits for the first https link."""

    def __init__(self, ca_file: str | None) -> None:
        self._ca_file = ca_file
        if ca_file is not None:
            self._with_ca_file()  # A bad file is reported at the start, not an hour in.

    def _with_ca_file(self) -> ssl.SSLContext:
        context = _new_context()
        try:
            if self._ca_file is not None:
                context.load_verify_locations(self._ca_file)
        except OSError as error:
            raise_if_exhausted(error)
            cause = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else error.strerror
            raise LinkdbError(f"cannot use --ca-file {self._ca_file}: {cause}") from error
        return context

    def may_lack_intermediate(self, certificate: bytes) -> bool:
        """Whether a certificate whose issuer is unknown may be one that browsers accept.

        They fetch the issuer's certificate if this one says where it is. Private authorities seldom say so,
        but if the user trusts one, the issuer may well be an intermediate of that.
        """
        return _CA_ISSUERS in certificate or self._ca_file is not None

    @cached_property
    def verifying(self) -> ssl.SSLContext:
        return self._with_all_roots()

    @cached_property
    def verifying_chain_only(self) -> ssl.SSLContext:
        """For use with `names_host`."""
        context = self._with_all_roots()
        context.check_hostname = False
        return context

    def _with_all_roots(self) -> ssl.SSLContext:
        context = self._with_ca_file()
        try:
            import certifi

            context.load_verify_locations(certifi.where())
        except OSError as error:
            raise_if_exhausted(error)
            raise
        context.load_default_certs()
        bundles = {os.environ.get(name) for name in _CA_BUNDLE_VARIABLES} - {os.environ.get("SSL_CERT_FILE")}
        for bundle in filter(None, bundles):
            # OpenSSL passes over an SSL_CERT_FILE that it cannot read, too.
            with suppress(OSError):
                context.load_verify_locations(**{"capath" if os.path.isdir(bundle) else "cafile": bundle})
        return context

    @cached_property
    def insecure(self) -> ssl.SSLContext:
        context = _new_context()
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        return context
