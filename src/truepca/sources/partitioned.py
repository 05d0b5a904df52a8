"""What data in many parts has in common: each operation is that of the parts, merged."""

from functools import partial

from truepca.arrays import Floats
from truepca.sources.base import Applied, Source
from truepca.sources.moments import Centre, Moments
from truepca.sources.tiled import Tiled


class Partitioned(Source):
    """A subclass supplies `reduce` and `project`."""

    def moments(self) -> Moments:
        return self.reduce(Tiled.moments, Moments.merge)

    def apply(self, centre: Centre, vectors: Floats, rough: bool = False) -> Applied:
        return self.reduce(partial(_apply, centre, vectors), Applied.merge)


def _apply(centre: Centre, vectors: Floats, part: Tiled) -> Applied:
    return part.apply(centre, vectors)
