from quatro_sdk import climb


def test_one_name_has_its_own_saved_token_for_each_service(stack, own, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    other = own(worker=False)
    for url in (stack.url, other.server.url) * 2:
        assert climb(None, "traveller", url, games=0).name == "traveller"
    assert '"status":401' not in other.server.log
