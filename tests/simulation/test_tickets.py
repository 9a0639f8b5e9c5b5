from tcrowd_desktop.domain.encoding import parse
from tcrowd_desktop.simulation import ticket_phrases, tickets


def test_true_values_can_be_read_from_the_tickets():
    made = tickets.generate(1, 400).values()
    assert {ticket.truth["intent"] for ticket in made} == set(ticket_phrases.INTENTS)
    assert len({ticket.text for ticket in made}) == 400
    for ticket in made:
        truth = ticket.truth
        assert ticket.text.endswith(truth["address"])
        assert ("amount" in truth) == (truth["intent"] in ("refund", "billing"))
        assert not isinstance(truth.get("amount"), float) or f"{truth['amount']:.2f}" in ticket.text
        products = {ticket.text[span["start"] : span["end"]] for span in truth["details"] if span["label"] == "product"}
        assert products == {name for name in ticket_phrases.PRODUCTS if name in ticket.text}


def test_simulated_answers_are_valid_and_mostly_right():
    items, answers, truth = tickets.frames(150)
    questions, text = {question.name: question for question in tickets.QUESTIONS}, items.set_index("item").text
    both = answers.merge(truth, on=["item", "question"])
    for column in ("value_x", "value_y"):
        rows = zip(both.question, both[column], both["item"], strict=True)
        both[column] = [parse(questions[name], value, {"text": text[item]}) for name, value, item in rows]
    assert (both.value_x == both.value_y).groupby(both.question).mean().between(0.5, 0.995).all()
