import secrets

from tests.support.api import Seat, ok


class Player:
    def __init__(self, api, name=None):
        self.api, self.name = api, name or f"P-{secrets.token_hex(4)}"
        self.token = ok(api.post("/v1/players", {"name": self.name}), 201)["token"]

    def seek(self, key=None, **body):
        seating = ok(self.api.post("/v1/matchmaking", body, self.token, key=key), 201)
        return Seat(self.api, seating, self.token)

    def cancel(self):
        return self.api.request("DELETE", "/v1/matchmaking", self.token)

    def record(self):
        return ok(self.api.get("/v1/me", self.token))

    def games(self, **query):
        return ok(self.api.get("/v1/me/games", self.token, **query))
