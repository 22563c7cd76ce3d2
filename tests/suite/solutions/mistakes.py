"""The register of wrong solutions. Each makes one mistake, and names the law that must catch it."""

import functools

MISTAKES = []  # (label, name in the contract, tier, law, function)


def wrong(name, law, tier="mathematics", **variants):
    """Register a function. Each keyword gives a variant: its label, and its first argument."""

    def register(function):
        for label, variant in variants.items():
            MISTAKES.append((label, name, tier, law, functools.partial(function, variant)))
        if not variants:
            MISTAKES.append((function.__name__, name, tier, law, function))
        return function

    return register
