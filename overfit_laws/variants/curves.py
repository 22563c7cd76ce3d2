"""Mistakes in `fit`."""

from overfit_laws import mistakes


@mistakes(
    "fit",
    {"the right fit of degree − 1": lambda degree, n: max(degree - 1, 0)},
    "a_noise_free_cubic_is_recovered_exactly",
)
def with_degree(change, right, x, y, degree):
    return right(x, y, change(degree, len(y)))
