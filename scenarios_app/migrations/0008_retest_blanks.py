"""A scenario with an unfilled blank must not stay marked as sound. The tick tests again those that are unmarked."""

from typing import Any

from django.db import migrations


def retest(apps: Any, _: Any) -> None:
    apps.get_model("scenarios_app", "Scenario").objects.filter(current__document__contains="{{").update(self_test="")


class Migration(migrations.Migration):
    dependencies = [("scenarios_app", "0007_one_team_a_name")]

    operations = [migrations.RunPython(retest, migrations.RunPython.noop)]
