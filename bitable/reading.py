from bitable.records.reading import matching_ids, records

__all__ = ["matching_ids", "records"]
