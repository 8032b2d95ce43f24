import django.db.models.functions.text
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0023_stopping_early"),
        ("scenarios_app", "0008_numbers_to_dial"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="call",
            index=models.Index(django.db.models.functions.text.Lower("external_id"), name="call_by_its_id_in_any_case"),
        ),
    ]
