from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0018_traces")]

    operations = [
        migrations.AddField(
            model_name="schedule",
            name="scored",
            field=models.BooleanField(default=False, help_text="Its runs use the agent's scorecard, if it has one."),
        ),
    ]
