"""One press is one action. A double click or a reload sends the same press again, and gets the first one's answer."""

import base64
import hashlib
import json
import time
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.contrib.admin.helpers import AdminForm
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.forms import BaseForm
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone

from scenarios_app.models import Press

FIELD, HEADER = "_press", "X-Press"
FORM_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data")
REMEMBERED_FOR = timedelta(days=7)
LONGEST_WAIT, LOOK_EVERY = timedelta(minutes=2), 0.05


def middleware(get_response: Callable[[Any], HttpResponse]) -> Callable[[Any], HttpResponse]:
    def handle(request: Any) -> HttpResponse:
        if not (press_id := _press_id(request)):
            return get_response(request)
        # The key is stored nowhere, so only the same press can read an answer, which may show a secret.
        digest = _digest(request, press_id)
        name, cipher = digest[:32].hex(), Fernet(base64.urlsafe_b64encode(digest[32:]))
        give_up_at = time.monotonic() + LONGEST_WAIT.total_seconds()
        while not _claim(name):
            if answer := _wait_for_answer(name, give_up_at):
                return _unpacked(cipher.decrypt(answer))
            if time.monotonic() >= give_up_at:
                return render(request, "voiceproof/still_working.html", status=409)
        response = get_response(request)
        _remember(name, cipher, request, response)
        return response

    return handle


def is_a_file(response: HttpResponse) -> bool:
    return response.streaming or response.has_header("Content-Disposition")


def _press_id(request: Any) -> str:
    if not (request.method == "POST" and request.is_a_page and request.role):
        return ""
    if request.path_info.endswith("/check/"):  # an editor checks as one types, which must not wait for a write
        return ""
    return request.headers.get(HEADER) or request.POST.get(FIELD, "")


def _digest(request: Any, press_id: str) -> bytes:
    """Another button, or a form that was changed in between, is another press."""
    sent: list[Any] = [request.session.session_key, press_id, request.team.pk, request.get_full_path_info()]
    if request.content_type in FORM_TYPES:
        sent += [field for field in request.POST.lists() if field[0] not in (FIELD, "csrfmiddlewaretoken")]
        sent += [(name, file.name, _digest_of_file(file)) for name, files in request.FILES.lists() for file in files]
    else:
        sent.append(hashlib.sha256(request.body).hexdigest())
    return hashlib.sha512(json.dumps(sent).encode()).digest()


def _digest_of_file(file: Any) -> str:
    digest = hashlib.file_digest(file.file, "sha256").hexdigest()
    file.seek(0)
    return digest


def _claim(name: str) -> bool:
    """The primary key decides which of several web processes acts."""
    now = timezone.now()
    try:
        with transaction.atomic():
            Press.objects.filter(Q(pk=name, expires_at__lte=now) | Q(expires_at__lt=now - LONGEST_WAIT)).delete()
            Press.objects.create(pk=name, expires_at=now + REMEMBERED_FOR)
    except IntegrityError:
        return False
    return True


def _wait_for_answer(name: str, give_up_at: float) -> str:
    """Empty if the time is up, or if the first press left no answer to share."""
    answers = Press.objects.filter(pk=name).values_list("answer", flat=True)
    while (answer := answers.first()) == "" and time.monotonic() < give_up_at:
        time.sleep(LOOK_EVERY)
    return answer or ""


def _remember(name: str, cipher: Fernet, request: Any, response: HttpResponse) -> None:
    """What did nothing goes only to the presses that are waiting for it already. A later one is tried afresh."""
    press = Press.objects.filter(pk=name)
    if is_a_file(response):
        press.delete()
        return
    has_acted = request.has_written or not (response.status_code >= 400 or _shows_the_form_again(response))
    expires_at = timezone.now() + (REMEMBERED_FOR if has_acted else timedelta())
    press.update(answer=cipher.encrypt(_packed(response)).decode(), expires_at=expires_at)


def _shows_the_form_again(response: HttpResponse) -> bool:
    """As a refusal or a search does. Another answer may have cost money with no write, as a draft by Claude does."""
    shown = (getattr(response, "context_data", None) or {}).values()
    forms = [each.form if isinstance(each, AdminForm) else each for each in shown]
    return any(isinstance(form, BaseForm) and form.is_bound for form in forms)


def _packed(response: HttpResponse) -> bytes:
    """With its cookies, which carry the message that says what was done."""
    cookies = [cookie.OutputString() for cookie in response.cookies.values()]
    return json.dumps([response.status_code, dict(response.headers), cookies]).encode() + b"\n" + response.content


def _unpacked(packed: bytes) -> HttpResponse:
    head, _, content = packed.partition(b"\n")
    status, headers, cookies = json.loads(head)
    response = HttpResponseRedirect(headers["Location"]) if "Location" in headers else HttpResponse()
    response.status_code, response.content = status, content
    for name, value in headers.items():
        response[name] = value
    for cookie in cookies:
        response.cookies.load(cookie)
    return response
