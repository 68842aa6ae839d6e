from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bitable", "0002_trash")]

    operations = [
        migrations.AlterField(
            model_name="change",
            name="action",
            field=models.CharField(
                choices=[
                    ("write", "wrote a cell"),
                    ("insert", "inserted a record"),
                    ("delete", "deleted a record"),
                    ("add_field", "added a field"),
                    ("alter_field", "changed or deleted a field"),
                    ("create", "created the table"),
                    ("load", "loaded records"),
                    ("trash", "deleted the table"),
                ],
                max_length=12,
                verbose_name="action",
            ),
        ),
    ]
