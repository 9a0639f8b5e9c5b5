"""All that comes in and goes out."""

from functools import partial

from tcrowd_desktop.gui.dialogs.choose_import import bring_in, import_clipboard, import_files, import_folder
from tcrowd_desktop.gui.dialogs.export import ExportDialog, save_report
from tcrowd_desktop.gui.dialogs.packets import choose_packets
from tcrowd_desktop.gui.workspace import Workspace


def install(workspace: Workspace) -> None:
    session = workspace.session
    for text, choose, keys in (
        ("&Import files…", import_files, "Ctrl+I"),
        ("Import a &folder…", import_folder, ""),
        ("Import from the clip&board…", import_clipboard, "Ctrl+Shift+V"),
        ("Return &packets…", choose_packets, ""),
    ):
        action = workspace.add_action("File", text, partial(choose, workspace, session), keys)
        action.setEnabled(not session.project.read_only_reason)
    workspace.add_action("File", "", lambda: None).setSeparator(True)
    workspace.add_action("File", "&Export…", lambda: ExportDialog(workspace, session).open(), "Ctrl+E")
    workspace.add_action("File", "&Save report…", partial(save_report, workspace, session))
    workspace.add_action("File", "Save report without names…", lambda: save_report(workspace, session, names=False))
    workspace.files_dropped.connect(partial(bring_in, workspace, session))
