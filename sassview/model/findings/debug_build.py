"""A build with -G."""

from sassview.model import debug_info
from sassview.model.findings.finding import Finding
from sassview.model.study import Study


def find(study: Study) -> list[Finding]:
    if debug_info.level(study.analysis.section) != "full":
        return []
    advice = "Build with -lineinfo in place of -G to see the code that you ship."
    return [
        Finding("debug-build", "This is a debug build (-G), in which little is optimised.", advice, [], 100)
    ]
