"""Students' cells are read on several threads at once."""

import gc
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

from mlcourse import code


def test_threads_that_take_turns_in_the_middle_of_a_cell_do_not_disturb_each_other():
    def give_way(*_):
        time.sleep(0.0001)  # As a finalizer may, during a collection.

    cells = [f"x = {number}\n" + "y = [[[(1, x)]]]\n" * 200 for number in range(20)]
    filters = list(warnings.filters)
    gc.callbacks.append(give_way)
    try:
        with ThreadPoolExecutor(4) as pool:
            trees = list(pool.map(code.parse, cells))
    finally:
        gc.callbacks.remove(give_way)
    assert [len(tree.body) for tree in trees] == [201] * 20
    assert warnings.filters == filters
