"""Variable elimination, planned once for a graph and then run on every row.

All tables and all messages between steps lie in one flat array. A step multiplies its operands over a clique of
nodes and sums into its message. For each row it visits only the cells that agree with what the row observed, so
a complete row costs one cell a step, and a row with many gaps never lists all of its completions.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations
from math import prod
from typing import NamedTuple

import numpy as np
from numba import njit

from blackspot.ml.bayes.errors import NetworkError

MAX_CELLS = 20_000_000
ROWS_PER_THREAD, MOST_THREADS = 4_000, 4

Scope = tuple[int, ...]


class Plan(NamedTuple):
    sizes: np.ndarray
    """States of each node."""
    cliques: np.ndarray
    """[step, k]: the step's nodes, padded with -1."""
    widths: np.ndarray
    """[step]: its operands, with its own message counted as the first."""
    offsets: np.ndarray
    """[step, operand]: where the operand starts in the flat array."""
    strides: np.ndarray
    """[step, k, operand]: how far one state of the k-th node moves within the operand."""
    length: int
    """Of the flat array, which ends with the last step's message: the answer."""
    tape_length: int


def _order(scopes: Sequence[Scope], sizes: Sequence[int], keep: Scope) -> list[int]:
    """Greedily, the node whose elimination links the fewest new pairs of states."""
    linked: dict[int, set[int]] = {}
    for scope in scopes:
        for node in scope:
            linked.setdefault(node, set()).update(other for other in scope if other != node)

    def cost(node: int) -> tuple[int, int, int]:
        fill = sum(sizes[a] * sizes[b] for a, b in combinations(linked[node], 2) if b not in linked[a])
        return fill, prod(sizes[other] for other in linked[node]), node

    order = []
    while candidates := [node for node in linked if node not in keep]:
        order.append(node := min(candidates, key=cost))
        around = linked.pop(node)
        for other in around:
            linked[other] = (linked[other] | around) - {node, other}
    return order


def check_cells(cells: int, what: str) -> None:
    if cells > MAX_CELLS:
        raise NetworkError(
            f"{what} would take {cells:,} cells, over the limit of {MAX_CELLS:,}. "
            "Use fewer arcs or states, or divorce the parents of the largest table."
        )


def plan(scopes: Sequence[Scope], sizes: Sequence[int], keep: Scope = ()) -> Plan:
    """Steps that sum every node but those in `keep` out of the product of tables with these scopes."""
    pending, length = [], 0
    for scope in scopes:
        pending.append((scope, length))
        length += prod(sizes[node] for node in scope)

    steps = []
    for node in [*_order(scopes, sizes, keep), None]:
        used = [operand for operand in pending if node is None or node in operand[0]]
        clique = tuple(sorted({member for scope, _ in used for member in scope}))
        message = (keep if node is None else tuple(member for member in clique if member != node), length)
        length += prod(sizes[member] for member in message[0])
        pending = [*(operand for operand in pending if operand not in used), message]
        steps.append((clique, [message, *used]))

    cells = [prod(sizes[node] for node in clique) for clique, _ in steps]
    check_cells(sum(cells), "Exact inference in this network")
    widths = np.array([len(operands) for _, operands in steps])
    cliques = np.full((len(steps), max(len(clique) for clique, _ in steps)), -1)
    offsets = np.zeros((len(steps), widths.max()), dtype=np.int64)
    strides = np.zeros((*cliques.shape, widths.max()), dtype=np.int64)
    for step, (clique, operands) in enumerate(steps):
        cliques[step, : len(clique)] = clique
        for operand, (scope, offset) in enumerate(operands):
            offsets[step, operand] = offset
            for axis, node in enumerate(scope):
                strides[step, clique.index(node), operand] = prod(sizes[later] for later in scope[axis + 1 :])
    return Plan(np.array(sizes), cliques, widths, offsets, strides, length, int(np.dot(cells, widths)))


@njit(cache=True, nogil=True, error_model="numpy")
def _eliminate(
    plan: Plan, values: np.ndarray, codes: np.ndarray, weights: np.ndarray, answers: np.ndarray, beliefs: np.ndarray
) -> None:
    """Fill `answers` row by row. Given weights, also add each row's posterior over every table to `beliefs`."""
    sizes, cliques, widths, offsets, strides, length, tape_length = plan
    # The tape lists, for each cell visited, where each operand holds its value for that cell.
    tape = np.empty(tape_length, dtype=np.uint32)
    products = np.empty(tape_length)
    starts = np.zeros(len(widths) + 1, dtype=np.int64)
    answer_at = offsets[-1, 0]

    for row in range(len(codes)):
        values[answer_at:length] = 0.0
        for step in range(len(widths)):
            width, start = widths[step], starts[step]
            for operand in range(width):
                tape[start + operand] = offsets[step, operand]
            for k in range(cliques.shape[1]):
                node = cliques[step, k]
                if node < 0:
                    break
                state = codes[row, node]
                if state > 0:
                    for operand in range(width):
                        tape[start + operand] += state * strides[step, k, operand]
            end = start + width
            for k in range(cliques.shape[1]):
                node = cliques[step, k]
                if node < 0:
                    break
                if codes[row, node] < 0:
                    block = end - start
                    for cell in range(end, start + block * sizes[node], width):
                        for operand in range(width):
                            tape[cell + operand] = tape[cell - block + operand] + strides[step, k, operand]
                    end = start + block * sizes[node]
            starts[step + 1] = end

            for cell in range(start, end, width):
                values[tape[cell]] = 0.0
                beliefs[tape[cell]] = 0.0
            for cell in range(start, end, width):
                product = 1.0
                for operand in range(1, width):
                    product *= values[tape[cell + operand]]
                products[cell] = product
                values[tape[cell]] += product

        for state in range(answers.shape[1]):
            answers[row, state] = values[answer_at + state]
        if len(weights):
            beliefs[answer_at] = weights[row]
            for step in range(len(widths) - 1, -1, -1):
                width = widths[step]
                for cell in range(starts[step], starts[step + 1], width):
                    if products[cell] > 0.0:
                        share = products[cell] / values[tape[cell]] * beliefs[tape[cell]]
                        for operand in range(1, width):
                            beliefs[tape[cell + operand]] += share


def _run(plan: Plan, tables: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, beliefs = np.zeros(plan.length), np.zeros(plan.length)
    values[: len(tables)] = tables
    answers = np.empty((len(codes), plan.length - plan.offsets[-1, 0]))
    _eliminate(plan, values, np.ascontiguousarray(codes, dtype=np.int16), weights, answers, beliefs)
    return answers, beliefs[: len(tables)]


def joint_probabilities(plan: Plan, tables: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """[row, state of the kept nodes]: the probability of that state together with the row's evidence."""
    return _run(plan, tables, codes, np.empty(0))[0]


def expected_counts(
    plan: Plan, tables: np.ndarray, codes: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's likelihood, and the weight that falls in each cell of the tables. The plan must keep no node."""
    # The parts depend on the rows alone, so that sums come out the same on any machine.
    parts = min(len(codes) // ROWS_PER_THREAD, MOST_THREADS)
    if parts < 2:
        found = [_run(plan, tables, codes, weights)]
    else:
        with ThreadPoolExecutor(parts) as threads:
            run = partial(_run, plan, tables)
            found = list(threads.map(run, np.array_split(codes, parts), np.array_split(weights, parts)))
    return np.concatenate([answers[:, 0] for answers, _ in found]), np.sum([counts for _, counts in found], axis=0)
