"""The contracts of methods and scenarios; finding, calling, checking and fingerprinting them."""
