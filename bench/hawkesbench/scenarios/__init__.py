"""The paper's class, broken assumptions and public recordings."""
