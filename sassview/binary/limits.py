"""Sizes past which a file is refused. Each is several times what the largest real library needs."""

from sassview.errors import InputError

FILE_BYTES = 16 << 30
ENTRY_BYTES = 1 << 30  # one cubin or PTX file, unpacked
UNPACKED_BYTES = 64 << 30  # all entries together
TEXT_BYTES = 512 << 20  # a saved listing
ENTRIES = 200_000
NESTING = 4  # a library in an archive in a wheel in a folder
NAME_BYTES = 1 << 16


def enforce(value: int, limit: int, what: str) -> None:
    if value > limit:
        raise InputError(
            f"{what} is {value:,}, past sassview's limit of {limit:,}. "
            "If the file is not damaged, open a smaller part of it."
        )
