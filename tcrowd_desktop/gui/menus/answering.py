"""Worker mode and the item layout."""

from tcrowd_desktop.gui.dialogs.layout import LayoutDialog
from tcrowd_desktop.gui.pages.answer import AnswerPage
from tcrowd_desktop.gui.workspace import Workspace


def install(workspace: Workspace) -> None:
    def stop_answering() -> None:
        for page in workspace.findChildren(AnswerPage):
            for view in page.views:
                view.stop()

    workspace.add_action("Project", "Item &layout…", lambda: LayoutDialog(workspace, workspace.session).open())
    alone = workspace.add_action("View", "&Worker mode…", lambda: workspace.show_page("Answer").start_worker_mode())
    alone.setEnabled(not workspace.session.project.read_only_reason)
    workspace.closing.connect(stop_answering)
