"""What a new database runs. One that has begun on the replaced migrations goes on through them."""

from django.db import migrations

from scenarios_app.migrations._squashing import CreateTables


class Migration(migrations.Migration):
    initial = True
    dependencies = [("scenarios_app", "0001_squashed_0006")]
    replaces = [
        ("evaluations", "0001_initial"),
        ("evaluations", "0002_transcript_search"),
        ("evaluations", "0003_voice"),
        ("evaluations", "0004_dashboards"),
        ("evaluations", "0005_review"),
        ("evaluations", "0006_operations"),
        ("evaluations", "0007_seal_deliveries"),
        ("evaluations", "0008_privacy_reviews_and_retries"),
        ("evaluations", "0009_upgrade_rows"),
        ("evaluations", "0010_search_words"),
    ]
    operations = [CreateTables(replaces)]
