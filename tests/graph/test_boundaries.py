"""Every path that a folded graph draws exists."""

import random

import pytest
from hypothesis import given

import sassview
from sassview.graph import diagram, folding, regions
from support import libraries
from support.drawn_paths import assert_true, views
from support.programs import programs
from support.sass import analyse

GIANT = "_Z45ncclDevFunc_AllReduce_MinMax_bf16_NVLS_SIMPLEv"


def assert_all_views_true(tree, chance, most=6):
    groups = [region for region in tree.root.walk() if region.children]
    for focus in [tree.root, *chance.sample(groups, min(most, len(groups)))]:
        for state in views(focus):
            assert_true(tree, state)
    for _ in range(3):  # as a user leaves it
        assert_true(tree, folding.Folding(tree.root, frozenset(r for r in groups if chance.random() < 0.7)))


def tangle(chance, blocks, routines):
    """Branches near and far, a few backward, with switches, early ends, dead code and calls."""
    lines, names, reach = [], [f"$k$f{n}" for n in range(routines)], chance.choice([3, 10, 1000])
    backward = chance.choice([0, 0.03, 0.15])
    for name in ["main", *names]:
        first, length, end = len(lines), *((blocks, "EXIT") if name == "main" else (3, "RET"))
        for at in range(first, first + length):

            def label(at=at, first=first, last=first + length):
                step = chance.randint(1, reach) * (-1 if chance.random() < backward else 1)
                return f".L_x_{max(first, min(last, at + step))}"

            kinds = {
                f"@P0 BRA `({label()})": 12,
                f"BRA `({label()})": 3,
                f'BRX RZ 0x0 (*"BRANCH_TARGETS {",".join(label() for _ in range(40))}"*)': 0.5,
                f"@P1 {end}": 1,
                end: 0.3,
                f"CALL.REL.NOINC `({chance.choice(names or ['elsewhere'])})": 3,
            }
            (text,) = chance.choices(list(kinds), list(kinds.values()))
            lines.append(f"{name}:\n" * (at == first) + f".L_x_{at}:\n{text}")
        lines.append(f".L_x_{len(lines)}:\n{end}")
    return "\n".join(lines)


@given(programs(calls=True))
def test_small_graphs(source):
    assert_all_views_true(analyse(source).regions, random.Random(0), 2)


@pytest.mark.parametrize("seed", range(24))
def test_large_tangled_graphs(seed):
    chance = random.Random(seed)
    tree = analyse(tangle(chance, chance.choice([40, 100, 250]), chance.choice([0, 3, 30]))).regions
    assert_all_views_true(tree, chance)


def test_a_switch_of_many_arms_still_folds_to_a_few_boxes():
    arms = range(600)
    head = f'BRX RZ 0x0 (*"BRANCH_TARGETS {",".join(f".L_x_{n}" for n in arms)}"*)'
    body = [f".L_x_{n}:\nBRA `(.L_x_{600 + n % 2})" for n in arms]
    tree = analyse("\n".join([head, *body, ".L_x_600:\nEXIT\n.L_x_601:\nEXIT"])).regions
    assert max(len(region.children) for region in tree.root.walk()) <= regions._LEVEL_PARTS
    assert_all_views_true(tree, random.Random(0), 2)


def test_real_kernels():
    with sassview.open(libraries.library("curand")) as binary:
        function = binary.function("generate_seed_pseudoILi512EE", arch="sm_90")
        assert_all_views_true(function.analyse().regions, random.Random(0))


def test_the_giant_functions_return_stays_outside_its_loop():
    with sassview.open(libraries.library("nccl")) as binary:
        tree = binary.function(GIANT, arch="sm_90").analyse().regions
    assert_all_views_true(tree, random.Random(0), 2)
    boxes = diagram.build(tree, folding.first(tree.root)).boxes
    heavy = [box.height for box in boxes if box.region.instructions > 10_000]
    assert min(heavy) > 2 * max(box.height for box in boxes if not box.folded)
    code, outer = tree.listing.instructions, max(tree.flow.loops, key=lambda loop: len(loop.blocks))
    returns = [n for n in tree.leaves if code[tree.flow.blocks[n][-1]].opcode == "RET"]
    for state in views(tree.root):
        shown = diagram.build(tree, state)
        if shown.box_of[outer.header].region.blocks < len(outer.blocks):
            assert all(outer.blocks.isdisjoint(shown.box_of[n].region.members()) for n in returns)
