"""The GPU's exceptions, under one name in dumps, logs and the debugger."""

_WRONG_SPACE, ASSERT, _ILLEGAL_ADDRESS = 7, 12, 14
_PLAIN_GLOBAL = ("LDG", "STG", "LDGSTS", "ATOMG", "REDG")
TRAP = ("Trap", "A thread called __trap(), as the checks of libraries do when they fail.")
_UNKNOWN = ("Device Unknown Exception", "The GPU did not say which exception it was.")
_SIGNAL_PREFIX, _LAST_SIGNAL = "CUDA_EXCEPTION_", 35
_SIGNALS = {0: 0xFFFFFFFF, 17: 18, 18: 17}  # cuda-gdb's other signals have the driver's numbers

# By the driver's number: cuda-gdb's name, and what it means.
EXCEPTIONS = {
    1: ("Lane Illegal Address", "A thread used an address that is not mapped."),
    2: ("Lane User Stack Overflow", "A thread ran out of stack. Recurse less, or raise cudaLimitStackSize."),
    3: ("Device Hardware Stack Overflow", "Calls or divergence were nested too deeply."),
    4: ("Warp Illegal Instruction", "The instruction is not valid, or not with these operands."),
    5: ("Warp Out-of-range Address", "A thread went outside its shared or local memory."),
    6: ("Warp Misaligned Address", "The address is no multiple of the size of the access."),
    7: ("Warp Invalid Address Space", "The address lies in a memory that this instruction cannot use."),
    8: ("Warp Invalid PC", "A thread jumped to an address with no code, as through a bad function pointer."),
    9: ("Warp Hardware Stack Overflow", "Calls or divergence were nested too deeply."),
    10: ("Device Illegal Address", "A thread used a global address that is not mapped."),
    11: ("Lane Misaligned Address", "The address is no multiple of the size of the access."),
    12: ("Warp Assert", "An assert failed."),
    13: ("Lane Syscall Error", "A call such as free or printf was given a bad argument."),
    14: (
        "Warp Illegal Address",
        "A thread used an address that is not mapped, or that is outside its memory.",
    ),
    15: ("Invalid Managed Memory Access", "A system-wide atomic used memory that cannot migrate."),
    16: ("Lane Invalid System Atomic", "A system-wide atomic used memory that does not support it."),
    17: ("Cluster Out-of-range Address", "A thread went outside another block's shared memory."),
    18: (
        "Cluster Block Not Present",
        "A thread used the shared memory of a block that had not started, or had exited.",
    ),
    19: ("Warp Stack Canary", "Something overwrote the stack."),
    20: ("Warp Tensor Memory Access", "A warp used tensor memory that it had not allocated."),
    21: ("Warp Tensor Memory Leak", "A block exited without freeing its tensor memory."),
    22: ("Call Requires Newer Driver", "The code calls a function that this driver lacks."),
    23: (
        "Warp Misaligned PC",
        "A thread jumped into the middle of an instruction, as through a bad pointer.",
    ),
    24: ("Warp PC Overflow", "A thread ran past the highest address that code can have."),
    25: ("Warp Misaligned Register", "A wide operand starts at a register that does not suit its width."),
    26: ("Warp Illegal Instruction Encoding", "The bits are no instruction of this GPU."),
    27: ("Warp Illegal Instruction Parameter", "An operand has a value that the instruction does not allow."),
    28: ("Warp Out of Range Register", "The instruction names a register beyond those that the warp has."),
    29: ("Warp Illegal Constant Address Access", "A thread read outside a bank of constant memory."),
    30: ("Warp MMU Fault", "A thread used an address that is not mapped, or not for this kind of access."),
    31: (
        "Warp Barrier Arrival Mismatch",
        "An mbarrier got more arrivals than it expects, or one while locked.",
    ),
    32: ("Warp Shared Memory Issue", "An access within the cluster met an error that cannot be corrected."),
    33: (
        "Warp API Stack Error",
        "A thread went past the limit of the API's stack. Raise cudaLimitStackSize.",
    ),
    34: (
        "Warp Block Not Present",
        "A thread needed a block of its cluster that had not started, or had exited.",
    ),
    35: ("Warp User Stack Overflow", "A thread ran out of stack. Recurse less, or raise cudaLimitStackSize."),
    36: ("Warp TMA Syscall", "A bulk tensor copy failed in the driver's part of it."),
    0xFFFFFFFF: _UNKNOWN,
}


def named(number: int) -> tuple[str, str]:
    return EXCEPTIONS.get(number, (f"Exception {number}", "It is newer than this sassview."))


def of_signal(name: str, meaning: str = "") -> tuple[str, str] | None:
    """None unless cuda-gdb's signal is an exception of the GPU. `meaning` is its own name for it."""
    digits = name.removeprefix(_SIGNAL_PREFIX)
    if digits == name or not digits.isdecimal() or len(digits) > 10:
        return None
    number = _SIGNALS.get(int(digits), int(digits))
    kind, explanation = named(number)
    if int(digits) > _LAST_SIGNAL and meaning:
        return meaning, dict(EXCEPTIONS.values()).get(meaning, "")
    return kind, explanation


def at_instruction(exception: tuple[str, str], opcode: str) -> tuple[str, str]:
    """Where a stray global address lands differs from run to run, and with that the GPU's name for it."""
    if exception != EXCEPTIONS[_WRONG_SPACE] or opcode not in _PLAIN_GLOBAL:
        return exception
    return EXCEPTIONS[_ILLEGAL_ADDRESS][0], (
        "A thread used an address that is not in global memory. It lies where shared or local memory is "
        f"mapped, which the driver reports as {exception[0]}."
    )
