from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0027_unknown_spend"),
    ]

    operations = [
        migrations.AddField(
            model_name="gradingtask",
            name="masking",
            field=models.CharField(
                blank=True, default="", help_text="A digest of the settings that masked the call.", max_length=16
            ),
        ),
    ]
