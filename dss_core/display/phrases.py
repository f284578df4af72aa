"""Numbers in words."""

from math import floor


def percent(share: float) -> str:
    """Rounded down, so that a confidence of 94.96% never reads as 95%."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return f"{min(floor(share * 1000 + 1e-9), 1000) / 10:g}%"


def rate(share: float) -> str:
    """To one decimal, or as many more as keep it from reading as all or nothing.

    >>> rate(0.9996), rate(0.5), rate(1 - 1e-9), rate(1)
    ('99.96%', '50.0%', 'over 99.999%', '100.0%')
    """
    for decimals in (1, 2, 3):
        if share in (0, 1) or 0 < round(100 * share, decimals) < 100:
            return f"{share:.{decimals}%}"
    return "under 0.001%" if share < 0.5 else "over 99.999%"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'s' * (n != 1)}"


def sentence(text: object) -> str:
    """With a capital first letter, and the rest as it is."""
    return str(text)[:1].upper() + str(text)[1:]


def rounded(value: float) -> str:
    """To three significant figures, which is all that a forecast can claim."""
    return f"{float(f'{value:.3g}'):,.12g}"


def money(value: float) -> str:
    """A forecast cost. All large ones share a step, so that sums and differences agree."""
    return f"{round(value, -2) if abs(value) >= 10_000 else value:,.0f}"
