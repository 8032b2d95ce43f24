from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("evaluations", "0026_usual_concurrency"),
    ]

    operations = [
        migrations.AddField(
            model_name="judgereservation",
            name="likely_usd",
            field=models.DecimalField(decimal_places=10, default=0, max_digits=20),
        ),
        migrations.AddField(
            model_name="run",
            name="timed_out_attempts",
            field=models.PositiveIntegerField(default=0, help_text="Those in which a request got no reply."),
        ),
    ]
