"""Undo and redo, and changing the items, questions, workers and guidelines."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence

from tcrowd_desktop.gui.dialogs.add_items import AddItemsDialog
from tcrowd_desktop.gui.dialogs.add_workers import AddWorkersDialog
from tcrowd_desktop.gui.dialogs.guidelines import GuidelinesDialog
from tcrowd_desktop.gui.dialogs.question_editor import choose_question_to_edit, open_question_editor
from tcrowd_desktop.gui.dialogs.split_label import SplitLabelDialog
from tcrowd_desktop.gui.undoing import Undoing
from tcrowd_desktop.gui.workspace import Workspace


def install(workspace: Workspace) -> None:
    session, undoing = workspace.session, Undoing.of(workspace.session)
    _mirror(workspace, undoing.undo, QKeySequence.StandardKey.Undo)
    _mirror(workspace, undoing.redo, QKeySequence.StandardKey.Redo)
    workspace.add_action("Project", "Add &items…", lambda: AddItemsDialog(workspace, session).open())
    workspace.add_action("Project", "Add a &question…", partial(open_question_editor, workspace, session))
    workspace.add_action(
        "Project", "&Edit a question or its labels…", partial(choose_question_to_edit, workspace, session)
    )
    workspace.add_action("Project", "S&plit a label…", lambda: SplitLabelDialog(workspace, session).open())
    workspace.add_action("Project", "&Add workers…", lambda: AddWorkersDialog(workspace, session).open())
    workspace.add_action("Project", "&Guidelines…", lambda: GuidelinesDialog(workspace, session).open())


def _mirror(workspace: Workspace, source: QAction, keys: QKeySequence.StandardKey) -> None:
    action = workspace.add_action("Edit", source.text(), source.trigger)
    action.setAutoRepeat(False)

    def follow() -> None:
        action.setText(source.text())
        action.setEnabled(source.isEnabled())
        # Someone who is answering means their own answer by Ctrl+Z, not the operator's last import.
        answering = workspace.sidebar.title == "Answer"
        action.setShortcuts([] if answering else QKeySequence.keyBindings(keys))

    source.changed.connect(follow)
    workspace.sidebar.opened.connect(follow)
    follow()
