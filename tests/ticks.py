from tcrowd_desktop import Question


def tick_questions(name, options):
    """The yes/no parts of a "tick all that apply" question."""
    question = Question(name, "ticks", tuple(options))
    return list(question.codec.parts(question))
