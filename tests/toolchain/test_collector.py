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
