"""The counts in the sidebar: unread messages, and tasks that wait for a decision."""

import numpy as np

from tcrowd_desktop.analytics.whole import WholeQuestions
from tcrowd_desktop.gui.workspace import Workspace


def install(workspace: Workspace) -> None:
    session = workspace.session
    executor = session.executor()

    def update() -> None:
        if analysis := session.analysis:

            def count(_: object) -> dict[str, int]:
                waiting = WholeQuestions(analysis.table).per_item(analysis.live_context.needs_review, np.logical_or)
                return {"Inbox": len(session.project.inbox(unread_only=True)), "Review": int(waiting.sum())}

            executor.latest(count, workspace.sidebar.show_badges)

    session.analysed.connect(update)
