"""The skip-gram update, once per kind of device, with a plain reference."""
