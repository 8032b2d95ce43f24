from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scenarios_app", "0009_numbers_of_tests"),
    ]

    operations = [
        migrations.AlterField(
            model_name="apitoken",
            name="role",
            field=models.PositiveSmallIntegerField(
                choices=[(0, "Sender"), (1, "Viewer"), (2, "Author"), (3, "Admin")],
                default=2,
                help_text="A sender can only send an agent's traces. A viewer reads. An author also starts runs. "
                "An admin can also give an agent another address.",
            ),
        ),
    ]
