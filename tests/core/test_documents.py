import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.documents import Documents

documents = st.lists(st.lists(st.sampled_from(["a", "b", "a b", "卡"]), max_size=4), max_size=6)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(documents, documents, st.slices(12))
def test_documents_read_as_the_lists_that_they_were_made_from(first, more, part):
    earlier, lists = Documents.of(first), first + more
    whole = earlier.extended(more)
    assert (list(earlier), list(whole), list(whole[part])) == (first, lists, lists[part])
    assert [whole[row] for row in np.arange(-len(lists), len(lists))] == lists * 2
    assert whole.words.tolist() == Documents.of(lists).words.tolist()
