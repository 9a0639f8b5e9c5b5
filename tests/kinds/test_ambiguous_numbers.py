"""A typed `12.500` may mean 12500 or 12.5. A float, a numeric cell and a file's column of decimals are unambiguous."""

import re

import pandas as pd
import pytest

from tcrowd_desktop import Question
from tcrowd_desktop.domain.encoding import parse
from tcrowd_desktop.domain.errors import InputError
from tests.project.test_packets import filled, stored
from tests.replies import build_reply, send_reply

PRICE = Question("price", "continuous", unit="EUR")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("12.500", "may mean 12500 or 12.5; write one of those"),
        ("€12.000", "may mean 12000 or 12; write one of those"),
        ("100,000", "may mean 100000 or 100; write one of those"),
        ("-1,203 eur", "may mean -1203 or -1.203; write -1203 or -1.2030"),
    ],
)
def test_the_error_names_both_readings(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        parse(PRICE, text)


def test_a_float_and_a_fourth_decimal_are_unambiguous(rng):
    for number in (rng.integers(-999_999, 999_999, 500) / 1000).tolist():
        assert parse(PRICE, number) == parse(PRICE, f"{number:.4f}") == number


def test_a_packet_accepts_a_numeric_cell_and_lists_an_ambiguous_text_cell(project, tmp_path):
    project.add_question(PRICE)
    project.reserve("ann", pd.DataFrame({"item": [f"pet{index}" for index in range(5)], "question": "price"}))
    packet_path = project.export_packet("ann", tmp_path / "ann.xlsx").path
    cells = ["1.234", 1.234, "12.500", "12.3450", "0.125"]
    returned = project.return_packet(filled(packet_path, {row: {"price": cell} for row, cell in enumerate(cells, 1)}))
    assert stored(project) == {("pet1", "price"): 1.234, ("pet3", "price"): 12.345, ("pet4", "price"): 0.125}
    assert [problem.split(";")[0] for problem in returned.problems] == [
        "Row 2: '1.234' may mean 1234 or 1.234",
        "Row 4: '12.500' may mean 12500 or 12.5",
    ]


def test_an_imported_column_of_decimals_is_unambiguous(project, write):
    project.add_question(PRICE)
    project.import_answers(
        write("prices.csv", "item,worker,question,value\npet0,ann,price,12.500\npet1,ann,price,0.125\n")
    )
    assert stored(project) == {("pet0", "price"): 12.5, ("pet1", "price"): 0.125}


def test_a_programs_text_keeps_its_decimal_point_but_a_reply_is_questioned(project):
    project.hand_out_items("pet1", "ann", "age")
    with pytest.raises(InputError, match=r"may mean 12500 or 12\.5"):
        send_reply(project, "ann", build_reply(project, "ann", "pet1", {"age": "12.500"}))
    project.submit("ann", "pet0", {"age": "1.234"})
    project.decide("pet2", "age", "12.500")
    assert stored(project) == {("pet0", "age"): 1.234}
    assert project.snapshot().table.known.value.tolist() == [12.5]
