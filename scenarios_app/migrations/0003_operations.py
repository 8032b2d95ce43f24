import django.core.validators
import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenarios_app", "0002_dashboards"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AlterField(
            model_name="scenario",
            name="self_test",
            field=models.CharField(
                blank=True,
                choices=[
                    ("sound", "No gaps"),
                    ("gaps", "Has gaps"),
                    ("impossible", "Cannot be passed"),
                    ("no_backend", "Needs a backend"),
                ],
                max_length=12,
                verbose_name="self-test",
            ),
        ),
        migrations.AlterField(
            model_name="team",
            name="claims",
            field=models.TextField(
                blank=True,
                help_text="One to a line: what agents say when the work is done. If not in English, like “es: está reservado”.",
                verbose_name="more claims of success",
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="days_of_calls",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Then they are deleted, and leave the dashboards. This cannot be undone. Empty keeps them for good.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(36500),
                ],
                verbose_name="days to keep production calls",
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="days_of_recordings",
            field=models.PositiveIntegerField(
                blank=True,
                help_text="Then only the audio is deleted. This cannot be undone. Empty keeps them for good.",
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(36500),
                ],
                verbose_name="days to keep their recordings",
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="mask_patterns",
            field=models.TextField(
                blank=True,
                help_text="Patterns, one to a line, like POL-\\d{8}.",
                max_length=10000,
                verbose_name="also mask",
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="masks",
            field=models.BooleanField(
                default=True,
                help_text="In production calls as they arrive, and in all that the judge is sent. Audio is not masked.",
                verbose_name="mask card numbers and the like",
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="swept_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.CreateModel(
            name="AuditEntry",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("at", models.DateTimeField(auto_now_add=True, db_index=True, verbose_name="when")),
                ("who", models.CharField(max_length=200)),
                ("address", models.CharField(blank=True, max_length=64, verbose_name="from")),
                (
                    "kind",
                    models.CharField(
                        choices=[("change", "Change"), ("export", "Export"), ("sign_in", "Sign-in")], max_length=10
                    ),
                ),
                ("action", models.CharField(max_length=300)),
                ("detail", models.CharField(blank=True, max_length=1000)),
                (
                    "team",
                    models.ForeignKey(
                        null=True,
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
                "verbose_name": "audit entry",
                "verbose_name_plural": "audit trail",
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("issuer", models.CharField(max_length=500)),
                ("subject", models.CharField(max_length=255)),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(fields=("issuer", "subject"), name="one_account_a_subject"),
                    models.UniqueConstraint(fields=("issuer", "user"), name="one_subject_an_account"),
                ],
            },
        ),
    ]
