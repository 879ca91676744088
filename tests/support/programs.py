"""Random programs for property tests."""

from hypothesis import strategies as st

REGISTER = st.sampled_from(["R2", "R3", "R4", "R5"])
PREDICATE = st.sampled_from(["P0", "P1"])
GUARD = st.sampled_from(["", "", "@P0 ", "@!P0 ", "@P1 ", "@!P1 "])


@st.composite
def programs(draw, guarded=True, calls=False):
    """A kernel with any branches, and with `calls` two subroutines, which may recurse."""
    lines = []
    for part, ending in (("main", "EXIT"), ("$k$f", "RET"), ("$k$g", "RET"))[: 3 if calls else 1]:
        length, first = draw(st.integers(2, 14)), len(lines)
        label = st.integers(first, first + length).map(".L_x_{}".format)
        guard = GUARD if guarded else st.just("")
        kinds = [
            st.builds("{}MOV {}, 0x1".format, guard, REGISTER),
            st.builds("{}FADD {}, {}, {}".format, guard, REGISTER, REGISTER, REGISTER),
            st.builds("{}STS [RZ], {}".format, guard, REGISTER),
            st.builds("{}ISETP.NE.AND {}, PT, {}, RZ, PT".format, guard, PREDICATE, REGISTER),
            st.builds("{}BRA `({})".format, GUARD, label),
            st.builds('BRX RZ 0x0 (*"BRANCH_TARGETS {},{}"*)'.format, label, label),
            st.builds(f"@{{}} {ending}".format, PREDICATE),
            *[st.builds("{}CALL.REL.NOINC `({})".format, GUARD, st.sampled_from(["$k$f", "$k$g"]))] * calls,
        ]
        body = [*draw(st.lists(st.one_of(kinds), min_size=length, max_size=length)), ending]
        lines += [f"{part}:\n" * (at == 0) + f".L_x_{first + at}:\n{text}" for at, text in enumerate(body)]
    return "\n".join(lines)


def successors(listing, row):
    """Straight from the text, with calls stepped over."""
    instruction = listing.instructions[row]
    jumps = [listing.labels[label] for label in instruction.targets if label.startswith(".")]
    ends = instruction.opcode in ("BRA", "BRX", "EXIT", "RET") and not instruction.text.startswith("@")
    return jumps + [row + 1] * (not ends)


def reachable(listing):
    rows = [0]
    for row in rows:
        rows += [later for later in dict.fromkeys(successors(listing, row)) if later not in rows]
    return rows
