"""Keep the repositories that coding agents work on."""
