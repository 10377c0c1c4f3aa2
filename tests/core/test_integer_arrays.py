import pytest

from sayso_core.database import transaction
from sayso_core.records.integer_arrays import integer_array, unpacked


@pytest.mark.parametrize("values", [[], [0], [3, -1, 2**31 - 1, -(2**31)]])
def test_arrays_travel_both_ways_as_postgresql_reads_and_writes_them(scope, values):
    with transaction(scope) as db:
        assert db.value("SELECT %(values)b", values=integer_array(db, values)) == values
        sent = db.value("SELECT array_send(%(values)s::int[])", values=values)
    assert unpacked(sent).tolist() == values
