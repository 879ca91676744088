"""Failures that a user can act on. Each message names the cause and the next step."""


class SassviewError(Exception):
    """Base of every error that sassview raises on purpose."""


class InputError(SassviewError):
    """A file is missing, damaged, past a limit, or holds no machine code."""


class SelectionError(SassviewError):
    """No function, or more than one, answers a request."""


class ToolError(SassviewError):
    """A program that sassview runs is absent, failed or hung."""


class NeedsCuda12Error(ToolError):
    """The code is for an architecture that only CUDA 12's tools read."""


class CompileError(SassviewError):
    """A source file does not compile. The message has all that the compiler said."""


class OutputError(SassviewError):
    """A result could not be written."""
