"""Right solutions in many styles, for judging the laws themselves. Each styles*.py adds some."""

STYLES = []  # (label, name of the function, tier, function)
MATHEMATICS, BOTH = ["mathematics"], ["mathematics", "numerics"]


def right(names, tiers):
    def register(function):
        label = function.__name__
        STYLES.extend((label, name, tier, function) for name in names.split() for tier in tiers)
        return function

    return register
