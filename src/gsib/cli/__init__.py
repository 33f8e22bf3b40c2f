"""The `gsib` command: argument parsing, printing and progress."""
