"""The audit trail goes by what a request did, so that a new route is in it without anyone remembering to add it."""

import re
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

from django.apps import apps
from django.contrib.auth.models import User
from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.db import connection, transaction
from django.db.models import Model
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpResponse
from django.urls import Resolver404, ResolverMatch, resolve

from scenarios_app import audit
from scenarios_app.audit import Kind
from scenarios_app.models import Team, TeamOwned

MOST_NAMED = 5
TYPED = {"q", "metadata"}
READS_OF_CALLS = {"list_calls", "get_call", "list_results", "evaluations_call_recording"}
WORDS = {"changelist": "act on a list", "save_draft": "save", "export_all": "export", "remove": "delete"}
_WRITE = re.compile(r'(?:INSERT [A-Z ]*INTO|UPDATE|DELETE FROM) "(?:evaluations|scenarios_app|auth)_(?!\w*tally|stale)')
_BOOKKEEPING = re.compile(r'SET "(?:used_at|last_login)"|"scenarios_app_auditentry"')
_saved: ContextVar[list[Model] | None] = ContextVar("saved", default=None)


def middleware(get_response: Callable[[Any], HttpResponse]) -> Callable[[Any], HttpResponse]:
    def handle(request: Any) -> HttpResponse:
        subject, saved, commits = "", list[Model](), list[bool]()

        def watch(execute: Any, sql: str, *rest: Any) -> Any:
            result = execute(sql, *rest)
            if _WRITE.match(sql) and not _BOOKKEEPING.search(sql):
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
        if commits and (request.user.is_authenticated or hasattr(request, "token")):
            named = list(dict.fromkeys(f"{row._meta.verbose_name} “{row}”" for row in saved[:MOST_NAMED]))
            details = [subject or _ticked(request), *(each for each in named if each != subject)]
            details.append(getattr(request, "audit_note", ""))
            _record(request, Kind.CHANGE, "; ".join(filter(None, details)))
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


def _parts(route: ResolverMatch) -> tuple[Any, str]:
    """An admin route is named after its model and its view."""
    found = re.fullmatch(r"(evaluations|scenarios_app)_([a-z]+)_(\w+)", route.url_name or "")
    return (apps.get_model(found[1], found[2]), found[3]) if found else (None, route.url_name or "")


def _subject(request: Any) -> str:
    try:
        route = request.resolver_match or resolve(request.path_info)
    except Resolver404:
        return ""
    model, pk = _parts(route)[0], str(route.kwargs.get("pk") or route.kwargs.get("object_id") or "")
    if not (model and request.role and re.fullmatch(r"[0-9]{1,18}", pk)):
        return ""
    row = model.objects.filter(pk=pk).first()
    return f"{model._meta.verbose_name} “{row}”" if row else ""


def _record(request: Any, kind: str, detail: str, *, once: bool = False) -> None:
    (model, view), token = _parts(request.resolver_match), getattr(request, "token", None)
    if view == "changelist" and request.POST.get("action"):
        view = request.POST["action"].removesuffix("_these")
    words = WORDS.get(view, view.replace("_", " "))
    place = str(model._meta.verbose_name) if model else "account"
    facts = {"team": token.team, "user": None} if token else {"team": request.team, "user": request.user}
    who = f"Token “{token}”" if token else request.user.get_username()
    action = f"{request.method} {request.path}" if token else f"{place[0].upper()}{place[1:]}: {words}"
    audit.record(kind, who, action, detail, once=once, address=_address(request), **facts)


def _address(request: Any) -> str:
    return request.META.get("REMOTE_ADDR", "")[:64] if request else ""


@receiver(post_save)
def _note_saved(instance: Model, **_: Any) -> None:
    if (saved := _saved.get()) is not None and isinstance(instance, TeamOwned | Team):
        transaction.on_commit(lambda: saved.append(instance))


@receiver(user_logged_in)
def _note_sign_in(request: Any, user: User, **_: Any) -> None:
    audit.record(Kind.SIGN_IN, user.username, "Signed in", user=user, address=_address(request))


@receiver(user_login_failed)
def _note_failure(request: Any, credentials: dict[str, Any], **_: Any) -> None:
    """A name that is nobody's is left out, since it is often a password typed in the wrong box."""
    if user := User.objects.filter(username=credentials.get("username")).first():
        audit.record(Kind.SIGN_IN, user.username, "Failed to sign in", once=True, user=user, address=_address(request))
