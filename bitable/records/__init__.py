"""Records: written through `operations`, and read through `reading`."""
