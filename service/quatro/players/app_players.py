"""This module signs in the users of an app that has accounts of its own.

An app's id for a person leads to their player, whatever the app's key is. Their token is derived
from the key and a stored salt, so it can be given out again although Redis holds only its hash.
"""

import hmac
import secrets
from contextlib import suppress

from quatro.errors import Code, Refusal
from quatro.players.attempts import Attempt
from quatro.players.credentials import derive_token, digest
from quatro.players.registry import PLAYER_TOKEN, RegisteredPlayer
from quatro.store.billing import EXEMPT, billed_to
from quatro.store.failures import StorageUnavailable
from quatro.store.players import Account, AppLink, PlayerStore

# The rest of a handle is random, since a handle is public and outlasts the account.
HANDLE_PREFIX = "user-"
TOKEN_PREFIX = f"qp_{HANDLE_PREFIX}"


class AppPlayers:
    """Finds or registers the player of each of an app's users, and gives out their tokens."""

    def __init__(self, store: PlayerStore, key: str) -> None:
        self._store = store
        self._key = key

    def check_enabled(self) -> None:
        """Raise a Refusal unless this server has an app key."""
        if not self._key:
            detail = "No app may sign its users in here; whoever runs it must set QUATRO_APP_KEY"
            raise Refusal(Code.FORBIDDEN, detail, params={"reason": "no_app_key"})

    def check_key(self, given: str) -> None:
        """Raise a Refusal unless this is the app's key."""
        if not hmac.compare_digest(digest(self._key), digest(given)):
            detail = "This is not the server's QUATRO_APP_KEY; send that as the bearer token"
            raise Refusal(Code.UNAUTHORIZED, detail, params={"reason": "unknown"})

    def sign_in(
        self, user_id: str, attempt: Attempt, *, display_name: str | None, new_token: bool
    ) -> RegisteredPlayer:
        """Return the player and the token of the app's user, who is registered on first use.

        The token is replaced if `new_token` asks for that, or if it cannot be derived any more,
        because the key has changed or the player has replaced it.
        """
        link = AppLink(user=digest("app user", user_id), salt=secrets.token_hex(16))
        receipt = attempt.receipt_holding(attempt.body_digest.encode()) if new_token else None
        # Each write is a compare-and-set. Whether it wins, loses or has its reply lost, the next
        # pass reads what is there now.
        while True:
            # The receipt is read before the account, so that the account is at least as new.
            if earlier := self._store.receipt(attempt.receipt_name):
                attempt.check_same_body(earlier.decode())
            account = self._store.app_account(link.user)
            if account is None:
                name = HANDLE_PREFIX + secrets.token_hex(4)
                proof = digest(self._token(name, link.salt))
                self._store.register_for_app(name, proof, link, display_name, receipt)
                continue
            name, salt = account.standing.name, account.app.salt
            token = self._token(name, salt)
            owes_token = new_token and not earlier and salt != link.salt
            # These replace what is there, so a full Redis need not lock anyone out.
            with billed_to(EXEMPT):
                if owes_token or digest(token) != account.proof:
                    link = link._replace(salt=secrets.token_hex(16))
                    proof = digest(self._token(name, link.salt))
                    self._store.rotate_token(
                        name, account.proof, proof, None if earlier else receipt, link.salt
                    )
                elif display_name in (None, account.display_name) or self._store.set_display_name(
                    account, display_name
                ):
                    return RegisteredPlayer(name, token)

    def client_for(self, token: str) -> str | None:
        """Return what stands for the address of the app's player who holds this token, or None.

        It follows from the app's id, so neither a new token nor a new account resets any limit.
        """
        if found := PLAYER_TOKEN.fullmatch(token):
            with suppress(StorageUnavailable):  # The route decides whether it needs Redis.
                (account,) = self._store.accounts([found[1]])
                if (
                    isinstance(account, Account)
                    and account.app.user
                    and hmac.compare_digest(account.proof.encode(), digest(token).encode())
                ):
                    return digest("client", account.app.user, size=9)
        return None

    def _token(self, name: str, salt: str) -> str:
        """Derive a player's token from the app's key and the salt in their account."""
        return derive_token(self._key, f"{name}\n{salt}", prefix=f"qp_{name}_")
