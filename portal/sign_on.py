"""Signing in through an OpenID Connect provider. It proves who someone is; a team's admin says what they may do."""

import logging
from functools import cache
from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.models import User
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from scenarios_app.models import Identity
from scenarios_app.names import named
from scenarios_app.spec.base import BadInput

logger = logging.getLogger(__name__)
SECONDS = 10
AFTERWARDS = "after_sign_on"


@cache
def _provider(issuer: str) -> Any:
    from authlib.integrations.django_client import OAuth

    if not issuer:
        raise Http404
    return OAuth().register(
        "provider",
        client_id=settings.OIDC_CLIENT_ID,
        client_secret=settings.OIDC_CLIENT_SECRET,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email profile", "code_challenge_method": "S256", "default_timeout": SECONDS},
    )


def begin(request: HttpRequest) -> HttpResponse:
    provider, back = _provider(settings.OIDC_ISSUER), reverse("sign_on_return")
    request.session[AFTERWARDS] = request.GET.get("next", "")
    try:
        return provider.authorize_redirect(request, request.build_absolute_uri(settings.PORTAL_URL + back))
    except Exception as error:  # the provider can answer with anything
        return _trouble(request, error)


def finish(request: HttpRequest) -> HttpResponse:
    provider = _provider(settings.OIDC_ISSUER)
    try:
        user = _account(provider.authorize_access_token(request)["userinfo"])
    except BadInput as error:
        messages.error(request, str(error))
        return redirect("admin:login")
    except Exception as error:
        return _trouble(request, error)
    afterwards = request.session.pop(AFTERWARDS, "")
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect(afterwards if url_has_allowed_host_and_scheme(afterwards, None) else "admin:index")


def _trouble(request: HttpRequest, error: Exception) -> HttpResponse:
    logger.warning("Single sign-on failed: %s: %s", type(error).__name__, error)
    messages.error(request, "Single sign-on did not work. Try again. If it goes on, the portal's log has the cause.")
    return redirect("admin:login")


@transaction.atomic
def _account(claims: dict[str, Any]) -> User:
    known = Identity.objects.filter(issuer=claims["iss"], subject=claims["sub"]).first()
    user = known.user if known else _first_time(claims)
    if not (user.is_active and (user.is_superuser or user.memberships.exists())):
        raise BadInput("You are not in any team. Ask a team's admin to add you.")
    return user


def _first_time(claims: dict[str, Any]) -> User:
    name = str(claims.get(settings.OIDC_NAME_CLAIM) or "")
    if not name or (settings.OIDC_NAME_CLAIM == "email" and claims.get("email_verified") not in (True, "true")):
        raise BadInput(f"Your provider did not vouch for your {settings.OIDC_NAME_CLAIM}, so you cannot be signed in.")
    if not (user := named(User.objects.filter(is_superuser=False), "username", name)):
        raise BadInput(f"No member has the user name {name}. Ask a team's admin to add you.")
    if Identity.objects.filter(user=user, issuer=claims["iss"]).exists():
        raise BadInput(f"The user name {name} belongs to someone else at your provider.")
    Identity.objects.create(user=user, issuer=claims["iss"], subject=claims["sub"])
    user.set_unusable_password()  # whoever added this person may know the first one
    user.save()
    return user
