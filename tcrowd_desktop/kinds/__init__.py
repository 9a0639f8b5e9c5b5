"""All that is particular to one kind of question, a folder each. `domain/kinds.py` lists them."""
