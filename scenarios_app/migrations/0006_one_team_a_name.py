from django.db import migrations, models
from django.db.models.functions import Lower


class Migration(migrations.Migration):
    dependencies = [("scenarios_app", "0005_upgrade_rows")]

    operations = [
        migrations.AddConstraint("team", models.UniqueConstraint(Lower("name"), name="one_team_a_name")),
    ]
