"""A wake-up carries the move, so that a waiter need not read it."""

from concurrent.futures import ThreadPoolExecutor

from quatro.store import keys
from tests.support.api import Api, ok
from tests.support.servers import Gunicorn, eventually
from tests.support.stored import service_on


def test_a_waiter_on_another_server_reads_nothing_and_sees_only_its_own_hand(own, launch):
    stack = own(worker=False)
    ada, bo = stack.api.position("R2 B0 / Y5 G1")
    bo.api, client = Api(launch(Gunicorn, stack.redis.url).url), stack.redis.client
    ada.play("R2 0")
    with (
        bo.api.stream(bo.get()["stream_url"] + "&after=3") as updates,
        ThreadPoolExecutor() as pool,
    ):
        eventually(lambda: client.pubsub_channels(f"*{ada.id}"))
        waiting = pool.submit(bo.play, "Y5 6", wait="turn")
        next(filter(None, updates))
        ada.get()
        with client.monitor() as monitor:
            ada.play("B0 3")
            told = waiting.result()
            client.echo("done")
            commands = list(iter(lambda: monitor.next_command()["command"], "ECHO done"))
    assert not [each for each in commands if each.startswith("HMGET") and " play " in each]
    assert told == ok(stack.api.get(bo.path, bo.token))


def test_news_is_believed_only_on_top_of_the_version_before_it(stack, api):
    ada, bo = api.position("R2 B0 / Y5")
    games = service_on(stack.redis).games
    games.get(ada.id)
    with stack.redis.client.pubsub(ignore_subscribe_messages=True) as channel:
        channel.subscribe(keys.game_channel(ada.id))
        ada.play("R2 0"), bo.play("Y5 6")
        first, second = (eventually(channel.get_message)["data"].partition(b" ")[2] for _ in "12")
    assert games.game_from_news(ada.id, second) is None
    assert [games.game_from_news(ada.id, news).version for news in (first, second)] == [3, 4]
    assert games.game_from_news(ada.id, first) is None
