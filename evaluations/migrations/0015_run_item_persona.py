from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0014_criteria")]

    operations = [
        migrations.AddField(
            model_name="runitem",
            name="persona",
            field=models.CharField(
                blank=True, help_text="The name that its results are grouped under.", max_length=100
            ),
        ),
    ]
