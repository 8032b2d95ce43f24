"""The audit trail goes by what a request did, so that a new route is in it without anyone remembering to add it."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from axes.signals import user_locked_out
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.db import connection, transaction
from django.db.models import Model
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpResponse
from django.urls import Resolver404, resolve

from portal.routes import model_and_view, row_id
from scenarios_app import audit
from scenarios_app.audit import Kind
from scenarios_app.models import Team, TeamOwned
from scenarios_app.names import user_named

MOST_NAMED = 5
TYPED = {"q", "metadata"}
READS_OF_CALLS = {"list_calls", "get_call", "list_results", "evaluations_call_recording"}
WORDS = {"changelist": "act on a list", "save_draft": "save", "export_all": "export", "remove": "delete"}
_WRITE = re.compile(r'(?:INSERT [A-Z ]*INTO|UPDATE|DELETE FROM) "(?:evaluations|scenarios_app|auth)_(?!\w*tally|stale)')
_BOOKKEEPING = re.compile(r'SET "(?:used_at|last_login)"|"scenarios_app_auditentry')
_saved: ContextVar[list[Model] | None] = ContextVar("saved", default=None)


def middleware(get_response: Callable[[Any], HttpResponse]) -> Callable[[Any], HttpResponse]:
    def handle(request: Any) -> HttpResponse:
        subject, saved, commits = "", list[Model](), list[bool]()
        request.has_written = False

        def watch(execute: Any, sql: str, *rest: Any) -> Any:
            result = execute(sql, *rest)
            if _WRITE.match(sql) and not _BOOKKEEPING.search(sql):
                request.has_written = True
                transaction.on_commit(lambda: commits.append(True))
            return result

        if request.method in ("GET", "HEAD"):
            response = get_response(request)
        else:
            subject, token = _subject(request), _saved.set(saved)  # now, since it may be about to be deleted
            try:
                with connection.execute_wrapper(watch):
                    response = get_response(request)
            finally:
                _saved.reset(token)
        if commits and ((request.is_a_page and request.user.is_authenticated) or hasattr(request, "token")):
            named = list(dict.fromkeys(f"{row._meta.verbose_name} “{row}”" for row in saved[:MOST_NAMED]))
            details = [subject or _ticked(request), *(each for each in named if each != subject)]
            details.append(getattr(request, "audit_note", ""))
            saved_team = next((row for row in saved if isinstance(row, Team)), None)  # a new one has no page yet
            _record(request, Kind.CHANGE, "; ".join(filter(None, details)), team=saved_team)
        elif _is_an_export(request, response):
            _record(request, Kind.EXPORT, _subject(request) or _ticked(request) or _filters(request), once=True)
        return response

    return handle


def _is_an_export(request: Any, response: HttpResponse) -> bool:
    is_a_file = response.get("Content-Disposition", "").startswith("attachment")
    return response.status_code in (200, 206) and (
        is_a_file or getattr(request.resolver_match, "url_name", "") in READS_OF_CALLS
    )


def _ticked(request: Any) -> str:
    ticked = request.POST.getlist("_selected_action")
    return f"{len(ticked)} ticked" if ticked else ""


def _filters(request: Any) -> str:
    """Without what was typed, which would outlive the caller that it names. A program's many pages are one visit."""
    asked = () if hasattr(request, "token") else request.GET.items()
    return ", ".join(f"{name}={'…' if name in TYPED else value}" for name, value in asked if value)


def _subject(request: Any) -> str:
    try:
        route = request.resolver_match or resolve(request.path_info)
    except Resolver404:
        return ""
    model, pk = model_and_view(route)[0], row_id(route)
    if not (model and request.role and pk):
        return ""
    row = model.objects.filter(pk=pk).first()
    return f"{model._meta.verbose_name} “{row}”" if row else ""


def _record(request: Any, kind: str, detail: str, *, once: bool = False, team: Team | None = None) -> None:
    (model, view), token = model_and_view(request.resolver_match), getattr(request, "token", None)
    if view == "changelist" and request.POST.get("action"):
        view = request.POST["action"].removesuffix("_these")
    words = WORDS.get(view, view.replace("_", " "))
    place = str(model._meta.verbose_name) if model else "account"
    facts = {"team": token.team, "user": None} if token else {"team": team or request.team, "user": request.user}
    who = f"Token “{token}”" if token else request.user.get_username()
    action = f"{request.method} {request.path}" if token else f"{place[0].upper()}{place[1:]}: {words}"
    audit.record(kind, who, action, detail, once=once, address=audit.address_of(request), **facts)


@receiver(post_save)
def _note_saved(instance: Model, **_: Any) -> None:
    if (saved := _saved.get()) is not None and isinstance(instance, TeamOwned | Team):
        transaction.on_commit(lambda: saved.append(instance))


@receiver(user_logged_in)
def _note_sign_in(request: Any, user: User, **_: Any) -> None:
    audit.record_access(request, user, "Signed in")


@receiver(user_logged_out)
def _note_sign_out(request: Any, user: User | None, **_: Any) -> None:
    if user:
        audit.record_access(request, user, "Signed out")


@receiver(user_login_failed)
def _note_failure(request: Any, credentials: dict[str, Any], **_: Any) -> None:
    """A name that is nobody's is left out, since it is often a password typed in the wrong box."""
    if user := user_named(credentials.get("username") or ""):
        audit.record_access(request, user, "Failed to sign in", once=True)


@receiver(user_locked_out)
def _note_lock_out(request: Any, username: str | None, **_: Any) -> None:
    if user := user_named(username or ""):
        audit.record_access(request, user, "Locked out", "Too many wrong passwords", once=True)
