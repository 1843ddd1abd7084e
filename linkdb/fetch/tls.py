"""TLS: whom to trust, a wire that encrypts, and its failures in plain words."""

import ssl
from contextlib import suppress
from functools import cached_property

from linkdb.errors import LinkdbError
from linkdb.fetch.base import FetchError
from linkdb.fetch.machine import raise_if_exhausted
from linkdb.fetch.wire import Wire

_RECORD_SIZE = 16 * 1024
_OP_LEGACY_SERVER_CONNECT = 0x4  # `ssl` names it from Python 3.12 on.

_UNKNOWN_ISSUER = (
    "the certificate's issuer is unknown: the server leaves out an intermediate certificate, "
    "or its authority needs --ca-file"
)
_WRONG_HOST = "the certificate is for another host name"
# By OpenSSL's X509_V_ERR_* numbers.
_CERTIFICATE_FAULTS = {
    2: _UNKNOWN_ISSUER,
    9: "the certificate is not valid yet",
    10: "the certificate has expired",
    18: "the certificate is self-signed; to trust it, use --ca-file",
    19: "the certificate comes from a self-signed authority; to trust it, use --ca-file",
    20: _UNKNOWN_ISSUER,
    21: _UNKNOWN_ISSUER,
    62: _WRONG_HOST,
    64: _WRONG_HOST,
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


def _failure(error: ssl.SSLError) -> FetchError:
    if isinstance(error, ssl.SSLCertVerificationError):
        unusual = f"the certificate was refused: {error.verify_message}"
        return FetchError("tls", _CERTIFICATE_FAULTS.get(error.verify_code, unusual))
    name = error.reason or "unknown error"
    return FetchError("tls", _HANDSHAKE_FAULTS.get(name, f"TLS failed: {name.lower().replace('_', ' ')}"))


def _new_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_alpn_protocols(["http/1.1"])
    # Python's own choices shut out old servers that browsers still reach, whose links are not broken.
    context.set_ciphers("DEFAULT")
    context.options |= ssl.OP_NO_RENEGOTIATION | _OP_LEGACY_SERVER_CONNECT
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

    @cached_property
    def verifying(self) -> ssl.SSLContext:
        context = self._with_ca_file()
        try:
            import certifi

            context.load_verify_locations(certifi.where())
        except OSError as error:
            raise_if_exhausted(error)
            raise
        context.load_default_certs()
        return context

    @cached_property
    def insecure(self) -> ssl.SSLContext:
        context = _new_context()
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        return context


class TlsWire(Wire):
    """TLS over any wire, so also inside the TLS of a proxy."""

    def __init__(self, inner: Wire, context: ssl.SSLContext, host: str) -> None:
        super().__init__(inner.socket)
        self._inner = inner
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._ended = False
        try:
            # Certificates and SNI name a host without its final dot. As bytes, it escapes the IDNA codec.
            name = host.removesuffix(".").encode()
            self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=name)
        except (ValueError, ssl.SSLError) as error:
            raise FetchError("tls", "no certificate can have this host name") from error

    async def shake_hands(self) -> None:
        """The last flight is left to go out with the request."""
        while True:
            try:
                return self._tls.do_handshake()
            except ssl.SSLWantReadError:
                await self._inner.send(self._outgoing.read())
            except ssl.SSLError as error:
                raise _failure(error) from error
            if not (data := await self._inner.receive()):
                raise FetchError("tls", "the server closed the connection during the TLS handshake")
            self._incoming.write(data)

    async def send(self, data: bytes) -> None:
        try:
            self._tls.write(data)
        except ssl.SSLError as error:
            raise _failure(error) from error
        await self._inner.send(self._outgoing.read())

    def poll(self) -> bytes | None:
        if self._ended:
            return b""
        # Many servers close without close_notify. HTTP's own framing tells if anything is missing.
        if not (data := self._inner.poll()) and not self._incoming.pending:
            return data
        self._incoming.write(data or b"")
        pieces = []
        try:
            with suppress(ssl.SSLWantReadError):
                while self._incoming.pending and not self._ended:
                    pieces.append(self._tls.read(_RECORD_SIZE))
                    self._ended = not pieces[-1]
        except ssl.SSLError as error:
            raise _failure(error) from error
        return b"".join(pieces) if pieces else None
