import django.db.models.deletion
import django.utils.timezone
from django.db import migrations, models

import chat.models.base


class Migration(migrations.Migration):
    dependencies = [("bitable", "0001_initial")]

    operations = [
        migrations.AddField(
            model_name="table",
            name="deleted_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
        migrations.CreateModel(
            name="DeletedRecords",
            fields=[
                (
                    "id",
                    models.CharField(
                        default=chat.models.base.new_id,
                        editable=False,
                        max_length=25,
                        primary_key=True,
                        serialize=False,
                    ),
                ),
                (
                    "deleted_at",
                    models.DateTimeField(db_index=True, default=django.utils.timezone.now),
                ),
                ("count", models.PositiveIntegerField()),
                ("titles", models.TextField()),
                ("content", models.TextField()),
                (
                    "table",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="bitable.table",
                    ),
                ),
            ],
            options={"default_permissions": ()},
        ),
    ]
