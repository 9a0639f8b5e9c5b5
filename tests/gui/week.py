"""A team lead's week on 300 generated tickets, from an empty project to a second one. The workers are simulated.

It yields a name at each screen that is worth a look; docs/pictures/regenerate.py draws the walk-through from it."""

from itertools import count
from unittest.mock import patch

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog

from tcrowd_desktop.simulation import tickets
from tcrowd_desktop.simulation.demo_team import TEAM
from tests.gui.driving import cells

QUESTIONS = [question for question in tickets.QUESTIONS if question.name != "details"]
WORKERS = dict(zip(("Ann", "Bob", "Chloe", "Dev", "Eli", "Fay"), (*TEAM[:5], TEAM[-1]), strict=True))


class Week:
    def __init__(self, operator, folder):
        self.lead, self.folder = operator, folder
        self.tickets, self.rng = tickets.generate(3, 300), np.random.default_rng(3)

    def run(self):
        for day in (self.set_up, self.pilot, self.work, self.feedback, self.finish, self.deliver):
            yield from day()

    def saving_as(self, name):
        return patch.object(QFileDialog, "getSaveFileName", return_value=(str(self.folder / name), ""))

    def import_tickets(self, name, keys):
        path = self.folder / f"{name}.csv"
        pd.DataFrame({"item": keys, "text": [self.tickets[key].text for key in keys]}).to_csv(path, index=False)
        self.lead.window.workspace.files_dropped.emit([path])
        self.lead.wait(lambda: self.lead.dialog and self.lead.dialog.forward.isEnabled())
        while wizard := self.lead.dialog:
            wizard.forward.click()
            self.lead.settle()

    def team_answers(self):
        project = self.lead.project
        for name, worker in WORKERS.items():
            with project.change("Answered", name):
                for item in project.queue(name):
                    asked = {question.whole_name for question in item.questions}
                    given = self.tickets[item.key].answers(worker, self.rng)
                    if "intent" not in asked:
                        given.setdefault("amount", "not applicable")
                    seconds = worker.seconds * self.rng.lognormal(0, 0.3)
                    project.submit(name, item.key, {q: v for q, v in given.items() if q in asked}, seconds)
        self.lead.settle()

    def set_up(self):
        lead = self.lead
        with self.saving_as("Tickets.tcrowd"):
            lead.menu("File", "New project…")
        yield "start"
        self.import_tickets("week 1", list(self.tickets)[:200])
        for question in QUESTIONS:
            editor = lead.press("Add a question…")
            editor.name.setText(question.name)
            editor.kind.setCurrentIndex(editor.kind.findData(question.kind))
            editor.labels.new.setText("\n".join(question.labels))
            editor.labels.add_typed()
            for place, guide in enumerate(question.label_guides.values()):
                editor.labels.list.topLevelItem(place).setText(2, guide.definition)
            editor.guidelines.setPlainText(question.guidelines)
            editor.unit.setText(question.unit)
            editor.optional.setChecked(question.optional)
            for parent, labels in question.only_if.items():
                for line in editor.conditions.labels[parent]:
                    line.setCheckState(0, Qt.CheckState.Checked if line.text(0) in labels else Qt.CheckState.Unchecked)
            yield f"question-{question.name}"
            lead.save()
        lead.press("Add workers…").names.setPlainText("\n".join(WORKERS))
        lead.save()
        dialog = lead.press("Stopping and budget…")
        dialog.cell(0, "max_answers").setText("3")
        lead.press("Use for all questions")
        yield "stopping"
        lead.save()
        assert lead.project.snapshot().whole_question("amount")[0].only_if == QUESTIONS[1].only_if
        yield "ready"

    def pilot(self):
        lead = self.lead
        lead.press("Start with a pilot")
        lead.press("Start a pilot…")
        yield "pilot-start"
        lead.save()
        assert lead.page.summary.text().startswith("20 items. Waiting for 6 workers.")
        self.team_answers()
        page = lead.page
        assert "Everybody has finished" in page.summary.text()
        assert [line["Question"] for line in cells(page.questions)] == [question.name for question in QUESTIONS]
        yield "pilot"
        page.tabs.setCurrentIndex(1)
        page.disputed.select_rows([0])
        disputed = cells(page.disputed)[0]
        assert len({disputed[name] for name in WORKERS}) > 1
        lead.read(page.detail.panel, disputed["Item"])
        yield "pilot-disputed"
        lead.press("Make gold of the agreed")
        assert lead.project.snapshot().table.known.is_gold.sum() > 20
        lead.visit("Practice").pass_mark.set_number(60)
        lead.press("Save the round")
        assert lead.page.state.text() == "The round has 5 items."
        yield "practice"

    def work(self):
        lead = self.lead
        page = lead.visit("Hand out")
        assert page.confirm.text() == "Hand out 180 items"
        yield "hand-out"
        lead.press("Hand out 180 items")
        assert [line["Items"] for line in cells(lead.page.table)] == ["30"] * 6
        yield "in-progress"
        self.asked_about, self.skipped = (item.key for item in lead.project.queue("Eli")[3:5])
        comment = "Is a parcel that came late but unbroken still a late delivery?"
        lead.project.submit("Eli", self.asked_about, {"intent": "late delivery"}, comment=comment)
        lead.project.skip("Eli", self.skipped, "I cannot tell what they want")
        self.team_answers()

        self.import_tickets("urgent", list(self.tickets)[200:])
        page = lead.visit("Batches")
        page.table.select_rows([1])
        dialog = lead.press("Priority and deadline…")
        dialog.priority.setValue(1)
        dialog.has_deadline.setChecked(True)
        dialog.deadline.setDate(dialog.deadline.date().addDays(3))
        lead.save()
        assert [(line["Batch"], line["Items"]) for line in cells(page.table)] == [("week 1", "200"), ("urgent", "100")]
        yield "batches"
        plan = lead.visit("Hand out").preview.plan
        assert set(list(self.tickets)[200:]) <= set(plan.tasks["item"])
        lead.page.confirm.click()
        lead.settle()
        self.team_answers()
        assert lead.visit("Overview").figures["accuracy"].value.text() == "Unchecked"
        yield "overview"

    def feedback(self):
        lead = self.lead
        assert lead.window.workspace.sidebar.badges["Inbox"] >= 2
        page = lead.visit("Inbox")
        page.table.select_rows([[line["Item"] for line in cells(page.table)].index(self.asked_about)])
        page.reply.setText("Yes. Use late delivery whenever the parcel itself is fine.")
        lead.read(page.detail.panel, self.asked_about)
        yield "inbox"
        lead.press("Send")
        assert [note.item for note in lead.project.unread_notes("Eli")] == [self.asked_about]
        lead.visit("Workers")
        yield "workers"

        page = lead.visit("Tasks")
        page.grid.select_rows([4], 2)
        lead.read(page.detail.panel, "ticket-0005")
        assert cells(page.grid)[4]["Text"].endswith(self.tickets["ticket-0005"].truth["address"])
        yield "tasks"
        for picker, name in ((page.worker, "Fay"), (page.question, "intent")):
            picker.choose(name)
            picker.activated.emit(0)
        lead.settle()
        lead.press("Select all")
        dialog, before = lead.act("Ask again"), len(lead.project.answers())
        assert dialog.workers.ticked() == ["Fay"]
        dialog.note.setText("Please read to the end of the ticket.")
        yield "ask-again"
        lead.save()
        assert len(lead.project.answers()) == before - len(lead.project.queue("Fay")) < before
        lead.menu("Edit", "Undo")
        assert len(lead.project.answers()) == before
        lead.press("Clear filters")

        dialog = lead.menu("Project", "Split a label")
        dialog.label.setCurrentText("praise")
        dialog.into.setPlainText("praise\nsuggestion")
        dialog.note.setText("An idea for us is a suggestion, even if it is put kindly.")
        yield "split"
        lead.save()
        assert "suggestion" in lead.project.snapshot().questions[0].labels
        self.team_answers()

    def finish(self):
        """The lead does whatever the Overview says next."""
        lead, steps = self.lead, {"Hand out": self.hand_out, "Review": self.review, "Do spot checks": self.spot_checks}
        lead.visit("Hand out").count.setValue(200)
        self.seen = []
        while step := next((text for text in steps if text in lead.offered(lead.visit("Overview"))), None):
            assert len(self.seen) < 40
            lead.press(step)
            yield from steps[step](lead.page) or ()
            self.seen.append(step)
        assert set(self.seen) == set(steps)

    def hand_out(self, page):
        assert page.confirm.isEnabled(), page.status.text()
        page.confirm.click()
        self.lead.settle()
        self.team_answers()

    def review(self, page):
        assert "Estimate" in self.lead.read(page.detail.panel, page.task[0])
        if "Review" not in self.seen:
            yield "review"
        while True:
            # A new analysis may take the task off the list before the panel has drawn it.
            self.lead.wait(lambda: not page.task or page.detail.panel.is_current)
            if not (task := page.task):
                return
            self.give_truth(page.detail.panel, *task)
            assert page.task != task

    def spot_checks(self, page):
        lead, is_shown = self.lead, "Do spot checks" in self.seen
        assert "Estimate" not in lead.read(page.panel, page.task[0])
        for done in count():
            lead.wait(lambda: page.panel.is_current if page.task else not page.session.busy)
            if not page.task:
                return
            if done > 24 and page.task[1] == "intent" and not is_shown:
                is_shown = True
                yield "spot-checks"
            self.give_truth(page.panel, *page.task)

    def give_truth(self, panel, item, question):
        assert (panel.item, panel.question) == (item, question)
        panel.chosen.emit(item, question, self.tickets[item].truth.get(question, "not applicable"))

    def deliver(self):
        lead = self.lead
        assert lead.page.figures["finished"].value.text() == "300 of 300"
        assert "ready to deliver" in lead.page.next_step.message.text()
        assert "% right" in lead.page.figures["accuracy"].value.text()
        yield "finished"
        dialog = lead.press("Export…")
        yield "export"
        dialog.export_to(self.folder / "results.csv")
        lead.settle()
        results = pd.read_csv(self.folder / "results.csv", dtype=str).dropna(subset="value")
        for question in ("intent", "amount"):
            own = results[results["question"] == question]
            truth = [str(self.tickets[key].truth.get(question)).removesuffix(".0") for key in own["item"]]
            assert (own["value"].str.removesuffix(".0") == truth).mean() > 0.9

        first = lead.project.snapshot()
        with self.saving_as("Next.tcrowd"):
            lead.press("Start the next project…")
        second = lead.project.snapshot()
        assert lead.project.path.name == "Next.tcrowd"
        assert (second.questions, list(second.worker_names), second.table.n_items) == (first.questions, [*WORKERS], 0)
        yield "next"
