"""The items, workers and answers in each of the reference folder's real exports."""

REAL_EXPORTS = {
    "label_studio.json": (12, 3, 32),
    "label_studio_per_person": (20, 3, 60),
    "mturk.csv": (17, 11, 51),
    "toloka.tsv": (35, 190, 417),
    "prodigy.jsonl": (15, 3, 42),
    "workbook_per_rater": (101, 2, 1414),
}
