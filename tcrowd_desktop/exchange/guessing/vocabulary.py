"""What people call their columns."""

import re
import unicodedata
from functools import lru_cache

from tcrowd_desktop.domain.import_choices import Use

# Within a role, earlier names win.
_NAMES = {
    Use.ITEM: """item task unit example instance sample object doc document record subject case stimulus id key uid
        uuid idx index no nr number row element objekt aufgabe tâche élément objet elemento ítem tarea объект задание
        задача элемент 项目 条目 任务 项 項目""",
    Use.WORKER: """worker annotator performer rater coder labeler labeller judge reviewer assessor grader evaluator
        contributor turker observer participant respondent user completedby emailaddress bearbeiter bewerter mitarbeiter
        annotateur évaluateur anotador evaluador trabajador исполнитель разметчик работник аннотатор
        标注员 标注者 作業者""",
    Use.QUESTION: "question attribute criterion variable frage pregunta pergunta вопрос 问题 質問",
    Use.ANSWER: """value label answer response annotation judgment judgement rating prediction predicted pred
        predictedlabel agglabel wert antwort valeur réponse étiquette valor respuesta etiqueta значение ответ метка
        答案 标签 値 回答""",
    Use.GOLD: "gold truth groundtruth goldlabel truelabel golden goldanswer goldstandard correctanswer gt",
    Use.GROUP: "group itemgroup",
    Use.TIME: "time timestamp updatedat submittedat createdat submittime submitted created datetime date",
    Use.SECONDS: "seconds leadtime timespent timetaken worktime worktimeinseconds",
    Use.COMMENT: "comment comments note notes remark remarks feedback kommentar commentaire comentario",
    Use.CONTENT: """text sentence headline title content prompt passage tweet review description caption image img
        picture photo audio video url imageurl link file filename path""",
    Use.IGNORE: "confidence probability annotationid assignmentid",
}
# The last columns of an export of answers, which describe what the worker's screen showed.
WAS_SUGGESTED, SHOWN_FIELD_ORDER = PRESENTATION_COLUMNS = ("was_suggested", "shown_field_order")
FIELD_PREFIX = "field: "  # in an export, before an item's field whose own name is taken
HIDDEN_PREFIX = "hidden: "  # in an export of answers, before a field that workers do not see
EXCLUDED = ", excluded"  # in an export, after the role of a worker whose answers do not count
_ANY_ID = 100  # the rank of a name that only ends in `id`
_ROW_NUMBERS = ("id", "idx", "index", "no", "nr", "number", "row", "uuid")
_RANKS = {name: (use, rank) for use, names in _NAMES.items() for rank, name in enumerate(names.split())}
_GOLD_OF = re.compile(r"(?:gold|golden|truth|true)[\s:_.-]+(.+)|(.+?)[\s:_.-]+(?:gold|truth)", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    r"(start|end|active|load|elapsed|response|reaction|total|work)?(time|duration)(ms|s|secs?|seconds|stamp|elapsed)?"
    r"|elapsed|submit(button)?|useragent|browser|ip(address)?|assignmentid|hitid|workerid"
)
_KEY_ENDINGS = {"id", "ids", "key", "name", "no", "number", "email", "uuid"}
_NUMBERED = re.compile(r"(.*?)(?:\d+|[\s_.-]\w)")


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    """`Worker ID` and `worker_id` are one name."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


@lru_cache(maxsize=4096)
def meaning(name: str) -> tuple[Use | None, int]:
    """The role that a header names, and how far down the role's list it is."""
    word = squashed(name)
    if word in _RANKS:
        return _RANKS[word]
    use, rank = _RANKS.get(re.sub(r"(ids?|key|name|no|number|email)$", "", word), (None, 0))
    if use in (Use.ITEM, Use.WORKER, Use.QUESTION):
        return use, rank
    *rest, last = name_parts(name) or [""]
    if rest and last in _KEY_ENDINGS and _RANKS.get(rest[-1], (None,))[0] is Use.WORKER:  # `amt_worker_ids`
        return Use.WORKER, _ANY_ID - 1
    return (Use.ITEM, _ANY_ID) if rest and last in ("id", "ids") else (None, 0)


@lru_cache(maxsize=4096)
def name_parts(name: str) -> tuple[str, ...]:
    """The words of `predictedLabel` or `predicted_label`."""
    return tuple(re.findall(r"[^\W_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).casefold()))


def may_number_rows(name: str) -> bool:
    return squashed(name).removesuffix("id") in ("", *_ROW_NUMBERS) or meaning(name)[1] == _ANY_ID


def gold_question(name: str) -> str:
    """`colour` from `gold: colour` or `colour_truth`; empty if the header names no question."""
    found = _GOLD_OF.fullmatch(name)
    return (found[1] or found[2]) if found else ""


def names_gold(name: str) -> bool:
    return meaning(name)[0] is Use.GOLD or bool(gold_question(name))


def is_bookkeeping(name: str) -> bool:
    """What a form records by itself, such as `startTime`."""
    return bool(_BOOKKEEPING.fullmatch(squashed(name)))


def names_a_worker(name: str) -> bool:
    """Such as `rater 2` or `annotator_b`."""
    found = _NUMBERED.fullmatch(name)
    return bool(found and meaning(found[1])[0] is Use.WORKER)
