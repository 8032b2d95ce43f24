from django.apps import AppConfig


class ScenariosConfig(AppConfig):
    name = "scenarios_app"
    verbose_name = "Authoring"
