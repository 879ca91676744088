import pycxxfilt

from sassview.binary import mangling

DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def test_a_name_that_doubles_with_each_part_is_left_mangled():
    assert mangling.demangled("_Z1f1AIiiE" + "".join(f"S_IS{d}_S{d}_E" for d in DIGITS[:22])) is None


def test_a_name_with_many_harmless_references_is_demangled():
    name = "_Z10CUTLASS_fn1AIiE" + "".join(f"S_IS{d}_E" for d in DIGITS)
    assert mangling.demangled(name) == pycxxfilt.demangle(name)
