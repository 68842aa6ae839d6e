# The type checker knows only today's model.
# mypy: disable-error-code="misc, attr-defined"
from collections import Counter

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.utils import timezone

from agentkit_site.console.dashboard import histogram


def fill(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    """From the calls that remain. A day whose calls are all deleted keeps its mean."""
    found: Counter[tuple[object, ...]] = Counter()
    calls = apps.get_model("chat.ModelCall").objects.filter(status="ok", seconds__isnull=False)
    columns = "run__created_at", "run__owner", "model", "seconds"
    for begun, user, model, seconds in calls.values_list(*columns).iterator():
        found[timezone.localdate(begun), user, model] += histogram.of(seconds)
    for row in apps.get_model("console.Activity").objects.filter(answers__gt=0):
        mean = histogram.of(row.seconds / row.answers) * row.answers
        row.latencies = histogram.pack(found[row.day, row.user_id, row.model] or mean)
        row.save(update_fields=["latencies"])
    editor.connection.check_constraints()  # PostgreSQL alters no table with checks pending


class Migration(migrations.Migration):
    dependencies = [("console", "0001_initial"), ("chat", "0001_initial")]

    operations = [
        migrations.AddField("activity", "latencies", models.BinaryField(default=b"")),
        migrations.RunPython(fill, migrations.RunPython.noop),
        migrations.RemoveField("activity", "answers"),
        migrations.RemoveField("activity", "seconds"),
    ]
