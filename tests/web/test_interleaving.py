"""A worker, a bad network and a busy operator take random turns. The project must end with what the worker entered."""

import random

import pytest

from tests.web.test_browser import expect, stored

ITEMS, STEPS = 40, 45
_STATE = """() => ({
    item: document.querySelector("#desk:not([hidden]) #item .text")?.textContent,
    labels: [...document.querySelectorAll(".choice-text")].map((label) => label.textContent),
    kind: [...document.querySelectorAll("[type=radio]")].findIndex((radio) => radio.checked),
    age: document.querySelector("[aria-label=age]")?.value,
    status: document.getElementById("status").textContent,
})"""


class Run:
    def __init__(self, project, context, url, seed):
        self.project, self.context, self.url, self.random = project, context, url, random.Random(seed)
        self.entered = {}  # by item: a label's place and an age, or None for a skip
        self.network, self.held, self.page = "up", [], None
        context.route("**/sync", self.carry)
        self.reopen()

    def carry(self, route):
        if self.network == "up":
            route.continue_()
        elif self.network == "slow":
            self.held.append(route)
        elif self.network == "failing":
            route.fulfill(status=500, body="broken")
        else:
            if self.network == "deaf":  # the server gets it, and the page hears nothing
                route.fetch()
            route.abort()

    def set_network(self, state=None):
        self.network = state or self.random.choice(["up", "up", "down", "slow", "failing", "deaf"])
        while self.held:
            self.held.pop().continue_()
        self.page.evaluate("dispatchEvent(new Event('online'))")

    def reopen(self):
        """A request that was under way reaches the server after the new page's."""
        late, self.held, self.network = [route.request for route in self.held], [], "up"
        late = [(request.url, request.post_data_json) for request in late]
        if self.page and self.random.random() < 0.5:
            self.page.reload()
        else:
            if self.page:
                self.page.close()
            self.page = self.context.new_page()
            self.page.goto(self.url)
        self.page.wait_for_selector("#desk")
        for url, body in late:
            self.context.request.post(url, data=body)

    def look(self):
        """The screen shows what was entered, and says "All saved" only if that is so."""
        state = self.page.evaluate(_STATE)
        if state["status"] == "All saved":
            assert self.in_project() == self.entered
        key = state["item"] and f"pet{state['item'].split()[-1]}"
        if self.entered.get(key):
            assert (state["kind"], int(state["age"])) == self.entered[key]
        return key

    def answer(self):
        if key := self.look():
            kind, age = self.entered[key] = self.random.randrange(3), self.random.randrange(30)
            is_correction = self.page.is_visible("#state")
            self.page.get_by_role("radio").first.focus()
            self.page.keyboard.type(f"{kind + 1}{age}")
            # Going back from a correction saves it too.
            goes_back = is_correction and self.page.is_enabled("#back") and self.random.random() < 0.5
            self.page.keyboard.press("Alt+b" if goes_back else "Enter")

    def skip(self):
        if key := self.look():
            self.entered[key] = None
            self.page.keyboard.press("Alt+s")
            self.page.keyboard.press(self.random.choice("1234"))

    def back(self):
        self.page.keyboard.press("Alt+b")

    def rename(self):
        """The labels take each other's names, and keep their places."""
        first, second, third = self.project.snapshot().questions[0].labels
        with self.project.change("Rename"):
            for old, new in ((first, "spare"), (second, first), (third, second), ("spare", third)):
                self.project.rename_label("kind", old, new)

    def recall(self):
        for handout in self.project.handouts().query("state == 'open'")["id"]:
            tasks = self.project.unanswered(handout)
            self.project.recall(handout)
            self.project.reserve("ann", tasks.sample(frac=1, random_state=0).sort_values("item", kind="stable"))

    def in_project(self):
        with self.project.locked():
            values, snapshot = stored(self.project), self.project.snapshot()
        labels = snapshot.questions[0].labels
        skipped = snapshot.items.keys[snapshot.table.tasks.item(snapshot.skips.task)]
        answered = {item: (labels.index(values[item, "kind"]), values[item, "age"]) for item, _ in values}
        return dict.fromkeys(skipped) | answered


@pytest.mark.parametrize("seed", range(2))
def test_the_project_ends_with_what_the_worker_entered(project, context, server, give, seed):
    project.add_items({f"pet{n}": {"text": f"Pet number {n}"} for n in range(ITEMS)})
    run = Run(project, context, server.url(give("ann", [f"pet{n}" for n in range(ITEMS)])), seed)
    actions = {run.answer: 8, run.back: 5, run.skip: 2, run.set_network: 4, run.reopen: 1, run.rename: 1, run.recall: 1}
    for action in run.random.choices(list(actions), list(actions.values()), k=STEPS):
        action()
    run.set_network("up")
    expect(run.page.locator("#status")).to_have_text("All saved")
    assert run.in_project() == run.entered and len(run.entered) > 3
    context.unroute_all(behavior="ignoreErrors")
