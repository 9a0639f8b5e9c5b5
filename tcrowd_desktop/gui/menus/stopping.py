"""Stop rules and the budget."""

from tcrowd_desktop.gui.dialogs.stopping import StoppingDialog
from tcrowd_desktop.gui.workspace import Workspace


def install(workspace: Workspace) -> None:
    workspace.add_action(
        "Project", "&Stopping and budget…", lambda: StoppingDialog(workspace, workspace.session).open()
    )
