import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scenarios_app", "0003_operations"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.AddField(
            model_name="team",
            name="masks_birth_dates",
            field=models.BooleanField(
                default=False, help_text="Other dates stay.", verbose_name="also mask birth dates"
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="masks_emails",
            field=models.BooleanField(
                default=False,
                help_text="Written or spoken, like “kim at example dot com”.",
                verbose_name="also mask email addresses",
            ),
        ),
        migrations.AddField(
            model_name="team",
            name="masks_phones",
            field=models.BooleanField(
                default=False,
                help_text="Written or spoken, and the number that the caller rang from.",
                verbose_name="also mask telephone numbers",
            ),
        ),
        migrations.AlterField(
            model_name="team",
            name="masks",
            field=models.BooleanField(
                default=True,
                help_text="In production calls and their recordings as they arrive, and in all that the judge is sent.",
                verbose_name="mask card numbers and the like",
            ),
        ),
        migrations.CreateModel(
            name="Press",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("answer", models.TextField(blank=True)),
                ("expires_at", models.DateTimeField(db_index=True)),
            ],
        ),
        migrations.AddField(
            model_name="auditentry",
            name="shown_to",
            field=models.ManyToManyField(related_name="+", to="scenarios_app.team"),
        ),
        migrations.AlterField(
            model_name="apitoken",
            name="made_by",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="tokens",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
    ]
