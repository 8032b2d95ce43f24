"""A client of the REST API."""

from django.test import Client

from scenarios_app.models import ApiToken, Role


def client_of(team, role=Role.AUTHOR):
    token = ApiToken(team=team, name="CI", role=role)
    secret = token.mint()
    token.save()
    return Client(headers={"Authorization": f"Bearer {secret}"})
