import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0028_task_masking"),
        ("scenarios_app", "0008_numbers_to_dial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="PageTask",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("due_at", models.DateTimeField(null=True)),
                ("token", models.UUIDField(null=True)),
                ("attempts", models.PositiveSmallIntegerField(default=0)),
                ("kind", models.CharField(max_length=30)),
                ("digest", models.CharField(help_text="Alike for tasks that ask for the same work.", max_length=64)),
                ("sealed_request", models.BinaryField()),
                (
                    "sealed_attachment",
                    models.BinaryField(help_text="A file or keys, which are dropped when the task finishes."),
                ),
                ("sealed_outcome", models.BinaryField(default=b"")),
                ("expires_at", models.DateTimeField(null=True)),
                (
                    "calls",
                    models.ManyToManyField(
                        help_text="The task is deleted with any of these.", related_name="+", to="evaluations.call"
                    ),
                ),
                (
                    "scenario",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="scenarios_app.scenario",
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
                (
                    "user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "abstract": False,
                "indexes": [
                    models.Index(condition=models.Q(("due_at__isnull", False)), fields=["due_at"], name="pagetask_due"),
                    models.Index(
                        condition=models.Q(("token__isnull", False)), fields=["token"], name="pagetask_claimed"
                    ),
                ],
            },
        ),
    ]
