"""The low-level operations. Despite the name, they run on every device."""
