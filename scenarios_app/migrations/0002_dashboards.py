import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import scenarios_app.models.teams


class Migration(migrations.Migration):
    dependencies = [
        ("scenarios_app", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="team",
            name="time_zone",
            field=models.CharField(
                blank=True,
                choices=scenarios_app.models.teams.time_zones,
                help_text="For times on pages, and where a dashboard's days begin.",
                max_length=64,
            ),
        ),
        migrations.CreateModel(
            name="ApiToken",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(help_text="What will use it, like “CI”.", max_length=100)),
                (
                    "role",
                    models.PositiveSmallIntegerField(
                        choices=[(1, "Viewer"), (2, "Author"), (3, "Admin")],
                        default=2,
                        help_text="A viewer reads. An author also starts runs. An admin can also give an agent another address.",
                    ),
                ),
                ("digest", models.CharField(editable=False, max_length=64, unique=True)),
                ("begins", models.CharField(editable=False, max_length=10, verbose_name="begins with")),
                ("created_at", models.DateTimeField(auto_now_add=True, verbose_name="made")),
                ("used_at", models.DateTimeField(editable=False, null=True, verbose_name="last used")),
                (
                    "made_by",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "team",
                    models.ForeignKey(
                        editable=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="scenarios_app.team",
                    ),
                ),
            ],
            options={
                "verbose_name": "API token",
                "ordering": ["name"],
            },
        ),
    ]
