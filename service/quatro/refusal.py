"""The one way in which any layer turns a request down."""


class Refusal(Exception):
    """Nothing was changed. `code` is the API's, and `detail` says what to do instead."""

    def __init__(
        self,
        code: str,
        detail: str,
        errors: dict[str, list[str]] | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
        self.errors = errors
        self.retry_after = retry_after

    @staticmethod
    def of_fields(errors: dict[str, list[str]]) -> "Refusal":
        faults = [f"{name}: {' '.join(messages)}" for name, messages in errors.items()]
        more = f" ({len(faults) - 5} more are in `errors`)" if len(faults) > 5 else ""
        return Refusal("invalid_request", " ".join(faults[:5]) + more, errors)
