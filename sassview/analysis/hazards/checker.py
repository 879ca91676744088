"""The observer that checks a run. It turns what the machine does into accesses and orderings."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from sassview.analysis.emulation import meetings
from sassview.analysis.emulation.hazards import Kind, Words, sentence
from sassview.analysis.emulation.machine import Machine
from sassview.analysis.emulation.observer import CLUSTER_BARRIER, Access, Manner, Observer, Step
from sassview.analysis.emulation.state import Threads
from sassview.analysis.hazards import clocks, records, releases
from sassview.analysis.hazards.clocks import Clocks
from sassview.analysis.hazards.divergence import Divergence
from sassview.analysis.hazards.groups import Groups
from sassview.analysis.hazards.races import Data, Made, Races, by_space
from sassview.analysis.hazards.records import Events
from sassview.analysis.hazards.releases import Releases
from sassview.analysis.hazards.unset import Unset
from sassview.sass import registers
from sassview.sass.instruction import Instruction
from sassview.sass.numbers.formats import Array
from sassview.sass.numbers.lanes import WARP
from sassview.sass.semantics.effects import Async, Barrier, Load, Space, Store, Sync, Work
from sassview.sass.semantics.entry import Action
from sassview.sass.semantics.tree import WARP_OPS, Op

_WAYS = {Manner.STRONG: records.STRONG, Manner.ATOMIC: records.STRONG, Manner.COPY: records.PENDING}
_WAYS |= {Manner.BULK: records.PENDING}
_BY_ENGINE = (Manner.BULK, Manner.ENGINE, Manner.PRODUCT)
_COMMITS = {Sync.COMMIT_COPIES: Manner.COPY, Sync.COMMIT_BULK: Manner.BULK}
_GROUP_WARPS, _ALL_SCOREBOARDS = 4, 0x3F
_EXCHANGES = WARP_OPS - {Op.FIRST, Op.DIVERGED}


class _Product(NamedTuple):
    row: int
    results: int  # registers
    warps: Array
    time: int


def _joins_lanes(instruction: Instruction) -> bool:
    """All lanes run these together, so libraries put no __syncwarp() beside them."""
    meaning = instruction.meaning
    return any(each.op in _EXCHANGES for each in meaning.nodes()) or any(
        isinstance(each, Load | Store) and each.matrices for each in meaning.effects
    )


class Checker(Observer):
    """Making one puts it in charge of the machine."""

    def __init__(self, machine: Machine) -> None:
        self._state = state = machine.state
        self._events, state.observer = Events(), self
        self._clocks = Clocks(state, self._events)
        self._releases = Releases(self._clocks)
        self._races = Races(state, self._events, self._clocks, self._releases)
        self._unset, self._divergence = Unset(machine.compiler), Divergence(state)
        self._for_one_block: set[int] = set()  # the atomics with that scope
        self._spinning: set[int] = set()  # the loads that wait for a flag

    def begin(self) -> None:
        for each in (self._clocks, self._races, self._unset, self._divergence):
            each.begin()
        self._releases.begin(self._state.memory.global_start)
        warps = len(self._state.numbers) // WARP
        self._copies = {each: Groups[Made](warps) for each in _COMMITS.values()}
        self._products, self._has_slots = Groups[_Product](warps), False
        self._just_fenced = np.zeros(warps * WARP, bool)  # the next store may be to a volatile flag

    def end(self) -> None:
        self._races.end()

    # Accesses

    def _group_slots(self, warps: Array) -> Array:
        self._has_slots, count = True, self._clocks.cluster_warps // _GROUP_WARPS + 1
        slots = np.array([self._clocks.slot(number) for number in range(count)])
        return slots[warps % self._clocks.cluster_warps // _GROUP_WARPS]

    def _made(self, whole: Access, manner: Manner, writes: bool) -> Iterator[tuple[Made, Array]]:
        state = self._state
        for access, chosen in by_space(state, whole, Space.SHARED, Space.GLOBAL):
            own = state.ids[access.threads] | self._events.new(state.row) | _WAYS.get(manner, 0)
            if manner is Manner.PRODUCT:
                own = own & ~records.IN_BLOCK | records.BY_SLOT | self._group_slots(access.threads >> 5)
            if manner in self._copies:
                self._copies[manner].start(access.threads >> 5, Made(access, own, writes))
            yield Made(access, own, writes), chosen

    def read(self, access: Access, manner: Manner) -> None:
        self._unset.read(access, manner)
        if self._state.sm < 90 and access.space is not Space.GLOBAL and (known := self._clocks.mbarriers):
            tests = np.isin(access.at & -8, known)  # there, a plain load tests an mbarrier
            self.pass_mbarrier(access.part(tests)._replace(at=access.at[tests] & -8))
            access = access.part(~tests)
        for made, _ in self._made(access, manner, False):
            # A volatile load of shared memory has no mark, and is known by its loop.
            if (
                manner is Manner.PLAIN
                and made.access.space is Space.SHARED
                and self._state.row in self._spinning
            ):
                self._releases.acquire(made.access)
                continue
            if manner is Manner.STRONG:
                self._releases.acquire(made.access)
            own = None if manner is Manner.ENGINE else made.records
            self._races.read(made.access, own, manner is Manner.STRONG, manner in _BY_ENGINE)

    def write(self, access: Access, manner: Manner, data: Data = None) -> None:
        self._unset.write(access, manner)
        strong = manner in (Manner.STRONG, Manner.ATOMIC)
        for made, chosen in self._made(access, manner, True):
            earlier = self._races.writers(made.access) if self._state.row in self._for_one_block else None
            self._divergence.stored_at[made.access.threads] = self._state.row
            self._races.write(made.access, made.records, strong, data and partial(_rows_of, data, chosen))
            if manner is Manner.ATOMIC and self._state.row in self._for_one_block:
                self._races.check_scope(made.access, made.records, earlier)
            if strong:
                self._releases.release(made.access, manner is Manner.ATOMIC)
            elif self._releases.fences and made.access.space is Space.SHARED and made.access.size <= 8:
                self._releases.release(made.access.part(self._just_fenced[made.access.threads]), False)
            if self._releases.fences:
                self._just_fenced[made.access.threads] = False

    def _delivered(self, barrier: int, row: int) -> int:
        slot, record = self._races.by_slot(barrier, self._events.new(row))
        self._clocks.deliver(slot, barrier)
        self._has_slots, self._races.settled = True, 0
        return record

    def deliver(self, access: Access, barrier: int) -> None:
        self._unset.write(access, Manner.PLAIN)
        for own, _ in by_space(self._state, access, Space.SHARED) if barrier else ():
            self._races.write(
                own, np.full(len(own.at), self._delivered(barrier, self._state.row)), False, None
            )

    # Barriers

    def _keys(self, warps: Array, barrier: int) -> list[object]:
        return [(barrier, each) for each in (warps // self._clocks.span(barrier)).tolist()]

    def arrive(self, warps: Array, barrier: int) -> None:
        self._clocks.arrive(warps, barrier)
        if self._releases.are_seen:
            self._releases.pass_on(warps.tolist(), self._keys(warps, barrier))

    def depart(self, threads: Array, barrier: int, rows: Array, whole: bool) -> None:
        state, free = self._state, Threads(threads)
        if whole and len(gone := np.flatnonzero(state.alive.ballots == 0)):
            self.arrive(gone, barrier)
        self._clocks.depart(free.warps, barrier)
        if self._releases.are_seen:
            self._releases.pass_on(self._keys(free.warps, barrier), free.warps.tolist())
        if barrier != CLUSTER_BARRIER:
            self._divergence.depart(threads, barrier, rows, whole)
        is_quiet = not self._has_slots and not any(each.open for each in self._copies.values())
        if whole and is_quiet and free.count == state.alive.count and state.setup.cluster_blocks == 1:
            self._races.settled = (self._events.now << records.EVENT_SHIFT) - 1

    def meet_in_warp(self, threads: Array) -> None:
        self._clocks.met[threads] = self._events.now

    def _at_each(self, access: Access) -> Iterator[tuple[int, Array]]:
        """Each mbarrier with its warps. Using one before its initialisation is ordered is a race."""
        for own, _ in by_space(self._state, access, Space.SHARED):
            self._races.read(own, None, True, False)
            by_place: dict[int, list[int]] = {}
            for warp, at in releases.pairs(own):
                by_place.setdefault(at, []).append(warp)
            yield from ((at, np.array(warps)) for at, warps in by_place.items())

    def arrive_at_mbarrier(self, access: Access, after_copies: bool) -> None:
        for made, _ in self._made(access, Manner.ATOMIC, True):
            self._races.note_remote(made.access, made.records)
        for at, warps in self._at_each(access):
            for made, done in self._copies[Manner.COPY].wait(warps, -1) if after_copies else ():
                record = self._delivered(at, self._events.row(made.records[0]))
                self._races.replace(made, done, np.full(np.count_nonzero(done), record))
            self._clocks.arrive_at_mbarrier(warps, at)
            self._releases.pass_on(warps.tolist(), [(at,)] * len(warps))

    def end_phase(self, barrier: int) -> None:
        self._clocks.end_phase(barrier)

    def pass_mbarrier(self, access: Access) -> None:
        for at, warps in self._at_each(access):
            self._clocks.pass_mbarrier(warps, at)
            self._releases.pass_on([(at,)] * len(warps), warps.tolist())

    # Waits and fences

    def _wait_for_copies(self, warps: Array, scoreboards: int, remaining: int) -> None:
        for groups in self._copies.values():
            if groups.open and groups.scoreboards & scoreboards:
                for made, done in groups.wait(warps, remaining):
                    event = self._events.new(self._events.row(made.records[0]))
                    self._races.replace(made, done, made.records[done] & records.THREAD | event)

    def _wait_for_products(self, remaining: int, warps: Array) -> None:
        for product, done in self._products.wait(warps, remaining):
            columns = self._clocks.cluster_warps + self._group_slots(own := product.warps[done])
            self._clocks.of_warps[own, clocks.KNOWN, columns] = product.time

    def _start_product(self, row: int, work: Async, warps: Array) -> None:
        results = sum(each.registers for each in work.targets if each)
        self._products.start(warps, _Product(row, results, warps, self._events.now))
        if "commits" in work.options:
            self._products.close(warps)

    def _check_results(self, touched: int) -> None:
        state = self._state
        for warps, _, left, product in self._products.open:
            if (both := product.results & touched) and len(
                early := np.intersect1d(warps[left], state.group.warps)
            ):
                threads, place = state.group.firsts[early], state.program.place
                words = Words(
                    f"{sentence(state.who(threads[0]))} uses "
                    f"{registers.summary(both)} at {place(state.row)}, "
                    f"but the product at {place(product.row)} that writes it has not been waited for.",
                    "Commit the products, and wait for their group (wgmma.wait_group).",
                )
                rows = state.row, product.row
                state.report(Kind.MISSING_WAIT, threads, words, *rows, key=product.row)

    def _commit(self, manner: Manner, scoreboards: int, warps: Array) -> None:
        self._copies[manner].close(warps)
        self._copies[manner].scoreboards |= scoreboards

    def _fence(self, planes: tuple[int, ...], warps: Array) -> None:
        self._releases.fences |= clocks.BLOCK_FENCED in planes
        self._clocks.fence(warps, *planes)
        self._just_fenced |= self._state.active & (clocks.BLOCK_FENCED in planes)

    def _sequels(self, row: int, instruction: Instruction, sets: int) -> Iterator[Callable[[Array], None]]:
        """What follows for the warps that have run it."""
        for each in instruction.meaning.effects:
            if isinstance(each, Async) and each.kind is Work.PRODUCT:
                yield partial(self._start_product, row, each)
            elif not isinstance(each, Barrier):
                continue
            elif each.kind in _COMMITS:
                yield partial(self._commit, _COMMITS[each.kind], sets or _ALL_SCOREBOARDS)
            elif each.kind is Sync.SCOREBOARD:
                for name, most in each.inputs.items():
                    yield partial(
                        self._wait_for_copies, scoreboards=1 << int(name[2]), remaining=most.number or 0
                    )
            elif each.kind is Sync.PRODUCTS_WAIT:
                yield partial(self._wait_for_products, each.inputs["remaining"].number or 0)
            elif each.kind is Sync.PROXY_FENCE:
                yield partial(self._fence, (clocks.PROXY_FENCED,))
            elif each.kind is Sync.FENCE:
                wide = not {"cta", "sm"}.intersection(each.options)
                yield partial(self._fence, (clocks.BLOCK_FENCED, *[clocks.GPU_FENCED] * wide))

    def wrapped(self, row: int, step: Step) -> Step:
        state, site = self._state, self._state.program.site(row)
        instruction, control = site.instruction, site.listing.controls and site.listing.controls[site.row]
        module, step = state.setup.module, self._unset.wrapped(row, step)
        syncs = module.warp_syncs(site.function)
        joins, mask = site.address in syncs or _joins_lanes(instruction), syncs.get(site.address)
        if instruction.does(Action.ATOMIC) and {"CTA", "SM"}.intersection(instruction.modifiers):
            self._for_one_block.add(row)
        if instruction.does(Action.LOAD) and site.row in module.spins(site.function):
            self._spinning.add(row)
        sequels = list(self._sequels(row, instruction, control.sets_mask if control else 0))
        waits, is_product = control.wait_mask if control else 0, instruction.opcode.endswith("GMMA")
        touched = (
            0
            if is_product or instruction.doubt
            else (instruction.reads | instruction.writes) & registers.GPR.mask
        )

        def checked() -> None:
            if waits:
                self._wait_for_copies(state.group.warps, waits, 0)
            if mask is not None and not instruction.conditional:
                meetings.check_mask(state, state.group, state.held[mask])
            if joins:
                self.meet_in_warp(state.group.mask)
            if touched and self._products.open:
                self._check_results(touched)
            step()
            for each in sequels if state.chosen.count else ():
                each(state.chosen.warps)

        return checked


def _rows_of(data: Callable[[], Array], chosen: Array) -> Array:
    return data()[chosen]
