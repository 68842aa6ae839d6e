"""The words of a long conversation are kept beside the search index, and scanned."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("chat", "0002_search")]
    operations = [
        migrations.RunSQL(
            [
                "ALTER TABLE search_entry ADD COLUMN owner_id bigint",
                "ALTER TABLE search_entry ADD COLUMN long_said text",
                "CREATE INDEX search_long ON search_entry (owner_id, id) WHERE long_said IS NOT NULL",
            ]
        )
    ]
