"""Whether the columns that depend on earlier ones in float64 really do.

Rounding cannot tell an exact dependence, as among one-hot columns, from a near one, as beside a far
outlier. Arithmetic modulo a prime can: a float is an integer times a power of two, and so has a
residue. The monomials' residues have the monomials' rank, but for a chance of about 1 in the prime.
"""

import numpy as np
from numpy.typing import NDArray

from .basis import blocks, products, size
from .inputs import Floats, Indices

_PRIME = 2**26 - 5
_TWOS = np.array([pow(2, exponent, _PRIME) for exponent in range(2100)])


def dependence_is_exact(x: Floats, degree: int, pivots: Indices) -> bool:
    """Whether each monomial but the `pivots` is, on these rows, a mix of the ones before it."""
    rng, p = np.random.default_rng(0), size(len(x), degree)
    mixed = np.zeros((len(pivots) + 3, p), dtype=np.int64)  # random sums of rows keep their rank
    for rows in blocks(x.shape[1], p):
        monomials = _monomials(x[:, rows], degree)
        # A block has at most 2¹³ rows, so these sums stay below 2⁵², and are exact.
        shares = np.floor(rng.random((len(mixed), monomials.shape[1])) * 2**13)
        mixed = (mixed + (shares @ monomials.T.astype(np.float64)).astype(np.int64)) % _PRIME
    allowed = set(pivots.tolist())
    for index in range(len(mixed)):  # Gaussian elimination: only independent columns lead a row
        if index % 1024 == 1023:  # each step takes off less than 2⁵²
            mixed %= _PRIME
        row, rest = mixed[index] % _PRIME, mixed[index + 1 :]
        if row[lead := (row > 0).argmax()]:
            if lead not in allowed:
                return False
            row = row[lead:] * pow(int(row[lead]), -1, _PRIME) % _PRIME
            rest[:, lead:] -= np.outer(rest[:, lead] % _PRIME, row)
    return True


def _monomials(x: Floats, degree: int) -> NDArray[np.int64]:
    """Those of 2¹¹²⁷ x, which is whole, modulo the prime: (p, m)."""
    fractions, exponents = np.frexp(x)
    residues = (fractions * 2**53).astype(np.int64) % _PRIME * _TWOS[exponents + 1074] % _PRIME
    powers = [np.ones_like(residues)]
    for _ in range(degree):
        powers.append(powers[-1] * residues % _PRIME)
    out = np.ones((size(len(x), degree), x.shape[1]), dtype=np.int64)
    for made, axis, power, rest in products(len(x), degree):
        out[made] = out[rest] * powers[power][axis] % _PRIME
    return out
