from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0016_call_document")]

    operations = [
        migrations.AlterField(model_name="inbox", name="vendor", field=models.CharField(max_length=100)),
        migrations.AddField(model_name="inbox", name="settings", field=models.JSONField(blank=True, default=dict)),
    ]
