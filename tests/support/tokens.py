"""A client of the REST API."""

from django.test import Client

from scenarios_app.models import ApiToken, Role


def secret_of(team, role=Role.AUTHOR):
    token = ApiToken(team=team, name="CI", role=role)
    secret = token.mint()
    token.save()
    return secret


def client_of(team, role=Role.AUTHOR):
    return Client(headers={"Authorization": f"Bearer {secret_of(team, role)}"})
