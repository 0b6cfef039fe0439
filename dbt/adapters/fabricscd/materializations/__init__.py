"""What the macros of the materializations cannot do in Jinja."""
