from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0025_spare_trials"),
    ]

    operations = [
        migrations.AlterField(
            model_name="schedule",
            name="concurrency",
            field=models.PositiveIntegerField(blank=True, help_text="Empty means its connector's usual.", null=True),
        ),
    ]
