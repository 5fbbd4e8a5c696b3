"""The learning rules: from ±1 patterns, one in each row, to a network."""

from typing import Any, NamedTuple

import numpy as np

from poise.core.arrays import Floats
from poise.core.errors import require_memory
from poise.hopfield import fields
from poise.hopfield.fields import Network, Spins

RULES = {
    "hebb": "Hebb",
    "storkey": "Storkey",
    "projection": "Projection",
    "mpf": "Minimum probability flow",
    "polynomial": "Dense, polynomial",
    "exponential": "Dense, exponential",
}
"""Each rule's name and title."""
DEFAULT_RULE = "mpf"
DEFAULT_DEGREE = 20

_FLOW_ITERATIONS = 500
# Where two memories differ in one cell, the optimum has a zero field there, which keeps both
# stable. The search only comes near it. A memory's other fields are about 10 or more.
_FLOW_TIE = 0.01
_SMALL_MATRIX_BYTES = 64 << 20
_NO_BITS = np.empty((0, 0), np.uint64)


class Factors(NamedTuple):
    """Weights W = (basisᵀ coefficients + coefficientsᵀ basis) / 2, less the diagonal.

    A few patterns need only a few rows, so large images never need an n×n matrix.
    """

    basis: Floats
    coefficients: Floats
    bias: Floats

    def diagonal(self) -> Floats:
        diagonal: Floats = np.einsum("ki,ki->i", self.basis, self.coefficients)
        return diagonal

    def matrix(self) -> Floats:
        product = self.basis.T @ self.coefficients
        matrix = (product + product.T) / 2
        np.fill_diagonal(matrix, 0)
        return matrix


def storkey(patterns: Spins) -> Factors:
    """Δw_ij = (ξ_i ξ_j − ξ_i h_ji − h_ij ξ_j) / n, with h_ij = Σ_{k≠i,j} w_ik ξ_k (Storkey 1997).

    With the whole field h = W ξ this is W ← (1 + 2/n) W + (ξ aᵀ + a ξᵀ) / 2n, where a = ξ − 2h.
    """
    count, n = patterns.shape
    basis, coefficients = np.empty((2, min(count, 2 * n), n))
    diagonal, rank = np.zeros(n), 0
    for pattern in patterns.astype(np.float64):
        if rank == len(basis):  # more rows than the matrix itself needs: fold them into it
            coefficients[:n] = Factors(basis, coefficients, diagonal).matrix()
            basis[:n], diagonal[:], rank = np.eye(n), 0, n
        left, right = basis[:rank], coefficients[:rank]
        field = (left @ pattern @ right + right @ pattern @ left) / 2 - diagonal * pattern
        right *= 1 + 2 / n
        basis[rank], coefficients[rank] = pattern, (pattern - 2 * field) / n
        diagonal = (1 + 2 / n) * diagonal + pattern * coefficients[rank]
        rank += 1
    return Factors(basis[:rank], coefficients[:rank], np.zeros(n))


def _orthonormal_basis(patterns: Spins) -> Floats:
    _, strengths, directions = np.linalg.svd(patterns.astype(np.float64), full_matrices=False)
    basis: Floats = directions[strengths > 1e-9 * strengths[0]]
    return basis


def projection(patterns: Spins) -> Factors:
    """W = X⁺X, the projection onto the patterns' span (Personnaz, Guyon and Dreyfus 1985)."""
    basis = _orthonormal_basis(patterns)
    return Factors(basis, basis, np.zeros(patterns.shape[1]))


def minimum_probability_flow(patterns: Spins) -> Factors:
    """Minimise K = mean_μ Σ_i exp(−ξ_i (W ξ + b)_i) (Hillar, Sohl-Dickstein and Koepsell 2012).

    L-BFGS from zero. Every gradient with respect to W has one side in the patterns' span, so the
    search runs over the coefficients of an orthonormal basis of that span.
    """
    from scipy.optimize import minimize

    count, n = patterns.shape
    spins, basis = patterns.astype(np.float64), _orthonormal_basis(patterns)
    coordinates = spins @ basis.T

    def unpack(flat: Floats) -> Factors:
        return Factors(basis, flat[n:].reshape(-1, n), flat[:n])

    def flow_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = unpack(flat)
        field = (coordinates @ weights.coefficients + spins @ weights.coefficients.T @ basis) / 2
        exponent = weights.diagonal() - spins * (field + weights.bias)
        # A trial step may overshoot. Beyond the cap exp continues as a line, and stays finite.
        capped = np.minimum(exponent, 30)
        slope = np.exp(capped) / count
        by_field = -slope * spins
        by_coefficient = (coordinates.T @ by_field + basis @ by_field.T @ spins) / 2
        by_coefficient += basis * slope.sum(axis=0)
        flow = (slope * (1 + exponent - capped)).sum()
        return flow, np.concatenate([by_field.sum(axis=0), by_coefficient.ravel()])

    start, options = np.zeros(n + basis.size), {"maxiter": _FLOW_ITERATIONS}
    return unpack(
        minimize(flow_and_gradient, start, jac=True, method="L-BFGS-B", options=options).x
    )


