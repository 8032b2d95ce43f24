from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0024_ids_in_any_case")]
    operations = [
        migrations.AddField(
            "lease",
            "playing",
            models.PositiveIntegerField(default=0, help_text="The most of its trials that can be under way now."),
        )
    ]
