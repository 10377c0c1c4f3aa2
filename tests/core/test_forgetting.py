import weakref

from sayso_core.bounded_cache import BoundedCache
from sayso_core.database import Scope
from sayso_core.forgetting import forget, forgetful


class Held:
    def __init__(self):
        self.itself = self  # as a corpus and its lazy parts


def test_a_projects_values_are_freed_and_other_projects_keep_theirs():
    cache = BoundedCache(lambda _: 0)
    keys = [Scope(1, 1), (Scope(1, 1), 2), Scope(1, 2), (Scope(1, 2), 1)]
    held = [weakref.ref(cache.get(key, Held())) for key in keys]
    forget(1)
    assert [bool(value()) for value in held] == [False, False, True, True]
    forget(None)
    assert not any(value() for value in held)


def test_a_result_that_was_being_made_during_an_erasure_is_not_kept():
    @forgetful(4)
    def read(is_interrupted):
        if is_interrupted:
            forget(1)
        return Held()

    assert read(False) is read(False)
    assert read(True) is not read(True)
