import gc

import pytest

from sassview.toolchain import cancel, collector


def test_the_search_is_on_again_after_an_error():
    with pytest.raises(ZeroDivisionError), collector.paused():
        _ = 1 / gc.isenabled()
    assert gc.isenabled()


def test_a_window_keeps_its_short_searches():
    with cancel.giving_way(lambda: None), collector.paused():
        assert gc.isenabled()


def test_a_script_that_has_turned_it_off_keeps_it_off():
    gc.disable()
    try:
        with collector.paused():
            pass
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_what_is_dropped_is_freed_in_short_steps_and_what_others_hold_stays():
    class Part:
        def __del__(self):
            freed[-1] += 1

    freed, shared = [0], [Part(), [1, 2]]
    dropped = [{"parts": [[Part()] for _ in range(5000)], "shared": shared}]
    with cancel.giving_way(lambda: freed.append(0)):
        collector.take_apart(dropped)
    assert (sum(freed), dropped, shared[1]) == (5000, [], [1, 2])
    assert max(freed) <= 500
