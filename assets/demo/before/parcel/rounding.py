"""Money helpers."""


def to_cents(amount: float) -> float:
    return int(amount * 100) / 100
