"""Finds the reason that TLS gave for a failure, which client libraries wrap in vaguer errors."""

from ssl import SSLCertVerificationError, SSLError


def failure_reason(error: BaseException | None) -> str | None:
    """Return TLS's own words for an error or for one of its causes, or None if TLS did not fail."""
    while error:
        if isinstance(error, SSLCertVerificationError):
            return error.verify_message
        if isinstance(error, SSLError) and error.reason:
            return error.reason
        if isinstance(error, OSError) and "handshake" in str(error):
            return "no answer to the handshake"
        error = error.__cause__ or error.__context__
    return None
