"""The control that chooses between SASS, pseudo-code and both."""

from functools import partial

from PySide6.QtWidgets import QFrame, QToolButton

from sassview.features.export.reading import Form
from sassview.gui.state.preferences import Preferences
from sassview.gui.widgets import boxes

TITLES = {Form.SASS: "SASS", Form.BOTH: "Both", Form.PSEUDO: "Pseudo"}
_TIPS = {
    Form.SASS: "The instructions",
    Form.BOTH: "Each instruction beside what it computes",
    Form.PSEUDO: "What the instructions compute, in the manner of CUDA C++",
}


def chosen(preferences: Preferences) -> Form | None:
    """None until the user has chosen one."""
    return next((form for form in Form if form == preferences.values.code), None)


class FormSwitch(QFrame):
    """Three joined buttons. A click stores the choice."""

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.setObjectName("segments")
        self.buttons = {form: QToolButton() for form in Form}
        for form, button in self.buttons.items():
            button.setText(TITLES[form])
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setToolTip(f"{_TIPS[form]} (E)")
            button.clicked.connect(partial(_choose, preferences, form))
        row = boxes.row(*self.buttons.values())
        row.setContentsMargins(1, 1, 1, 1)
        self.setLayout(row)

    def present(self, form: Form) -> None:
        self.buttons[form].setChecked(True)


def _choose(preferences: Preferences, form: Form, _: bool = False) -> None:
    preferences.set(code=form.value)
