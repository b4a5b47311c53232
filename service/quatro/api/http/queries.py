"""The queries of routes that wait."""

from quatro.api.http.fields import Seconds
from quatro.api.http.inputs import Query, optional

WAIT_SECONDS, MOST_WAIT_SECONDS = 25, 55


class TimedQuery(Query):
    timeout = optional(
        Seconds(MOST_WAIT_SECONDS),
        "The most seconds to wait, 25 by default. After that, the answer is the present state.",
        default=WAIT_SECONDS,
    )
