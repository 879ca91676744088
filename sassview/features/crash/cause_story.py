"""The words around a cause, for `crash` and the window alike."""

from sassview.analysis.crash.cause import Cause


def lead(cause: Cause) -> str:
    return cause.message if cause.id else f"The cause is unknown. {cause.message}"


def advice(cause: Cause) -> tuple[str, str]:
    """With its title."""
    return "Fix" if cause.id else "Next", cause.fix


def sentences(cause: Cause | None) -> list[str]:
    """What is known where no cause is shown, for `explanation` in JSON."""
    return [] if cause is None or cause.id else [cause.message, *cause.details, cause.fix]
