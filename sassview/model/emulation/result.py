"""What a run on the CPU has found."""

from dataclasses import dataclass, field
from typing import Any

from sassview.binary.triple import Triple
from sassview.model.kernel import Kernel
from sassview.model.scenario.launch import Launch
from sassview.model.scenario.scenario import Outcome
from sassview.sass.listing import Location


@dataclass(frozen=True)
class Hazard:
    """Something that a run did wrong, as it first happened. The thread stood at the first address."""

    id: str
    what: str
    fix: str
    addresses: list[int]
    functions: list[str]  # for each address
    sources: list[Location | None]  # likewise
    block: Triple
    thread: Triple
    count: int  # how often some thread did it
    moment: int = field(repr=False)  # the step of the run

    @property
    def message(self) -> str:
        return f"{self.what} {self.fix}"

    @property
    def source(self) -> Location | None:
        return self.sources[0]

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "message": self.message,
            "fix": self.fix,
            "addresses": self.addresses,
            "functions": self.functions,
            "source": self.source and list(self.source),
            "sources": [each and list(each) for each in self.sources],
            "block": list(self.block),
            "thread": list(self.thread),
            "count": self.count,
        }


@dataclass(frozen=True)
class Emulation:
    """One launch on one input. A clean one says nothing of others."""

    function: Kernel
    scenario: Launch = field(repr=False)
    finished: bool
    executed: int  # instructions of warps
    hazards: list[Hazard]
    output: str
    assumptions: list[str]
    stopped: str | None  # why the emulator could not go on, where no hazard ended the launch
    checked: bool = True
    is_guess: bool = False  # whether the block or some parameter was assumed

    @property
    def verdict(self) -> str:
        count = len(self.hazards)
        found = f"{count} hazard{'s' * (count != 1)}" if count else "no hazard"
        if self.stopped:
            return f"Stopped after {self.executed:,} instructions, with {found} so far"
        ending = "Finished" if self.finished else "Failed after"
        rest = ", unchecked for races and unset values" * (not self.checked)
        rest += ", which may come from what was assumed" * (self.is_guess and count > 0)
        return f"{ending} {self.executed:,} instructions, with {found}{rest}"

    @property
    def reach(self) -> str:
        """How far a clean run holds."""
        guessed = " Assumed indices never collide, so give real data where it decides addresses."
        return "That holds for this launch and this input only." + guessed * self.is_guess

    def outcome(self, function: str) -> Outcome:
        if not self.hazards:
            return Outcome(self.verdict, not self.stopped, self.stopped or self.reach)
        first = self.hazards[0]
        own = (at for at, name in zip(first.addresses, first.functions, strict=True) if name == function)
        return Outcome(self.verdict, False, first.what, first.fix, tuple(own))

    def to_dict(self) -> dict[str, Any]:
        """As `sassview emulate --json` gives it."""
        return {
            "function": self.function.to_dict(),
            "scenario": self.scenario.to_dict(),
            "finished": self.finished,
            "stopped": self.stopped,
            "checked": self.checked,
            "executed": self.executed,
            "hazards": [each.to_dict() for each in self.hazards],
            "output": self.output,
            "assumptions": self.assumptions,
        }
