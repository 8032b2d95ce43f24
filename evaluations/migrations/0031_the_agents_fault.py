from django.db import migrations, models

FAULTS = [("assistant", "Agent"), ("outside", "Infrastructure or evidence"), ("grader", "Grader")]


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0030_quick_searches")]
    operations = [
        migrations.AlterField("call", "fault", models.CharField(choices=FAULTS, max_length=10, null=True)),
        migrations.AlterField("review", "fault", models.CharField(blank=True, choices=FAULTS, max_length=10)),
    ]
