"""Icons that follow the theme."""

import qtawesome
from PySide6.QtGui import QIcon

from tcrowd_desktop.gui import theme


def icon(name: str, colour: str = "accent") -> QIcon:
    """`name` is qtawesome's, and `colour` a field of `theme.Colours`."""
    live = theme.live_colour(colour)
    return qtawesome.icon(
        name, color=live, color_active=live, color_selected=live, color_disabled=theme.live_colour("muted")
    )
