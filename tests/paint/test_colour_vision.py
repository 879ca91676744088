"""The kinds of values can be told apart without red or without green."""

from itertools import combinations

import numpy as np
import pytest

from sassview.analysis.kinds import Kind
from sassview.paint.theme import THEMES, colour

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
SIGHTS = {
    "usual": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.052]],
    "deuteranopia": [[0.3673, 0.8606, -0.228], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
NAMED = Kind.ACCUMULATOR, Kind.TILE, Kind.LOADED, Kind.RESULT, Kind.ADDRESS, Kind.COUNTER, Kind.HELD


def lab(name, sight):
    rgb = np.array(colour(name).getRgbF()[:3])
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    x, y, z = np.cbrt(TO_XYZ @ (np.array(sight) @ linear).clip(0.009, 1) / TO_XYZ.sum(1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("sight", SIGHTS)
@pytest.mark.parametrize("theme", THEMES)
def test_any_two_kinds_differ_plainly(theme, sight):
    shades = [(kind.name, lab(each, SIGHTS[sight])) for kind in NAMED for each in THEMES[theme].values[kind]]
    near = [
        (a, b, round(distance))
        for (a, x), (b, y) in combinations(shades, 2)
        if a != b and (distance := np.linalg.norm(x - y)) < 12
    ]
    assert near == []
