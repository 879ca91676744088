"""The recorded logs of tests/kernels/logged.cu, and what `crash` makes of a text."""

from support import recorded
from support.cli import run


def text(name):
    return recorded.file(f"logs/{name}").read_text()


def cubin(name="logged"):
    return recorded.file(f"logs/{name}.cubin")


def crash(folder, content, code=None, *flags):
    (path := folder / "pasted").write_bytes(content if isinstance(content, bytes) else content.encode())
    return run("crash", path, "--code", code or cubin(), "--json", *flags)


def places(folder, content, code=None):
    """The function, the address and the opcode of each fault."""
    return [
        (each["demangled"].partition("(")[0], each["address"], each["text"] and each["text"].split()[0])
        for each in crash(folder, content, code).json["faults"]
    ]
