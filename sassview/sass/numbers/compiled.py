"""Turns a tree into one function of a machine's state, so that running it again costs no walk."""

from collections.abc import Callable
from typing import Any

from sassview.sass.numbers import lanes, operations
from sassview.sass.numbers.formats import Array
from sassview.sass.semantics.tree import Expr, Op

Compiled = Callable[[Any], Array]  # of a state, whose `active` has a bool for each thread


def compiled(node: Expr, of_machine: Callable[..., Compiled]) -> Compiled:
    """`of_machine` compiles a node that only the machine can evaluate, given its compiled arguments."""
    args = [compiled(each, of_machine) for each in node.args]
    if node.op is Op.NUMBER:
        value = operations.of(node)()
        return lambda _: value
    if node.op in lanes.OPERATIONS:
        across = lanes.OPERATIONS[node.op](node)
        return lambda state: across(state.active, *[each(state) for each in args])
    if node.op not in operations.PER_THREAD:
        return of_machine(node, *args)
    apply = operations.of(node)
    if len(args) == 1:
        [a] = args
        return lambda state: apply(a(state))
    if len(args) == 3:
        a, b, c = args
        return lambda state: apply(a(state), b(state), c(state))
    if len(args) == 2:
        a, b = args
        return lambda state: apply(a(state), b(state))
    return lambda state: apply(*[each(state) for each in args])
