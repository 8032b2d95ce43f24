from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenarios_app", "0008_numbers_to_dial"),
    ]

    operations = [
        migrations.AddField(
            model_name="team",
            name="numbers_of_tests",
            field=models.TextField(
                blank=True,
                help_text="One to a line. A call from one is never a production call. The caller IDs of this team's "
                "SIP agents count already, so add those that are used only in CI or by another portal.",
                max_length=10000,
                verbose_name="numbers that tests call from",
            ),
        ),
    ]
