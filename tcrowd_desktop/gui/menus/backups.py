"""Backups and missing media."""

from tcrowd_desktop.gui.warning_bar import WarningBar
from tcrowd_desktop.gui.workspace import Workspace


def install(workspace: Workspace) -> None:
    bar = WarningBar(workspace, workspace.session)
    workspace.add_bar(bar)
    workspace.add_action("Project", "&Missing media…", bar.relink)
    workspace.add_action("Project", "&Backups…", bar.show_backups)
