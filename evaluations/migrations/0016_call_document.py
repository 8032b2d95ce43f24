"""The model is renamed, and its table is not."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("evaluations", "0015_reviews_count")]
    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Evidence", "CallDocument"),
                migrations.AlterModelTable("CallDocument", "evaluations_evidence"),
            ]
        )
    ]
