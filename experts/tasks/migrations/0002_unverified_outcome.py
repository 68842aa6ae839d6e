from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor


def mark_unverified(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    runs = apps.get_model("chat", "Run").objects.using(editor.connection.alias)
    ended = runs.filter(mode="task", outcome="success")
    ended.filter(result__verification__verdict="unverified").update(outcome="unverified")


class Migration(migrations.Migration):
    dependencies = [("tasks", "0001_initial"), ("chat", "0001_initial")]
    operations = [migrations.RunPython(mark_unverified, migrations.RunPython.noop)]
