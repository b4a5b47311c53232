"""The one way in which any layer turns a request down."""

from __future__ import annotations

from quatro.refusal.codes import Code
from quatro.refusal.params import Fault, ProblemParams, facts_of

__all__ = ["Code", "Damaged", "Fault", "ProblemParams", "Refusal", "TooNew", "Unreadable"]


class Refusal(Exception):
    """Nothing was changed. `detail` says what to do instead, and `params` has its facts."""

    def __init__(
        self,
        code: Code,
        detail: str,
        *,
        params: ProblemParams | None = None,
        errors: dict[str, list[str]] | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(code)
        self.code = code
        self.detail = detail
        self.params = params or ProblemParams()
        self.errors = errors
        self.retry_after = retry_after

    @staticmethod
    def of_fields(errors: dict[str, list[str]]) -> Refusal:
        faults = [f"{name}: {' '.join(messages)}" for name, messages in errors.items()]
        more = f" ({len(faults) - 5} more are in `errors`)" if len(faults) > 5 else ""
        detail = " ".join(faults[:5]) + more
        facts = [facts_of(message, name) for name in errors for message in errors[name]]
        return Refusal(Code.INVALID_REQUEST, detail, params={"faults": facts}, errors=errors)

    @staticmethod
    def of_range(field: str, message: str, *, least: int, most: int) -> Refusal:
        return Refusal.of_fields({field: [Fault(message, "range", least=least, most=most)]})


class Unreadable(Refusal):
    """One stored record cannot be used. Lists and jobs go on without it, and nothing changes it."""


class TooNew(Unreadable):
    def __init__(self, kind: str) -> None:
        detail = f"A newer release wrote this {kind}; try again"
        super().__init__(Code.UNAVAILABLE, detail, retry_after=5)


class Damaged(Unreadable):
    def __init__(self, kind: str) -> None:
        detail = f"This {kind}'s stored record is damaged; tell whoever runs the service"
        super().__init__(Code.INTERNAL_ERROR, detail)
