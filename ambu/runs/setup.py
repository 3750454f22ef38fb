"""The parts that a run is made of, built from its plan."""

import os
from collections.abc import Callable, Sequence
from functools import partial

from ambu import events
from ambu.checks.runner import Checker
from ambu.checks.targets import parse_target
from ambu.guard.environment import require_git
from ambu.judge.terms import Terms
from ambu.loop.history import Rules
from ambu.loop.plan import Plan
from ambu.prompts.goals import is_about_the_check
from ambu.records.recorder import Recorder
from ambu.workspace.copies import Copy
from ambu.workspace.files import Files
from ambu.workspace.ledger import Ledger
from ambu.workspace.snapshots import project_files
from ambu.workspace.store import Store
from ambu.workspace.workspace import Workspace


def rules_for(plan: Plan, model: str, *, is_finished: bool = False) -> Rules:
    """`is_finished` says that a resumed run inherits work that its agent had called done."""
    settings, is_about_check = plan.settings, is_about_the_check(plan.goal)
    return Rules(
        goal=plan.goal,
        model=model,
        escalate=plan.station.escalate,
        max_rounds=plan.max_rounds,
        max_same_failure=settings.max_same_failure,
        max_tokens=settings.max_tokens,
        max_cost=settings.max_cost,
        keep=settings.keep,
        force=settings.force,
        repairs=plan.station.repairs or is_about_check,
        needs_only_a_pass=(plan.station.repairs and is_about_check) or (is_finished and not plan.hint),
        hint=plan.hint,
    )


def open_workspace(plan: Plan, recorder: Recorder, copy: Copy | None) -> Workspace:
    """A copy shares the store of the user's tree, so that `accept` finds its files there."""
    require_git()
    root, ledger = plan.settings.root, Ledger(in_copy=bool(copy))
    files = Files(copy.root if copy else root, Store(root), recorder.folder.path.name)
    workspace = Workspace(files, ledger, partial(recorder.folder.save_ledger, ledger))
    workspace.start([os.path.relpath(root / path, root) for path in plan.artifacts])
    return workspace


def terms_for(
    plan: Plan,
    workspace: Workspace | None,
    copy: Copy | None,
    redact: Callable[[str], str],
    emit: events.Listener,
) -> Terms:
    settings = plan.settings
    files: Callable[[], Sequence[str]] = (
        workspace.listing if workspace else partial(project_files, settings.root)
    )

    def checker_in(*copies: Copy) -> Checker:
        """A run in a private copy makes a copy of that to plant a failure in."""
        texts = [*(target.text for target in plan.targets), *plan.artifacts]
        environment: dict[str, str] = {}
        for each in copies:
            texts = list(map(each.translated, texts))
            environment = {
                name: each.translated(value) for name, value in environment.items()
            } | each.environment
        return Checker(
            copies[-1].root if copies else settings.root,
            list(map(parse_target, texts[: len(plan.targets)])),
            texts[len(plan.targets) :],
            timeout=settings.check_timeout,
            redact=redact,
            files=files,
            on_progress=lambda done, total: emit(events.TestsProgressed(done, total)),
            environment=environment,
        )

    own = [copy] if copy else []
    return Terms(
        checker_in(*own),
        partial(checker_in, *own),
        emit,
        goal=plan.goal,
        is_about_the_check=is_about_the_check(plan.goal),
        allow_edit=settings.allow_edit,
        protect=settings.protect,
        known_failure=settings.known_failure,
    )
