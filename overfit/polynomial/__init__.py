"""The implementation that the laws specify: polynomial least squares, ridge, and their curves.

Read it from the rows up:

    inputs, folds                    checked data, and which rows validate
    basis, factor, design            a well-conditioned basis, and the R that holds every degree
    factorize, moments               the routes from the rows to that R
    family                           predictions, leverages and leave-one-out errors
    monomials, coefficients, pairs   the coefficients, to all their digits
    penalty, stack, ridge, precise   ridge: the problem, its QR, the bound's use, the fallback
    candidates, scoring, selection   many fits, their held-out errors, and the curve of those
    search, dependence               the automatic degree and alpha

The other modules are what users call.
"""