_TRAINERS = {"storkey": storkey, "projection": projection, "mpf": minimum_probability_flow}


def has_factors(rule: str, patterns: Spins) -> bool:
    """Whether the rule computes anything: for the others, the patterns are the weights."""
    return rule in _TRAINERS and len(patterns) > 0


def train(rule: str, patterns: Spins) -> Factors | None:
    count, n = patterns.shape
    copies = {"hebb": 1, "mpf": 45}.get(rule, 5)  # L-BFGS keeps a history
    what = f"Learning {count:,} patterns of {n:,} units"
    if 8 * copies * patterns.size > _SMALL_MATRIX_BYTES:
        require_memory(8 * copies * patterns.size, what, "Use fewer or smaller patterns.")
    return _TRAINERS[rule](patterns) if has_factors(rule, patterns) else None


def _matrix_pays(n: int, rank: int, itemsize: int) -> bool:
    """A flip reads one row of a matrix, or every row of a factor. A large matrix must earn room."""
    if n * n * itemsize <= _SMALL_MATRIX_BYTES:
        return True
    if n <= 16 * rank:
        require_memory(3 * n * n * itemsize, "The weight matrix", "Use fewer or smaller patterns.")
    return n <= 16 * rank


def hebb(patterns: Spins) -> Network:
    """w_ij = Σ_μ ξ_i^μ ξ_j^μ for i ≠ j (Hopfield 1982), in the narrowest integers that hold it."""
    count, n = patterns.shape
    by_unit = np.ascontiguousarray(patterns.T)
    form, matrix = fields.FACTORED, np.empty((0, 0), np.int8)
    if _matrix_pays(n, count, itemsize=1):
        form, columns = fields.MATRIX, np.ascontiguousarray(fields.packed(by_unit).T)
        for narrow in ("int8", "int16", "int32"):
            matrix = np.empty((n, n), narrow)
            if fields.fill_hebb_matrix(columns, count, matrix, np.iinfo(matrix.dtype).max):
                break
    wide: Any = np.int32 if 4 * patterns.size < 2**31 else np.int64
    diagonal, bias = np.full(n, count, wide), np.zeros(n, wide)
    return Network(form, 0, 0, by_unit, patterns, diagonal, bias, matrix, fields.packed(patterns))


def _dense(form: int, degree: int, patterns: Spins) -> Network:
    right, zeros = patterns.astype(np.float64), np.zeros(patterns.shape[1])
    left, no_matrix = np.ascontiguousarray(right.T), np.empty((0, 0))
    return Network(form, degree, 0.0, left, right, zeros, zeros, no_matrix, fields.packed(patterns))


def _pairwise(factors: Factors, least_tolerance: float) -> Network:
    basis, coefficients, bias = factors
    left = np.ascontiguousarray(np.concatenate([basis, coefficients]).T)
    right = np.ascontiguousarray(np.concatenate([coefficients, basis])) / 2
    form, matrix = fields.FACTORED, np.empty((0, 0))
    if _matrix_pays(len(left), len(right), itemsize=8):
        form, matrix = fields.MATRIX, factors.matrix()
    largest_field = (np.abs(left) @ np.abs(right).sum(axis=1) + np.abs(bias)).max()
    tolerance = max(1e-12 * float(largest_field), least_tolerance)
    return Network(form, 0, tolerance, left, right, factors.diagonal(), bias, matrix, _NO_BITS)


def assemble(rule: str, degree: int, patterns: Spins, factors: Factors | None) -> Network:
    """The form in which the kernels take a rule's result."""
    if factors is not None:
        return _pairwise(factors, _FLOW_TIE if rule == "mpf" else 0.0)
    if rule == "hebb" or len(patterns) == 0:
        return hebb(patterns)
    return _dense(
        fields.POLYNOMIAL if rule == "polynomial" else fields.EXPONENTIAL, degree, patterns
    )
