"""How the blocks of a launch lie on a GPU."""

from dataclasses import dataclass

from sassview.analysis import occupancy


@dataclass(frozen=True)
class Shape:
    """`room` is how many blocks fit on one multiprocessor."""

    blocks: int
    threads: int  # of a block
    room: int
    sms: int
    shared: int = 0  # bytes of a block, with those that the system reserves
    frame: int = 0  # bytes of a thread's stack

    @property
    def warps(self) -> int:
        return occupancy.warps(self.threads)

    @property
    def resident(self) -> int:
        """The most blocks that one multiprocessor gets at once."""
        return min(self.room, -(-self.blocks // self.sms))

    @property
    def at_once(self) -> int:
        return min(self.blocks, self.room * self.sms)

    @property
    def waves(self) -> float:
        return self.blocks / (self.room * self.sms)
