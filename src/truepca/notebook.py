"""The small HTML summaries that notebooks display."""

from collections.abc import Collection, Iterable
from html import escape
from itertools import accumulate

_MOST_COMPONENTS = 10
_BAR = '<div style="width:{:.0f}px;height:.7em;background:#0072B2"></div>'
_HEADER = ("", "eigenvalue", "variance", "cumulative", "")


def summary_html(
    title: str, facts: Iterable[str], eigenvalues: Collection[float], shares: Collection[float]
) -> str:
    """A title, a line for each fact, and the leading components. All text is escaped."""
    leading = zip(range(_MOST_COMPONENTS), eigenvalues, shares, accumulate(shares), strict=False)
    rows = "".join(
        f"<tr><th>PC{index + 1}</th><td>{value:.4g}</td><td>{share:.1%}</td><td>{total:.1%}</td>"
        f"<td>{_BAR.format(160 * share)}</td></tr>"
        for index, value, share, total in leading
    )
    if (hidden := len(shares) - _MOST_COMPONENTS) > 0:
        rows += f'<tr><td colspan="{len(_HEADER)}">and {hidden:,} more</td></tr>'
    header = "".join(f"<th>{name}</th>" for name in _HEADER)
    lines = "".join(f"<br>{escape(fact)}" for fact in facts)
    # These classes keep Jupyter's MathJax from typesetting a name such as $x_1$.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(title)}</b>{lines}</p>'
        f"<table><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table></div>"
    )
