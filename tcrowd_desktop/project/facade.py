"""`Project`: an open project file, with every verb as a method."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

from tcrowd_desktop.analytics.result import Analysis
from tcrowd_desktop.domain.likelihood import Iteration
from tcrowd_desktop.domain.progress import Progress
from tcrowd_desktop.domain.snapshot import Snapshot
from tcrowd_desktop.project import exporting, importing
from tcrowd_desktop.project.binding import changes, reads, uses, worker_changes
from tcrowd_desktop.project.file import Change, ProjectFile
from tcrowd_desktop.project.services import Services
from tcrowd_desktop.project.verbs import (
    accepting,
    answering,
    batching,
    bulk,
    coaching,
    editing,
    field_comparisons,
    handing_out,
    layout,
    linking,
    media,
    notes,
    packets,
    piloting,
    planning,
    practising,
    predicting,
    redoing,
    refilling,
    relinking,
    replying,
    reporting,
    reputations,
    restoring,
    reviewing,
    revising,
    spot_checks,
    starting,
    status,
    stop_rules,
    suggesting,
    team,
    tracking,
    undoing,
)


class Project:
    """One project file. A change is on disk when its verb returns, and threads may share a project."""

    def __init__(self, path: str | Path, create: bool = False) -> None:
        self.path = Path(path).absolute()
        self.file = ProjectFile(self.path, create)
        self.services = Services.of(self.file)

    @classmethod
    def create(cls, path: str | Path, like: str | Path | Project | None = None) -> Self:
        """With `like`, it starts with that project's questions, guidelines, layout, settings and team."""
        if like is None:
            return cls(path, create=True)
        source = like.path if isinstance(like, Project) else Path(like).absolute()
        with closing(Services.of(ProjectFile(source, read_only=True))) as earlier:
            template = starting.template_of(earlier)
        project = cls(path, create=True)
        with importing.removed_on_failure(project), project.file.write() as tx:
            starting.start_like(tx, template)
        return project

    @classmethod
    def open(cls, path: str | Path) -> Self:
        return cls(path)

    def close(self) -> None:
        self.services.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def read_only_reason(self) -> str | None:
        """Why changes are refused, such as who else has the project. It can still be read, inferred and exported."""
        return self.file.db.read_only_reason

    @property
    def backup_problem(self) -> str | None:
        """Why the last automatic backup failed."""
        return self.services.backups.problem

    @property
    def is_missing(self) -> bool:
        """Whether the file has been deleted or moved while open. `save_copy` then still saves all of it."""
        return not self.path.exists()

    @property
    def listeners(self) -> list[Callable[[Change], object]]:
        """Each is called after every commit, in the committing thread."""
        return self.file.listeners

    def require_writable(self) -> None:
        with self.locked():
            self.file.db.require_writable()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other threads out, so that the verbs in the block see one state of the project."""
        with self.file.db.lock:
            yield

    @contextmanager
    def change(self, action: str, worker: str | None = None, new_epoch: bool = False) -> Iterator[None]:
        """Make the verbs in the block one transaction, one line of history and, unless a worker has a part in it,
        one step of undo. A block that changes nothing leaves no trace."""
        with self.file.write(undo=worker is None) as tx:
            before = tx.db.rows_written
            yield
            if tx.db.rows_written != before:
                tx.record(action, new_epoch, worker)

    def snapshot(self) -> Snapshot:
        return self.file.snapshot()

    def infer(
        self, progress: Progress | None = None, on_step: Callable[[Iteration], object] = lambda step: None
    ) -> Analysis:
        """The result for the answers as they stand. Other verbs go on meanwhile."""
        return self.services.fits.infer(progress, on_step)

    def fit(
        self, progress: Progress | None = None, on_step: Callable[[Iteration], object] = lambda step: None
    ) -> Analysis:
        """`infer` without the wait for the content model, whose last evidence it takes."""
        return self.services.fits.fit(progress, on_step)

    def learn(self, progress: Progress) -> bool:
        """Train the content model on the last fit. Returns whether `fit` now has new evidence."""
        return self.services.fits.learn(progress)

    def latest(self) -> Analysis:
        """A result that reflects every answer, without waiting for a fit."""
        return self.services.fits.latest()

    backups = uses(restoring.list_backups)
    back_up = uses(restoring.back_up)
    restore = uses(restoring.restore)
    save_copy = uses(restoring.save_copy)

    queue = reads(answering.open_queue)
    forms = reads(replying.open_forms)
    reply_values = reads(replying.reply_values)
    names_of_worker = reads(replying.names_of_worker)
    day_tally = reads(replying.day_tally)
    guidelines = reads(answering.guidelines)
    refill = uses(refilling.refill)
    has_open_items = reads(refilling.has_open_items)
    refill_all = uses(refilling.refill_all)
    submit = worker_changes(answering.submit)
    skip = worker_changes(answering.skip)
    replies = worker_changes(replying.take_replies)

    add_question = changes(editing.add_question)
    add_items = changes(editing.add_items)
    add_texts = changes(editing.add_texts)
    configure = changes(editing.configure)
    search_items = reads(editing.search_items)

    propose = uses(handing_out.propose)
    reserve = uses(handing_out.reserve)
    hand_out = uses(handing_out.hand_out)
    why_no_tasks = uses(handing_out.why_no_tasks)

    history = reads(undoing.history)
    earlier_answers = reads(undoing.earlier_answers)
    undo_steps = reads(undoing.undo_steps)
    redo_steps = reads(undoing.redo_steps)
    undo = uses(undoing.undo)
    redo = uses(undoing.redo)

    links = reads(linking.list_links)
    make_links = changes(linking.make_links)
    revoke_link = changes(linking.revoke_link)
    link_owner = reads(linking.link_owner)
    media_for = reads(linking.media_for)

    item = reads(media.load_item)
    media_folders = reads(media.media_folders)
    allow_media_folders = reads(media.allow_media_folders)
    withhold_media_folders = reads(media.withhold_media_folders)
    withheld_folders = uses(media.withheld_folders)

    export_packet = uses(packets.export_packet)
    return_packet = uses(packets.return_packet)

    plan = uses(planning.make_plan)
    hand_out_plan = uses(planning.hand_out_plan)

    missing_media = uses(relinking.missing_media)
    relink_media = uses(relinking.relink_media)

    insight = uses(reporting.current_insight)
    workers = uses(reporting.list_workers)
    label_quality = uses(reporting.label_quality)
    report = uses(reporting.report)
    pilot_result = uses(coaching.pilot_result)
    coaching_sheet = uses(coaching.coaching_sheet)
    disclose_coaching_sheet = uses(coaching.disclose_coaching_sheet)
    save_coaching_sheet = uses(coaching.save_coaching_sheet)
    win_rates = uses(field_comparisons.win_rates)
    find_win_rates = uses(field_comparisons.find_win_rates)
    comparisons = uses(field_comparisons.comparisons)

    put_reputation = changes(reputations.put_reputation)
    remove_reputation = changes(reputations.remove_reputation)
    set_reputations = changes(reputations.set_reputations)
    set_terms = changes(reputations.set_terms)

    review_queue = uses(reviewing.review_queue)
    comments = reads(reviewing.comments)
    decide = changes(reviewing.decide)
    set_gold = changes(reviewing.set_gold)
    release = changes(reviewing.release)

    draw_spot_checks = uses(spot_checks.draw_spot_checks)
    spot_check = changes(spot_checks.spot_check)
    accuracy = uses(spot_checks.accuracy)

    models = uses(predicting.list_models)
    model_contradictions = uses(predicting.model_contradictions)
    model_predictions = uses(predicting.model_predictions)
    exclude_model = changes(predicting.exclude_model)
    delete_model = changes(predicting.delete_model)
    import_features = uses(predicting.import_features)
    features = reads(predicting.list_features)
    delete_features = changes(predicting.delete_features)
    use_embedding_model = uses(predicting.use_embedding_model)
    embedding_problem = uses(predicting.embedding_problem)
    similar_items = uses(predicting.similar_items)
    confident_predictions = uses(accepting.confident_predictions)
    draw_prediction_checks = uses(accepting.draw_prediction_checks)
    accept_predictions = uses(accepting.accept_predictions)
    withdraw_predictions = changes(accepting.withdraw_predictions)
    suggestions = uses(suggesting.suggestions)

    edit_question = changes(revising.edit_question)
    delete_question = changes(revising.delete_question)
    revise_labels = changes(revising.revise_labels)
    describe_label = changes(revising.describe_label)
    add_label = changes(revising.add_label)
    rename_label = changes(revising.rename_label)
    merge_labels = changes(revising.merge_labels)
    delete_label = changes(revising.delete_label)
    reorder_labels = changes(revising.reorder_labels)
    revise_tick_set = changes(revising.revise_tick_set)

    status = uses(status.status)

    set_stop_rule = changes(stop_rules.set_stop_rule)
    set_stopping = changes(stop_rules.set_stopping)

    set_layout = changes(layout.set_layout)
    edit_field = changes(layout.edit_field)
    layout = reads(layout.field_layout)

    decide_tasks = uses(bulk.decide_tasks)
    make_gold = uses(bulk.make_gold)
    release_tasks = changes(bulk.release_tasks)
    edit_items = changes(bulk.edit_items)
    remove_items = changes(bulk.remove_items)

    batches = uses(batching.list_batches)
    move_to_batch = changes(batching.move_to_batch)
    edit_batch = changes(batching.edit_batch)
    delete_batch = changes(batching.delete_batch)

    hand_out_items = uses(piloting.hand_out_items)
    pilot = uses(piloting.pilot)
    pilot_items = reads(piloting.pilot_items)
    adopt_pilot = uses(piloting.adopt_pilot)

    ask_again = changes(redoing.ask_again)
    split_label = changes(redoing.split_label)

    inbox = reads(notes.inbox)
    mark_read = changes(notes.mark_read)
    send_note = changes(notes.send_note)
    unread_notes = reads(notes.unread_notes)
    list_notes_to_worker = reads(notes.list_notes_to_worker)
    mark_notes_read = worker_changes(notes.mark_notes_read)
    item_notes = reads(notes.item_notes)
    guideline_news = reads(notes.guideline_news)
    mark_guidelines_seen = worker_changes(notes.mark_guidelines_seen)

    set_practice = changes(practising.set_practice)
    practice = reads(practising.practice_of)
    practise = uses(practising.practise)
    restart_practice = changes(practising.restart_practice)
    practice_results = reads(practising.practice_results)

    add_worker = changes(team.add_worker)
    rename_worker = changes(team.rename_worker)
    pause_worker = changes(team.pause_worker)
    exclude_worker = changes(team.exclude_worker)
    merge_workers = changes(team.merge_workers)

    handouts = reads(tracking.list_handouts)
    unanswered = reads(tracking.unanswered)
    expire = uses(tracking.expire)
    recall = uses(tracking.recall)
    reassign = uses(tracking.reassign)
    extend = uses(tracking.extend)

    import_answers = uses(importing.import_answers)
    import_items = uses(importing.import_items)
    import_gold = uses(importing.import_gold)
    import_predictions = uses(importing.import_predictions)
    import_files = uses(importing.import_files)
    read_import = uses(importing.read_import)
    preview_import = uses(importing.preview_import)
    plan_import = reads(importing.plan_import)
    import_batch = changes(importing.import_batch)

    results = uses(exporting.results)
    probabilities = uses(exporting.probabilities)
    answers = reads(exporting.list_answers)
    training_data = uses(exporting.training_data)
    training_columns = reads(exporting.training_columns)
    export = uses(exporting.export)
