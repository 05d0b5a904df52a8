import pytest
from scipy.stats import chi2

from truepca.stats.adequacy import chi_square_tail

LOGARITHMS = 1e-8  # each term is the exponential of a difference of numbers up to 1e6


@pytest.mark.parametrize("df", [1, 2, 3, 6, 45, 78, 4950, 124_750])
@pytest.mark.parametrize("tail", [1, 1 - 1e-9, 0.5, 0.05, 1e-12, 1e-200])
def test_bartlett_p_value_matches_scipy(df, tail):
    chisq = chi2.isf(tail, df)
    assert chi_square_tail(chisq, df) == pytest.approx(chi2.sf(chisq, df), rel=LOGARITHMS, abs=0)


def test_overwhelming_evidence_gives_zero():
    assert chi_square_tail(1e9, 45) == 0
