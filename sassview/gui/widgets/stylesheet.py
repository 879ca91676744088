"""The style sheet, palette and icons of a theme."""

from importlib.resources import files
from string import Template

from PySide6.QtCore import QByteArray, QSize
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

from sassview.paint.theme import Theme, blend, colour, ink_on

# Strokes on a 20 × 20 grid.
_ICONS = {
    "open": "M2.5 15.5v-11h5l2 2h6v2.5M2.5 15.5l2.5-6.5h13l-2.5 6.5z",
    "back": "M12 4.5l-5.5 5.5 5.5 5.5",
    "forward": "M8 4.5l5.5 5.5-5.5 5.5",
    "up": "M5 12.5l5-5 5 5",
    "down": "M5 7.5l5 5 5-5",
    "close": "M6 6l8 8M14 6l-8 8",
    "listing": "M3 5h2M8 5h9M3 10h2M8 10h6M3 15h2M8 15h8",
    "graph": "M7 2.5h6v4h-6zM2.5 13.5h6v4h-6zM11.5 13.5h6v4h-6zM10 6.5v3.5M5.5 13.5v-3.5h9v3.5",
    "run": "M6 4l10 6-10 6z",
    "source": "M7 5.5l-4.5 4.5 4.5 4.5M13 5.5l4.5 4.5-4.5 4.5",
    "both": "M2.5 4h15v12h-15zM10 4v12",
    "export": "M10 12.5v-9.5M6.5 6l3.5-3.5 3.5 3.5M3.5 11.5v5h13v-5",
    "search": "M13 13l4 4M3 8.5a5.5 5.5 0 1 0 11 0a5.5 5.5 0 1 0-11 0",
    "fit": "M3 7v-4h4M13 3h4v4M17 13v4h-4M7 17h-4v-4",
    "plus": "M10 4.5v11M4.5 10h11",
    "minus": "M4.5 10h11",
    "loop": "M15.5 7a6 6 0 1 0 .5 4.5M16 3v4.2h-4.2",
    "timeline": "M3 5h5M7 10h8M12 15h5",
    "lanes": "M3 4v4M7.7 4v4M12.3 4v4M17 4v4M3 12h14v4h-14zM10 12v4",
    "peak": "M2 16l4-6 3 3 3.5-9 5.5 12z",
}


def icon(name: str, theme: Theme) -> QIcon:
    drawn = QIcon()
    for mode, ink in ((QIcon.Mode.Normal, theme.text), (QIcon.Mode.Disabled, theme.border)):
        svg = (
            f'<svg viewBox="0 0 20 20"><path d="{_ICONS[name]}" fill="none" stroke="{ink}" '
            'stroke-width="1.5" stroke-linecap="round" stroke-linejoin="round"/></svg>'
        )
        for side in (18, 54):
            drawn.addPixmap(_render(svg.encode(), side), mode)
    return drawn


def _render(svg: bytes, side: int) -> QPixmap:
    pixmap = QPixmap(QSize(side, side))
    pixmap.fill(QColor(0, 0, 0, 0))
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(svg)).render(painter)
    return pixmap


def logo(side: int) -> QPixmap:
    return _render(files("sassview.resources").joinpath("icon.svg").read_bytes(), side)


def _palette(theme: Theme, selected: str) -> QPalette:
    palette, role = QPalette(colour(theme.raised), colour(theme.panel)), QPalette.ColorRole
    for value, roles in (
        (theme.base, (role.Base,)),
        (theme.panel, (role.AlternateBase, role.ToolTipBase)),
        (theme.text, (role.Text, role.WindowText, role.ButtonText, role.ToolTipText, role.HighlightedText)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Link, role.Accent)),
        (selected, (role.Highlight,)),
    ):
        for each in roles:
            palette.setColor(each, colour(value))
    for each in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(
            QPalette.ColorGroup.Disabled, each, blend(colour(theme.muted), colour(theme.panel), 0.35)
        )
    return palette


def apply(theme: Theme) -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    if application.property("theme") == theme.name:
        return
    application.setProperty("theme", theme.name)
    selected = blend(colour(theme.base), colour(theme.accent), 0.24).name()
    values = {
        **{
            name: getattr(theme, name)
            for name in ("base", "panel", "raised", "border", "text", "muted", "accent", "warning")
        },
        "selected": selected,
        "onaccent": ink_on(colour(theme.accent)).name(),
    }
    rules = files("sassview.resources").joinpath("stylesheet.qss").read_text(encoding="utf-8")
    application.setStyle("Fusion")
    application.setPalette(_palette(theme, selected))
    application.setStyleSheet(Template(rules).substitute(values))
