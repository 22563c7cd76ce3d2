"""Mistakes in `folds`. Those that its traits cannot tell apart share a sentence."""

import numpy as np

from overfit_laws import mistake, mistakes

PARTITION = "folds_partition_the_rows"
EVEN = "folds_are_even"
GIVEN = "folds_are_drawn_from_the_generator_given"
EVERY = "every_split_into_folds_can_occur"
UNIFORM = "folds_are_shuffled_uniformly"
CONSECUTIVE = "folds of consecutive rows, not shuffled"


def cut(rows, size, k):
    return [rows[i * size : (i + 1) * size] for i in range(k)]


# Each cuts the n rows, in some order, into what should be k folds.
MISCOUNTED = {
    "folds that drop the n mod k rows left over": lambda rows, n, k: cut(rows, n // k, k),
    "extra folds for the rows left over": lambda rows, n, k: cut(rows, n // k, -(-n // (n // k))),
    "as many folds of ⌈n / k⌉ rows as it takes": lambda rows, n, k: cut(
        rows, -(-n // k), -(-n // -(-n // k))
    ),
    "folds of n / k rows, rounded to the nearest": lambda rows, n, k: cut(rows, round(n / k), k),
    "k − 1 folds": lambda rows, n, k: np.array_split(rows, max(k - 1, 1)),
    "k + 1 folds": lambda rows, n, k: np.array_split(rows, k + 1),
    "n // k folds, as if k were their size": lambda rows, n, k: np.array_split(rows, n // k),
    "folds of k rows each": lambda rows, n, k: cut(rows, k, -(-n // k)),
    "all the folds but the last": lambda rows, n, k: np.array_split(rows, k)[:-1],
    "folds that each lack one row": lambda rows, n, k: [f[:-1] for f in np.array_split(rows, k)],
    "folds that each share a row with the next": lambda rows, n, k: [
        rows[i * (n // k) : (i + 1) * (n // k) + 1] for i in range(k)
    ],
    "each fold's training rows, not its own": lambda rows, n, k: [
        np.setdiff1d(rows, fold) for fold in np.array_split(rows, k)
    ],
    "rows counted from 1": lambda rows, n, k: np.array_split(rows + 1, k),
    "folds without the last row": lambda rows, n, k: np.array_split(rows[rows < n - 1], k),
    "folds without row 0": lambda rows, n, k: np.array_split(rows[rows > 0], k),
    "folds of the n + 1 rows from 0 to n": lambda rows, n, k: np.array_split(np.append(rows, n), k),
}
UNEVEN = {
    "all the rows left over in one fold": lambda rows, n, k: np.split(
        rows, np.arange(1, k) * (n // k)
    ),
    "folds of ⌈n / k⌉ rows, which leave the last one short": lambda rows, n, k: cut(
        rows, -(-n // k), k
    ),
    "folds of n // k + 1 rows, which leave the last one short": lambda rows, n, k: cut(
        rows, n // k + 1, k
    ),
}


@mistakes(
    "folds",
    {
        "no more than 100 folds": lambda rows, n, k: np.array_split(rows, min(k, 100)),
        "row numbers that wrap around at 65,536": lambda rows, n, k: np.array_split(
            rows.astype(np.uint16), k
        ),
        "folds whose edges are rounded down from floats": lambda rows, n, k: [
            rows[int(i * (n / k)) : int((i + 1) * (n / k))] for i in range(k)
        ],
    },
    PARTITION,
)
@mistakes("folds", UNEVEN, EVEN)
@mistakes("folds", MISCOUNTED, PARTITION)
def with_cuts(split, right, n, k, rng):
    return split(rng.permutation(n), n, k)


@mistakes(
    "folds",
    {f"{sentence}, and no shuffle": split for sentence, split in [*MISCOUNTED.items()][:2]},
    PARTITION,
)
@mistakes(
    "folds", {f"{sentence}, and no shuffle": split for sentence, split in UNEVEN.items()}, EVEN
)
def with_cuts_in_order(split, right, n, k, rng):
    return split(np.arange(n), n, k)


def swapped_downward(n, rng):
    order = np.arange(n)
    for row in range(n - 1, 0, -1):
        other = rng.integers(row)
        order[row], order[other] = order[other], order[row]
    return order


@mistakes(
    "folds",
    {
        "a shuffle that leaves neighbouring rows together": lambda n, rng: np.argsort(
            np.arange(n) + 3 * rng.standard_normal(n)
        ),
        "a shuffle with only a few possible results": lambda n, rng: np.random.default_rng(
            rng.integers(20)
        ).permutation(n),
    },
    UNIFORM,
)
@mistakes(
    "folds",
    {
        "a few possible splits that keep neighbours together, as from a rotation": (
            lambda n, rng: np.roll(np.arange(n), rng.integers(n))
        ),
        "a shuffle that never leaves a row in its place": swapped_downward,
    },
    EVERY,
)
@mistakes(
    "folds", {"rows drawn with replacement": lambda n, rng: rng.integers(n, size=n)}, PARTITION
)
@mistakes(
    "folds",
    {
        "the same shuffle, whatever the generator": lambda n, rng: np.random.default_rng(
            0
        ).permutation(n),
        "a shuffle that does not come from the generator given": lambda n, rng: (
            np.random.default_rng().permutation(n)
        ),
    },
    GIVEN,
)
def with_order(order, right, n, k, rng):
    return np.array_split(order(n, rng), k)


def by_label(labels, k):
    return [np.flatnonzero(labels == fold) for fold in range(k)]


@mistake("folds", CONSECUTIVE, GIVEN)
def in_order(right, n, k, rng):
    return np.array_split(np.arange(n), k)


@mistake("folds", CONSECUTIVE, GIVEN)
def shuffled_after_the_cut(right, n, k, rng):
    return [rng.permutation(fold) for fold in np.array_split(np.arange(n), k)]


@mistake("folds", "folds of every kth row, not shuffled", GIVEN)
def dealt_in_order(right, n, k, rng):
    return by_label(np.arange(n) % k, k)


@mistake("folds", "a random fold for each row, so that the sizes vary", EVEN)
def with_random_labels(right, n, k, rng):
    return by_label(rng.integers(k, size=n), k)


@mistake("folds", "each fold drawn afresh from all the rows", PARTITION)
def drawn_afresh(right, n, k, rng):
    return [rng.choice(n, len(fold), replace=False) for fold in right(n, k, rng)]


@mistake("folds", "n // k rows for each fold, drawn afresh from all the rows", PARTITION)
def drawn_afresh_and_short(right, n, k, rng):
    return [rng.choice(n, n // k, replace=False) for _ in range(k)]


@mistake("folds", "n // k rows for each fold, drawn with replacement", PARTITION)
def drawn_with_replacement_and_short(right, n, k, rng):
    return list(rng.integers(n, size=(k, n // k)))


@mistake("folds", "a shuffle within each block of k rows", EVERY)
def within_blocks(right, n, k, rng):
    return by_label(np.concatenate([rng.permutation(k) for _ in range(0, n, k)])[:n], k)


@mistake("folds", "a shuffle that leaves out the last n mod k rows", EVERY)
def with_leftovers_last(right, n, k, rng):
    even = n - n % k
    order = np.concatenate([rng.permutation(even), np.arange(even, n)])
    return [order[fold::k] for fold in range(k)]
