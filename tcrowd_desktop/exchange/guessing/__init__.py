"""What a plain table means: its header, its columns' roles, and what names its items."""
