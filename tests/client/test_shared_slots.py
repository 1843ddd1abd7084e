import trio
from trio.testing import MockClock

from linkdb.client.shared_slots import SharedSlots


def order_of_turns(arrivals, *, patience=None):
    """Each name asks for the one slot at its time, and holds it for 10 s."""
    slots, order = SharedSlots(1), []

    async def use(name, at):
        await trio.sleep(at)
        with trio.move_on_after((patience or {}).get(name, 1000)):
            async with slots:
                order.append((name, trio.current_time()))
                await trio.sleep(10)

    async def main():
        async with trio.open_nursery() as nursery:
            for name, at in arrivals.items():
                nursery.start_soon(use, name, at)

    trio.run(main, clock=MockClock(autojump_threshold=0))
    return order


def test_the_latest_request_gets_the_next_free_slot():
    assert order_of_turns({"a": 0, "b": 1, "c": 2}) == [("a", 0), ("c", 10), ("b", 20)]


def test_a_request_that_gives_up_waiting_takes_no_slot_with_it():
    assert order_of_turns({"a": 0, "b": 1, "c": 2}, patience={"c": 3}) == [("a", 0), ("b", 10)]


def test_a_slot_is_freed_when_its_holder_is_cancelled():
    assert order_of_turns({"a": 0, "b": 1}, patience={"a": 5}) == [("a", 0), ("b", 5)]
