"""Drawing, for the workflow and for `gsib analyze`."""
