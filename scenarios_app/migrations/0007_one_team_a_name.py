from django.db import migrations, models
from django.db.models.functions import Lower


class Migration(migrations.Migration):
    dependencies = [("scenarios_app", "0006_names_and_sign_ins")]

    operations = [migrations.AddConstraint("team", models.UniqueConstraint(Lower("name"), name="one_team_a_name"))]
