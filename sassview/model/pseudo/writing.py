"""Joins the folding of blocks, the names and the text. It is loaded only when pseudo-code is asked for."""

from functools import cached_property

from sassview.analysis.dataflow import folding
from sassview.analysis.dataflow.folding import Statement
from sassview.analysis.dataflow.lifting import Lifter
from sassview.analysis.dataflow.purposes import Purposes
from sassview.model.analysis import Analysis
from sassview.model.naming.subjects import Chosen, Named
from sassview.model.pseudo.constants import Constants
from sassview.model.pseudo.expansion import Definition, Expansion
from sassview.model.pseudo.line import Expression, Line
from sassview.model.pseudo.loops import Braces
from sassview.model.pseudo.operands import Context
from sassview.model.pseudo.statements import Writer
from sassview.model.pseudo.value_names import ValueNames
from sassview.toolchain.cancel import checkpoint


class Writing:
    """Not for two threads at once, nor for two of one function, since they share its lifted rows."""

    def __init__(self, analysis: Analysis, chosen: Chosen, braces: Braces) -> None:
        self.analysis, self.chosen, self._braces = analysis, chosen, braces
        self.lifter = analysis.remember(Lifter, lambda: Lifter(analysis.dataflow))
        self._purposes = analysis.remember(Purposes, lambda: Purposes(self.lifter))
        self.constants = Constants(analysis, self._purposes, chosen)

    @cached_property
    def names(self) -> ValueNames:
        return ValueNames(self.analysis, self.lifter, self._purposes, self.chosen)

    @cached_property
    def _context(self) -> Context:
        return Context(self.analysis, self.chosen, self.names, self.constants)

    def statements(self, block: int) -> list[Statement]:
        return folding.statements(self.lifter, block, self.names.name)

    def lines(self, block: int) -> dict[int, Line]:
        flow, braces, found = self.analysis.flow, self._braces, {}
        for row, statement in zip(flow.blocks[block], self.statements(block), strict=True):
            checkpoint()
            line = Writer(self._context, row, braces).line(statement)
            depth = braces.at(row)[0] - (row in braces.starts)
            found[row] = line._replace(depth=depth, folded=line.folded or block == flow.padding)
        return found

    def value(self, row: int, bit: int, source: bool) -> Named:
        variables = self.analysis.dataflow
        return self.names.both((variables.before if source else variables.after)(row, bit))[1]

    def _in_expression(self, definition: Definition) -> Line:
        writer = Writer(self._context, definition.row)
        writer.remarks += [f"and {definition.others:,} more"] * bool(definition.others)
        return writer.line(definition.statement, alone=False)._replace(folded=False)

    def expression(
        self, row: int, bit: int | None, source: bool, brief_indices: bool, most: int | None
    ) -> Expression:
        expansion = Expansion(self.analysis, self.lifter, self.names, brief_indices=brief_indices)
        if bit is None or (bit in self.lifter.row(row).words and not source):
            statement = expansion.row(row, bit)
            where = expansion.definitions(row, most)
        else:
            statement = expansion.held(row, bit)
            where = expansion.definitions(None, most)
        lines = tuple((each.row, self._in_expression(each)) for each in where)
        return Expression(self._in_expression(Definition(row, statement)), lines)
