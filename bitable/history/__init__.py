"""Who wrote what, and how it is taken back."""
