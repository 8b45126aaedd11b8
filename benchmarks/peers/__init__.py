"""What a user would pick instead of GCB. Each is a script, run in a process of its own."""
