from tests.support.api import ok


def test_a_private_game_is_never_in_the_lobby(own):
    """Its id is its invitation."""
    api = own(worker=False).api
    hosts = public, _ = api.create(public=True), api.create()

    def listed(**query):
        return [game["id"] for game in ok(api.get("/v1/games", **query))["items"]]

    assert listed() == listed(status="waiting") == [public.id]
    for host in hosts:
        api.join(host.id)
    assert listed() == listed(status="playing") == [public.id]
    for host in hosts:
        ok(host.act("leave"))
    assert listed() == listed(status="finished") == [public.id]
