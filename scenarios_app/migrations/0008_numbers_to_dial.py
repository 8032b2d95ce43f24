from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenarios_app", "0007_criteria"),
    ]

    operations = [
        migrations.AddField(
            model_name="team",
            name="numbers_to_dial",
            field=models.TextField(
                blank=True,
                help_text="One to a line, like +1 202 555 0143. A run against any other telephone number is refused.",
                max_length=10000,
                verbose_name="numbers that tests may dial",
            ),
        ),
    ]
