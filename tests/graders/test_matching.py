from itertools import combinations, permutations

from grader_support import seeded
from hypothesis import given
from hypothesis import strategies as st

from cujspec.graders.matching import best_matching, best_ordered_matching

edge_sets = st.sets(st.tuples(st.integers(0, 3), st.integers(0, 4)))


@seeded
@given(edge_sets)
def test_the_matching_is_as_large_as_brute_force_finds(edges):
    pairs = best_matching(4, 5, lambda i, j: (i, j) in edges)
    assert set(pairs.items()) <= edges
    assert len(set(pairs.values())) == len(pairs)
    assert len(pairs) == max(len(edges & set(enumerate(order))) for order in permutations(range(5), 4))


@seeded
@given(edge_sets)
def test_the_ordered_matching_is_as_large_as_brute_force_finds(edges):
    pairs = best_ordered_matching(4, 5, lambda i, j: (i, j) in edges)
    assert set(pairs.items()) <= edges
    assert [pairs[at] for at in sorted(pairs)] == sorted(set(pairs.values()))
    assert len(pairs) == max(
        size
        for size in range(5)
        for wants in combinations(range(4), size)
        for gots in combinations(range(5), size)
        if set(zip(wants, gots, strict=True)) <= edges
    )
