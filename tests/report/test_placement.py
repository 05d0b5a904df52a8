from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from truepca.report.plot.placement import place

FRAME = np.array([0.0, 0.0, 300.0, 200.0])


@given(st.integers(0, 2**16), st.integers(1, 40), st.sampled_from([0, 5, 80]))
def test_boxes_stay_apart_and_inside_the_frame(seed, count, spread):
    rng = np.random.default_rng(seed)
    anchors = np.clip([150, 100] + spread * rng.normal(size=(count, 2)), FRAME[:2], FRAME[2:])
    sizes = np.column_stack([rng.uniform(5, 120, count), np.full(count, 9)])
    spots = place(anchors, sizes, rng.normal(size=(count, 2)), anchors, FRAME)
    boxes = [(spot.centre, size / 2) for spot, size in zip(spots, sizes, strict=True) if spot]
    assert spots[0] is not None
    assert all((half <= at).all() and (at + half <= FRAME[2:]).all() for at, half in boxes)
    for (one, half), (other, other_half) in combinations(boxes, 2):
        assert (np.abs(one - other) >= half + other_half).any()


def test_a_box_goes_where_it_covers_no_points():
    crowd = np.random.default_rng(0).uniform([150, 0], [300, 200], (3000, 2))
    (spot,) = place(np.array([[149.0, 100]]), np.array([[40.0, 9]]), np.zeros((1, 2)), crowd, FRAME)
    assert spot.centre[0] + 20 < 150
