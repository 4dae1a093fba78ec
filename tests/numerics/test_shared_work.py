"""Work on a table is shared only within the block, and only for the same cells."""

import numpy as np

from depbench.numerics.shared_work import shared, sharing_work_on

corner = shared(lambda table: [table[0, -1]])


def test_views_of_the_same_cells_share_a_result_and_other_views_do_not():
    table = np.arange(9.0).reshape(3, 3)
    with sharing_work_on(table):
        assert corner(table[None][0]) is corner(table)
        assert [corner(each) for each in (table.T, table[:, :2], table[1:])] == [[6], [1], [5]]


def test_a_table_may_change_if_it_was_not_named_or_the_block_has_ended():
    named, other = np.zeros((2, 3, 3))
    with sharing_work_on(named):
        assert corner(named) == corner(other) == [0]
        other += 1
        assert corner(other) == [1]
    named += 2
    assert corner(named) == [2]
