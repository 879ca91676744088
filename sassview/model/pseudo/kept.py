"""A function's pseudo-code under the user's names. It is reused while they stay the same."""

from dataclasses import dataclass

from sassview.errors import InputError
from sassview.model.analysis import Analysis
from sassview.model.naming import chosen as stored
from sassview.model.naming.subjects import Chosen
from sassview.model.pseudo.code import Code


@dataclass
class _Latest:
    code: Code


def latest(analysis: Analysis, chosen: Chosen | None = None) -> Code:
    """The code under these names, or else under those that were last used. It is instant."""
    held = analysis.remember(_Latest, lambda: _Latest(Code(analysis, chosen)))
    found = held.code
    if chosen is not None and chosen != found.chosen:
        held.code = found = Code(analysis, chosen)
    return found


def code(analysis: Analysis) -> Code:
    """Under the stored names. Notes that cannot be read are a warning. Not for the GUI thread."""
    try:
        return latest(analysis, stored.load(analysis))
    except InputError as error:
        analysis.section.unit.warn(f"Your names are not shown. {error}")
        return latest(analysis, {})
