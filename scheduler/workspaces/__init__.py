"""The repositories that coding agents work on."""
